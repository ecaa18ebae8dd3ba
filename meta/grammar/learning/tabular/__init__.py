"""The TBL family (thesis, sections 5.4.2.1 to 5.4.2.3): a genetic algorithm merges the symbols of every parse tree."""
