"""What the hierarchical model takes as given. Methods texts and planners cite these too."""

# What is estimated for each person.
PARAMETERS = ("threshold", "noise")
# The scale: the mean threshold (of the reference group), and the thresholds' SD (its geometric mean over groups).
MEAN_THRESHOLD = 0.7
SD_THRESHOLD = 0.4
# It takes this many people to estimate a population.
FEWEST_PEOPLE = 5
# Lapses enter a plain fit when they raise the log-likelihood by this much: a one-sided test at about 1%.
LAPSE_EVIDENCE = 2.7
# The cells of a design share one SD of thresholds unless a test at this level hints that they differ.
POOLING_LEVEL = 0.25
# The dispersion of cells that are binomial, for all purposes.
LEAST_DISPERSION = 1e-6
