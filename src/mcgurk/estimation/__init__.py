"""From counts to thresholds, noise and disparities."""
