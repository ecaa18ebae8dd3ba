"""Grammars: the model, and the packages of algorithms that build on it. Its public names are in `meta`."""
