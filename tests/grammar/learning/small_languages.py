"""Languages over a and b given as predicates, and a grammar's language by brute force."""

import itertools

from meta import Sample, Terminal


def anbn(word):
    return word == "a" * (len(word) // 2) + "b" * (len(word) // 2)


def brackets(word):
    while "ab" in word:
        word = word.replace("ab", "")
    return not word


def words(longest, shortest=1):
    return ["".join(word) for n in range(shortest, longest + 1) for word in itertools.product("ab", repeat=n)]


def complete_sample(is_in, longest, shortest=1):
    every = words(longest, shortest)
    return Sample(filter(is_in, every), itertools.filterfalse(is_in, every))


def language(grammar, longest):
    """The sentences of up to `longest` tokens, with their tokens joined."""
    found = {symbol: set() for symbol in grammar.nonterminals}
    while True:
        before = sum(map(len, found.values()))
        for rule in grammar.rules:
            texts = {""}
            for symbol in rule.tail:
                parts = {symbol.name} if isinstance(symbol, Terminal) else found[symbol]
                texts = {text + part for text in texts for part in parts if len(text + part) <= longest}
            found[rule.left] |= texts
        if sum(map(len, found.values())) == before:
            return set().union(*(found[start] for start in grammar.starts))


def identifies(grammar, is_in, longest=10):
    return language(grammar, longest) == set(filter(is_in, words(longest)))
