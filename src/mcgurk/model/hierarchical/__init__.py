"""People drawn from a population and integrated out, by maximum marginal likelihood."""
