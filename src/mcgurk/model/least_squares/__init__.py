"""The papers' estimator: least squared error over the observed cells, within bounds."""
