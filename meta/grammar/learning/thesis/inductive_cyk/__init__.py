"""Inductive CYK (thesis, section 5.4.2.4): where the CYK table of a positive sentence falls short, add a rule."""
