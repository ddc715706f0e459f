# Writes the simulated cases and R's answers for test_stepwise.py. Run in this folder: Rscript stepwise.R
set.seed(1)

simulated <- function(n, effects, overlap = 0) {
  age <- round(rnorm(n, 30, 9))
  english <- round(3 + overlap * (age - 30) / 9 + rnorm(n), 1)
  gender <- sample(rep_len(c("f", "m"), n))
  school <- sample(rep_len(c("college", "high", "phd"), n))
  signal <- cbind((age - 30) / 9, english - 3, gender == "m", school == "phd") %*% effects
  data.frame(y = round(0.7 + 0.2 * (c(signal) + rnorm(n)), 4), age, english, gender, school)
}

cases <- list(
  numeric = simulated(40, c(0.8, -0.6, 0, 0)),
  categorical = simulated(36, c(0, 0, 1.3, 1.5)),
  nothing = simulated(24, c(0, 0, 0, 0)),
  everything = simulated(40, c(1, 1, 1.5, 2)),
  correlated = simulated(30, c(0.5, 0.1, 0.5, 0), overlap = 3),
  small = simulated(10, c(1.5, 0, 0, 0)),
  gaps = simulated(30, c(0.9, 0, 1, 0))
)
cases$gaps$age[c(2, 9)] <- NA
cases$gaps$school[c(9, 20)] <- NA

out <- list()
add <- function(name, case, rows) out[[name]] <<- rbind(out[[name]], cbind(case, rows))
for (case in names(cases)) {
  add("inputs", case, cbind(cases[[case]], simulated = "yes"))
  data <- na.omit(cases[[case]])
  model <- function(terms) lm(reformulate(c("1", terms), "y"), data)
  all <- names(data)[-1]
  best <- step(model(all), k = log(nrow(data)), trace = 0)
  kept <- attr(terms(best), "term.labels")
  overall <- anova(model(NULL), best)
  add("models", case, data.frame(
    n = nrow(data), selected = paste(kept, collapse = ", "), r_squared = summary(best)$r.squared,
    f = overall$F[2], df1 = overall$Df[2], df2 = overall$Res.Df[2], p_value = overall$`Pr(>F)`[2]
  ))
  add("steps", case, data.frame(dropped = sub("- ", "", best$anova$Step), bic = best$anova$AIC))
  add("coefficients", case, setNames(
    data.frame(names(coef(best)), coef(summary(best)), confint(best)),
    c("r_term", "b", "se", "t", "p_value", "low", "high")
  ))
  for (beside in c("selected", "all", "none")) for (variable in all) {
    others <- setdiff(switch(beside, selected = kept, all = all, none = NULL), variable)
    test <- anova(model(others), model(c(others, variable)))[2, ]
    add("tests", case, data.frame(
      variable, beside, f = test$F, df1 = test$Df, df2 = test$Res.Df, p_value = test$`Pr(>F)`
    ))
  }
}
for (name in names(out)) {
  rows <- rapply(out[[name]], signif, "numeric", how = "replace", digits = 10)
  write.csv(rows, paste0("stepwise-", name, ".csv"), row.names = FALSE, na = "")
}
