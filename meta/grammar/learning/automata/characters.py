"""Addresses, paths and the like, whose signs mix freely with letters, learned as an automaton over characters.

This is Kearns and Vazirani's (1994) learner, with Rivest and Schapire's (1993) analysis of counterexamples. To save
questions, a letter or digit is taken to lead where its group does, and a sign nowhere, until something shows otherwise.
"""

import itertools
import random
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from meta.core.code_tokenizer import WORD
from meta.core.tokenizer import CharacterTokenizer
from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.lexical.patterns import NONZERO, one_of
from meta.grammar.learning.oracle.membership import MembershipOracle
from meta.grammar.learning.presentation.rules import named_rules
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal, TokenClass
from meta.grammar.transforms.cleanup import remove_useless

_DEAD = "\x01"
"""The text that reaches the state from which nothing is accepted. Every state is named by a text that reaches it."""
_MODELS = {
    c: model
    for group, model in ((string.ascii_lowercase, "q"), (string.ascii_uppercase, "Q"), (NONZERO, "7"))
    for c in group
}
_MAX_STATES = 80
_TESTS_IN_A_ROW = 600

Moves = dict[str, dict[str, str]]


def suits(seeds: Sequence[str], ask: MembershipOracle) -> bool:
    """Whether the texts have no spaces, brackets or quotes, and signs may stand anywhere in some of their words."""
    if ask(_DEAD + seeds[0]) or set("".join(seeds)) & set(string.whitespace + "()[]{}<>\"'"):
        return False
    trials = (
        f"{seed[: word.start()]}{sign}{word[0]}{sign}{sign}{word[0]}{sign}{seed[word.end() :]}"
        for seed in seeds[-2:]
        for word in itertools.islice(WORD.finditer(seed), 8)
        for sign in "-./"
    )
    return any(ask.each(trials))


@dataclass
class _Node:
    """A state or, if it has branches, an ending that tells states apart."""

    text: str
    branches: "dict[bool, _Node] | None" = None


