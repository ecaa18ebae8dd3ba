"""Programs, data and markup from examples alone: operator-precedence grammars by minimum description length.

`skeleton` puts classes for tokens, `rows` cuts the examples at their brackets, `annealing` finds a parser for the rows,
`trees` counts what fills each hole of a rule, `sorts` joins holes, and `writing` makes the grammar. No sign but a
bracket has a meaning here. `docs/programs.md` has the method.
"""
