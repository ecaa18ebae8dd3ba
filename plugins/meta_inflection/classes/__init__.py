"""Word classes told from the sound of a word's end, such as Hungarian epenthetic nouns (Recski and Rung)."""
