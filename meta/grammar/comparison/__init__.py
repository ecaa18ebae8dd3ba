"""Learners side by side: each on the same problems, in a process of its own, and scored in the same way."""
