"""Lexical analysis for learners: delimiters, keywords, token classes, brackets and layout."""
