"""Minimum description length search over flat rules, after Bayesian model merging (Stolcke 1994).

From the outside in: `search` chooses the training set, `population` runs an iterated local search, an `attempt` is one
step of that, `incremental` takes examples in, and `descent` applies `moves`. `docs/mdl.md` has the method.
"""
