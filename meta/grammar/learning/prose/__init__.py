"""A probabilistic grammar from free prose: word classes, a prior on phrases, and inside-outside guided by it."""
