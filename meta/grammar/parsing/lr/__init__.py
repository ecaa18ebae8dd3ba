"""LR parsing: its tables, the loop that runs them and backtracks at conflicts, and the trees that it leaves."""
