"""Probabilities for a grammar: from a treebank, or from plain sentences by inside-outside."""
