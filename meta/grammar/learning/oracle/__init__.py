"""Asking an oracle whether texts are valid. Learners of plugins may use this too."""
