"""The pattern of a column of values, by minimum description length."""
