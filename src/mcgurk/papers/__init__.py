"""The analyses of the 2015 and 2024 papers."""
