"""Grammars from a few dozen typed sentences: word classes, then a skeleton of phrases, then agreement features."""
