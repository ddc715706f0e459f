# A probit mixed model with lme4: a fixed effect for each stimulus and a random intercept for each person.
# It is simpler than the hierarchical model (one noise for all, no dispersion).
# Usage: Rscript glmer.R COUNTS.csv. Prints the seconds taken.
suppressMessages(library(lme4))
counts <- read.csv(commandArgs(TRUE)[1], header = FALSE, col.names = c("person", "stimulus", "fused", "trials"))
cat(system.time(
  glmer(cbind(fused, trials - fused) ~ 0 + factor(stimulus) + (1 | person), counts, binomial("probit"))
)[["elapsed"]], "\n")
