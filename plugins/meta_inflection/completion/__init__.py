"""Fills the gaps of a table of forms, and finds its slips."""
