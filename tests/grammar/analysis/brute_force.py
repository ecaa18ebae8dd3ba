"""Random grammars, and their short sentences found in a way that is too simple to be wrong."""

import itertools
from collections import Counter
from random import Random

from meta import Grammar, NonTerminal, ProductionRule, Terminal


def random_grammar(seed, words=("a", "b"), names="SAB"):
    """Empty rules, unit cycles, useless symbols and several start symbols all turn up."""
    random = Random(seed)
    heads = [NonTerminal(name) for name in names]
    symbols = heads + [Terminal(word) for word in words]
    rules = [
        ProductionRule(random.choice(heads), random.choices(symbols, k=random.choice([0, 1, 1, 1, 2, 2, 2, 3, 4])))
        for _ in range(random.randint(3, 9))
    ]
    return Grammar(rules, heads[: random.choice([1, 1, 1, 2])])


def derivations(grammar, longest):
    """Each sentence of up to `longest` tokens, with 1 for one derivation and 2 for more."""
    known = {terminal: {(terminal.name,): 1} for terminal in grammar.terminals}
    while True:
        found = {symbol: Counter() for symbol in grammar.nonterminals}
        for rule in grammar.rules:
            partial = Counter({(): 1})
            for symbol in rule.tail:
                longer = Counter()
                for (left, m), (right, n) in itertools.product(partial.items(), known.get(symbol, {}).items()):
                    if len(left + right) <= longest:
                        longer[left + right] += m * n
                partial = longer
            found[rule.left] += partial
        grown = known | {symbol: {s: min(n, 2) for s, n in counts.items()} for symbol, counts in found.items()}
        if grown == known:
            total = sum((Counter(known[start]) for start in grammar.starts), Counter())
            return {sentence: min(count, 2) for sentence, count in total.items()}
        known = grown


def strings(words, longest):
    return [string for length in range(longest + 1) for string in itertools.product(words, repeat=length)]
