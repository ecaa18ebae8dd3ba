"""From sentences to rows: the template of each, and the values of its fields."""
