"""Gradient descent on a dense weighted grammar, with the likelihood conditioned on length."""
