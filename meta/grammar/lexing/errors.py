"""The error of automata and patterns that grow too large."""

from meta.core.errors import MetaError


class TooComplexError(MetaError):
    """No automaton of a workable size does what is asked."""
