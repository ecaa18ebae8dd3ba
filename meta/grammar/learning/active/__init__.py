"""Learning with a membership oracle, by an observation table of phrases and contexts."""
