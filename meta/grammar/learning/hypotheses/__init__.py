"""Weighted context-free grammars in a form that is quick to edit, parse with and draw from."""
