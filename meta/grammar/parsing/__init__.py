"""Parsers, and all that is computed from a chart: counts, trees, probabilities and training."""
