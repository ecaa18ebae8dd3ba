"""From a learner's rules to a grammar that a person can read: factoring, order and names."""
