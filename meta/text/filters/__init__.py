"""Filters turn a document into a new one (Tóth 2014, section 5.3.2)."""
