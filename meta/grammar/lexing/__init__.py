"""Regular expressions as structures and as automata, and the tokenisers that are made of them."""