class CharacterAutomaton:
    """`fitting` is the last automaton that accepted every seed: its moves, and its accepting states."""

    def __init__(self, seeds: Sequence[str], negatives: Sequence[str], ask: MembershipOracle, seed: int) -> None:
        self.fitting: tuple[Moves, set[str]] | None = None
        self._seeds, self._negatives, self._ask, self._rng = seeds, negatives, ask, random.Random(seed)
        self._letters = sorted({*string.printable[:95], *"".join(seeds)})
        self._tree = _Node(seeds[0], {True: _Node(""), False: _Node(_DEAD)})
        self._moves: Moves = {}
        """Those that have been asked about."""
        self._endings = {"": seeds[0]}
        """For each live state, the ending by which it was first told from another."""

    def learn(self) -> bool:
        """False if the language needs too many states, or the oracle refuses a seed."""
        while len(self._moves) <= _MAX_STATES:
            self._close()
            if (wrong := next((text for text in self._seeds if not self._accepts(text)), None)) is None:
                self.fitting = (
                    {state: {c: self._step(state, c) for c in self._letters} for state in self._moves},
                    set(filter(self._ask, self._moves)),
                )
                tests, asked = itertools.tee(self._tests(*self.fitting))
                verdicts = zip(tests, self._ask.each(asked), strict=True)
                if (wrong := next((text for text, valid in verdicts if valid != self._accepts(text)), None)) is None:
                    return True
            if self._ask(wrong) == self._accepts(wrong) or not self._mend(wrong):
                break
        self.fitting = None
        return False

    def _step(self, state: str, letter: str) -> str:
        moves = self._moves.get(state, {})
        return moves.get(letter, moves.get(_MODELS.get(letter, letter), _DEAD))

    def _states(self, text: str) -> list[str]:
        return list(itertools.accumulate(text, self._step, initial=""))

    def _accepts(self, text: str) -> bool:
        return (state := self._states(text)[-1]) != _DEAD and self._ask(state)

    def _sift(self, text: str) -> _Node:
        node = self._tree
        while node.branches:
            node = node.branches[self._ask(text + node.text)]
        return node

    def _move(self, state: str, letter: str) -> None:
        self._moves[state][letter] = self._sift(state + letter).text

    def _close(self) -> None:
        for state in [state for state in self._endings if state not in self._moves]:
            self._moves[state] = {}
            endings = dict.fromkeys(["", "q", "7", self._endings[state], self._endings[state][1:]])
            for letter in dict.fromkeys(_MODELS.get(letter, letter) for letter in self._letters):
                if any(self._ask.each(state + letter + ending for ending in endings)):
                    self._move(state, letter)

    def _mend(self, text: str) -> bool:
        """Correct the move at which the automaton and the oracle part ways. False if the dead state is not dead."""
        states, verdict, low, high = self._states(text), self._ask(text), 0, len(text)
        while high - low > 1:
            middle = (low + high) // 2
            if (states[middle] != _DEAD and self._ask(states[middle] + text[middle:])) == verdict:
                low = middle
            else:
                high = middle
        state, letter, target, ending = states[low], text[low], states[high], text[high:]
        if target == _DEAD and self._ask(_DEAD + ending):
            return False
        for other in NONZERO if letter in NONZERO else _MODELS.get(letter, "") + letter:
            self._move(state, other)
        if self._moves[state][letter] == target:
            leaf = self._sift(state + letter)
            leaf.text, leaf.branches = ending, {verdict: _Node(state + letter), not verdict: _Node(target)}
            self._endings[state + letter] = ending
            for source, moves in self._moves.items():
                for other in [other for other, reached in moves.items() if reached == target]:
                    self._move(source, other)
        return True

    def _tests(self, moves: Moves, accepting: set[str]) -> Iterator[str]:
        """Random walks, seeds with a character changed, and the beginning of one text with the end of another."""
        rng = random.Random(self._rng.random())
        exits = {state: list(_exits(own).values()) for state, own in moves.items()}

        def walk() -> str:
            text = state = rng.choice(list(moves))
            while exits[state] and len(text) < 200 and (state not in accepting or rng.random() < 0.8):
                text += (letter := rng.choice(rng.choice(exits[state])))
                state = moves[state][letter]
            return text

        yield from self._negatives
        for kind in itertools.islice(itertools.cycle(range(4)), _TESTS_IN_A_ROW):
            text, other = walk(), rng.choice([walk(), rng.choice(self._seeds)])
            at, cut = rng.randint(0, len(text)), rng.randint(0, len(other))
            yield (text, text, text[:at] + other[cut:], other[:cut] + rng.choice(text or "q") + other[cut:])[kind]


def _exits(moves: dict[str, str]) -> dict[str, str]:
    """The letters that lead to each live state."""
    letters: dict[str, str] = defaultdict(str)
    for letter, target in moves.items():
        if target != _DEAD:
            letters[target] += letter
    return letters


def automaton_grammar(moves: Moves, accepting: set[str]) -> Grammar[Any]:
    exits = {state: _exits(own) for state, own in moves.items()}
    sets = dict.fromkeys(letters for own in exits.values() for letters in own.values())
    counts: Counter[str] = Counter()
    terminals = {letters: _terminal(letters, counts) for letters in sets}
    alphabet = Alphabet(terminals.values())
    codes = {state: chr(ord(alphabet.start) + at) for at, state in enumerate(moves)}
    rules = [
        codes[state] + alphabet.codes[terminals[letters]] + rest
        for state, own in exits.items()
        for target, letters in own.items()
        for rest in [codes[target]] * bool(exits[target]) + [""] * (target in accepting)
    ]
    hypothesis = Hypothesis.of(alphabet.start, dict.fromkeys(rules, 1)).simplified()
    return remove_useless(
        Grammar(named_rules(hypothesis, alphabet, "" in accepting, None).values(), tokenizer=CharacterTokenizer())
    )


def _terminal(letters: str, counts: Counter[str]) -> Terminal:
    if len(letters) == 1:
        return Terminal(letters)
    name = "DIGIT" if letters.isdecimal() else "LETTER" if letters.isalpha() else "CHARACTER"
    counts[name] += 1
    return TokenClass(name + (str(counts[name]) if counts[name] > 1 else ""), one_of(letters))
