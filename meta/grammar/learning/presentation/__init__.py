"""From a learner's rules to a grammar that a person would write: factoring, order and names."""
