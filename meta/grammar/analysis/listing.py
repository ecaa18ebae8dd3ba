"""Every sentence of a grammar, shortest first."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any

from meta.core.arguments import public
from meta.core.errors import UndecidedError
from meta.grammar.analysis.outline import MAX_LENGTH, Outline
from meta.grammar.analysis.slices import Automata
from meta.grammar.analysis.tokens import TokenSource, leaf
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence

_BUDGET = 20_000_000
_MAX_FORMS = 300_000


@public
def all_sentences(grammar: Grammar[Any], max_length: int | None = None, min_length: int = 0) -> Iterator[Sentence]:
    """Each sentence once, by length and then alphabetically. One token stands for each token class.

    Raises `UndecidedError` where the next length would take too much work. If rules shorten and the grammar is not
    context-free, sentences come in the order in which the search finds them.
    """
    source = TokenSource(grammar, Random(0))
    tokens = {terminal: source.typical(leaf(terminal)) for terminal in grammar.terminals}
    found = _by_automata if grammar.is_context_free else _by_search
    join = grammar.tokenizer.join
    for sentence in found(grammar, tokens, min_length, math.inf if max_length is None else max_length):
        yield Sentence(sentence, join(sentence))


def _by_automata(grammar: Grammar[Any], tokens: dict[Any, str], least: int, most: float) -> Iterator[list[str]]:
    most = min(most, grammar.derived(Outline).longest())
    automata = Automata([grammar], tokens.values(), _BUDGET)
    for length, node in enumerate(automata.slices(0, int(min(most, MAX_LENGTH)))):
        if length >= least:
            yield from automata.sentences(node)
    if most > MAX_LENGTH:
        raise UndecidedError(f"further sentences have more tokens than the limit of {MAX_LENGTH}")


def never_shortens(grammar: Grammar[Any]) -> bool:
    """Whether no rule shortens, except that a start symbol on no right side may be empty."""
    inner = {symbol for rule in grammar.rules for symbol in rule.tail}
    return all(
        len(rule.tail) >= len(rule.head)
        or (len(rule.head) == 1 and rule.head[0] in grammar.starts and rule.head[0] not in inner)
        for rule in grammar.rules
    )


def _by_search(grammar: Grammar[Any], tokens: dict[Any, str], least: int, most: float) -> Iterator[list[str]]:
    """Rewrites sentential forms in every way, shortest first. A form is a string with a character for each symbol."""
    code = {symbol: chr(number) for number, symbol in enumerate(grammar.symbols)}
    spelling = {code[terminal]: token for terminal, token in tokens.items()}
    tails = defaultdict(list)
    for rule in grammar.rules:
        tails["".join(code[symbol] for symbol in rule.head)].append("".join(code[symbol] for symbol in rule.tail))
    growing = never_shortens(grammar)
    seen = {code[start] for start in grammar.starts}
    pending = sorted((1, form) for form in seen)
    finished: set[tuple[str, ...]] = set()
    listed: set[tuple[str, ...]] = set()
    budget = _MAX_FORMS
    while pending:
        length, form = heapq.heappop(pending)
        if least <= length <= most and set(form) <= spelling.keys():
            finished.add(tuple(spelling[symbol] for symbol in form))
        for head, options in tails.items():
            place = -1
            while (place := form.find(head, place + 1)) >= 0:
                for tail in options:
                    new = form[:place] + tail + form[place + len(head) :]
                    if new not in seen and not (growing and len(new) > most):
                        seen.add(new)
                        budget -= 1 + len(new) // 20
                        heapq.heappush(pending, (len(new), new))
        if finished and (not pending or pending[0][0] != length or budget < 0):
            yield from map(list, sorted(finished - listed))
            listed |= finished
            finished = set()
        if budget < 0:
            raise UndecidedError(
                f"the search for sentences ran out at forms of {length} symbols", "Ask for shorter ones."
            )
