"""The search over grammars that `auto`, `compression` and `contrastive` share.

A grammar is good if it is short and makes the examples likely, given their lengths. `docs/learning.md` has the method.
"""
