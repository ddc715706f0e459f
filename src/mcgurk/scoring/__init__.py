"""Answers to categories: syllables, rules and exclusion."""
