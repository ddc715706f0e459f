"""The equation, its estimators, and fits."""
