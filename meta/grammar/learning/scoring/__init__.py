"""Minimum description length (Rissanen 1978): the measure by which grammars are compared."""
