"""Analyzers turn a corpus into tables and figures (Tóth 2014, section 5.3.2)."""
