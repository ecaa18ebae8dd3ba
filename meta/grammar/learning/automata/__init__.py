"""Regular languages, learned by merging the states of a prefix tree: RPNI and EDSM."""
