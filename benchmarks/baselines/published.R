# The 2015 schedule with R's optim: 48 jittered starts, ten cycles of people then stimuli.
# Usage: Rscript published.R RATES.csv. Prints the seconds taken and the squared error.
rates <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE))
seen <- !is.na(rates)
person_error <- function(p, rate, disparity) sum((pnorm((p[1] - disparity) / p[2]) - rate)^2)
stimulus_error <- function(d, rate, threshold, noise) sum((pnorm((threshold - d) / noise) - rate)^2)

# On a perfectly flat error optim can stop with "non-finite value"; the start is then the answer.
search <- function(start, error, lower, upper, ...) {
  tryCatch(optim(start, error, ..., method = "L-BFGS-B", lower = lower, upper = upper),
           error = function(condition) list(par = start, value = error(start, ...)))
}

one_start <- function() {
  disparity <- exp(1 - colMeans(rates, na.rm = TRUE)) - 1 + rnorm(ncol(rates), sd = 0.05)
  disparity <- pmin(pmax(disparity, 0), 2)
  own_mean <- pmin(pmax(rowMeans(rates, na.rm = TRUE), 0.02), 0.98)
  people <- cbind(pmin(pmax(mean(disparity) + 0.4 * qnorm(own_mean), 0), 2), 0.3)
  for (cycle in 1:10) {
    for (i in seq_len(nrow(rates))) {
      people[i, ] <- search(people[i, ], person_error, c(0, 0.001), c(2, 1),
                            rate = rates[i, seen[i, ]], disparity = disparity[seen[i, ]])$par
    }
    error <- 0
    for (s in seq_len(ncol(rates))) {
      best <- search(disparity[s], stimulus_error, 0, 2, rate = rates[seen[, s], s],
                     threshold = people[seen[, s], 1], noise = people[seen[, s], 2])
      disparity[s] <- best$par
      error <- error + best$value
    }
  }
  error
}

set.seed(1)
seconds <- system.time(error <- min(replicate(48, one_start())))[["elapsed"]]
cat(seconds, format(error, digits = 12), "\n")
