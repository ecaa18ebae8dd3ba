"""The thesis's method: an associative memory for rare changes, and a classifier for the rest (chapter 4)."""
