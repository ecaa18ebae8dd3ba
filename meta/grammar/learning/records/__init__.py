"""Learners of flat records: the templates of a log, the pattern of a column of values, and command lines."""
