"""Symbols, rules, grammars, trees and samples, and the contracts of strategies. No algorithm is imported here."""
