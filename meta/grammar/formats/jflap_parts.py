"""JFLAP's finite automata, read as right-linear grammars, and the grammars of JFLAP 8."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc
from meta.grammar.formats.building import unique_names
from meta.grammar.formats.layout import EMPTY_MARKS
from meta.grammar.formats.textbook import with_fitting_tokens
from meta.grammar.formats.xml import Element
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal

Move = tuple[str, Sequence[Symbol], str]


def automaton_7(root: Element) -> Grammar[Any]:
    states = [state for state in root.iter("state", "block") if state.get("id") is not None]
    names = {state.get("id", ""): state.get("name") or f"q{state.get('id')}" for state in states}
    initial, final = ([s.get("id", "") for s in states if s.find(mark) is not None] for mark in ("initial", "final"))
    moves = [
        (_field(move, "from"), letters, _field(move, "to"))
        for move in root.iter("transition")
        for letters in _readings(nfc(move.findtext("read") or ""))
    ]
    return _right_linear(names, initial, final, moves)


def _readings(label: str) -> list[list[Terminal]]:
    """As in JFLAP, a label is read letter by letter, commas too, and one such as `[0-9]` is a range."""
    if span := re.fullmatch(r"\[(.)-(.)\]", label):
        return [[Terminal(chr(code))] for code in range(ord(span[1]), ord(span[2]) + 1)]
    return [[] if label in EMPTY_MARKS else list(map(Terminal, label))]


def automaton_8(root: Element) -> Grammar[Any]:
    alphabet = {name: Terminal(name) for name in _alphabet(root, "input_alph")}
    names = {_field(state, "id"): _field(state, "name") for state in root.iterfind(".//*[id]")}
    initial, final = (
        [(number.text or "").strip() for number in root.iterfind(f"structure[@type='{kind}']//id")]
        for kind in ("start_state", "final_states")
    )
    moves = [
        (_field(move, "from/id"), _symbols(_field(move, "input"), alphabet), _field(move, "to/id"))
        for move in root.iterfind("structure[@type='transition_set']/*")
    ]
    return _right_linear(names, initial, final, moves)


def _right_linear(names: dict[str, str], initial: list[str], final: list[str], moves: Iterable[Move]) -> Grammar[Any]:
    if not initial:
        raise MetaError("the automaton has no initial state", "Mark one in JFLAP.")
    spelt = unique_names(map(NonTerminal, names), lambda state: names[state.name] or f"q{state.name}")
    states = {state.name: NonTerminal(name) for state, name in spelt.items()}
    rules = []
    for source, letters, target in moves:
        if unknown := {source, target} - set(states):
            raise MetaError(f"a transition has the state {excerpt(min(unknown))}, which the file lacks")
        rules.append(ProductionRule(states[source], [*letters, states[target]]))
    rules += [ProductionRule(states[state], []) for state in final]
    return with_fitting_tokens(Grammar(rules, [states[state] for state in initial]))


def grammar_8(root: Element) -> Grammar[Any]:
    alphabet: dict[str, Symbol] = {name: Terminal(name) for name in _alphabet(root, "terminal_alph")}
    alphabet |= {name: NonTerminal(name) for name in _alphabet(root, "variable_alph")}
    sides = ([_symbols(_field(rule, side), alphabet) for side in ("lhs", "rhs")] for rule in root.iter("production"))
    rules = [ProductionRule(head, tail) for head, tail in sides if head or tail]
    if not rules:
        raise MetaError("there are no rules")
    # The rules are saved in no order, so the first tells nothing.
    if not (start := _field(root, "structure[@type='start_var']/value")):
        raise MetaError("the grammar has no start variable", "Set one in JFLAP.")
    rules.sort(key=lambda rule: rule.head != (NonTerminal(start),))
    return with_fitting_tokens(Grammar(rules, NonTerminal(start)))


def _field(node: Element, path: str) -> str:
    return nfc((node.findtext(path) or "").strip())


def _alphabet(root: Element, kind: str) -> list[str]:
    return [nfc(node.text) for node in root.iterfind(f"structure[@type='{kind}']/symbol") if node.text]


def _symbols(text: str, alphabet: dict[str, Any]) -> list[Symbol]:
    """The longest symbols of the alphabet, which spaces may part."""
    pieces = re.findall("|".join([*map(re.escape, sorted(alphabet, key=len, reverse=True)), r"\S"]), text)
    return [
        alphabet.get(piece) or (NonTerminal if piece.isupper() else Terminal)(piece)
        for piece in pieces
        if piece in alphabet or piece not in EMPTY_MARKS
    ]
