"""Transformations that keep a grammar's language: clean-up, normal form, automata."""
