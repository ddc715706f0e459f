"""Comparisons of groups, conditions and covariates, and reliability."""
