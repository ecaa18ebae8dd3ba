"""Minimum description length (Rissanen 1978): the nats for a grammar, and for the examples given the grammar."""
