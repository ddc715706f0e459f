# Group × visit as a probit mixed model with lme4, with a fixed effect for each stimulus.
# Usage: Rscript mixed.R COUNTS.csv. Prints the seconds taken with random intercepts, and then with random slopes
# over visits and stimulus strength, which stand for people's own shifts and noise.
suppressMessages(library(lme4))
counts <- read.csv(commandArgs(TRUE)[1], header = FALSE,
                   col.names = c("person", "group", "visit", "stimulus", "fused", "trials"))
counts$strength <- as.numeric(scale(counts$stimulus))
seconds <- function(random) {
  model <- as.formula(paste("cbind(fused, trials - fused) ~ group * visit + factor(stimulus) +", random))
  system.time(suppressMessages(suppressWarnings(glmer(model, counts, binomial("probit")))))[["elapsed"]]
}
cat(seconds("(1 | person)"), seconds("(1 + visit + strength | person)"), "\n")
