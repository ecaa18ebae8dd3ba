"""The JSpeech Grammar Format (W3C Note, 2000), which speech recognisers such as PocketSphinx read. Write only."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.errors import MetaError
from meta.core.graphs import components
from meta.core.sentence_tokenizer import SentenceTokenizer
from meta.grammar.formats.building import require, with_one_start, wrapped
from meta.grammar.formats.export import identifiers
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.transforms.cleanup import probability, useful_productions

Alternatives = dict[tuple[Symbol, ...], float]

_NUMBERS = tuple(map(str, range(101)))
_BARE = re.compile(r"[\w'-]+")


class JSGFFormat(GrammarFormat):
    """JSGF, for speech recognisers. The marks of typed sentences are left out, since nobody speaks them."""

    def write(self, grammar: Grammar[Any]) -> str:
        require(grammar, "JSGF", context_free=True)
        start, rules = with_one_start(grammar)
        is_typed = isinstance(grammar.tokenizer, SentenceTokenizer)
        alternatives: dict[Symbol, Alternatives] = {}
        for head, tail, weight in useful_productions([(r.left, r.tail, probability(r)) for r in rules], [start]):
            spoken = tuple(symbol for symbol in tail if not (is_typed and _is_mark(symbol)))
            if spoken != (head,):
                row = alternatives.setdefault(head, {})
                row[spoken] = row.get(spoken, 0) + weight
        if not alternatives:
            raise MetaError("JSGF cannot hold a grammar that accepts no text", "See `meta grammar check`.")
        classes = [symbol for symbol in grammar.terminals if isinstance(symbol, TokenClass)]
        names = identifiers([*alternatives, *classes], "_", "rule", ())
        lines = ["#JSGF V1.0 UTF-8;", f"grammar {names[start]};", ""]
        if nested := _self_embedding(alternatives):
            lines.append(f"// A finite-state recogniser refuses the recursion of <{names[nested]}>.")
        for head, row in alternatives.items():
            lead = f"{'public ' * (head == start)}<{names[head]}> ="
            lines.append(wrapped(lead, _expansions(head, row, names, grammar.is_probabilistic), "") + ";")
        for symbol in classes:
            lines += _class_lines(symbol, names[symbol])
        return "\n".join(lines) + "\n"


def _is_mark(symbol: Symbol) -> bool:
    return type(symbol) is Terminal and not re.search(r"[\w%°$€£]", symbol.name)


def _expansions(head: Symbol, row: Alternatives, names: dict[Symbol, str], weighted: bool) -> list[str]:
    """Recognisers take no left recursion, so it becomes a repeat."""

    def spelt(tail: Sequence[Symbol], weight: float) -> str:
        words = " ".join(f"<{names[symbol]}>" if symbol in names else _token(symbol.name) for symbol in tail)
        return f"/{weight:.9f}/ " * weighted + (words or "<NULL>")

    firsts = [spelt(tail, weight) for tail, weight in row.items() if tail[:1] != (head,)]
    repeats = [spelt(tail[1:], weight) for tail, weight in row.items() if tail[:1] == (head,)]
    return [f"({' | '.join(firsts)}) ({' | '.join(repeats)})*"] if repeats else firsts


def _token(text: str) -> str:
    return text if _BARE.fullmatch(text) else '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _class_lines(symbol: TokenClass, name: str) -> Iterator[str]:
    members = [token for token in dict.fromkeys(_NUMBERS + symbol.examples) if symbol.matches(token)]
    if not members:
        raise MetaError(f"JSGF has no patterns, and the token class {symbol} has no examples", "Give it some.")
    yield "// JSGF has no patterns. Put the words that are spoken in place of these examples."
    yield wrapped(f"<{name}> =", list(map(_token, members)), "") + ";"


def _self_embedding(alternatives: dict[Symbol, Alternatives]) -> Symbol | None:
    """A symbol that comes back to itself other than at the end of a rule, or in a repeat."""
    below = {
        head: [symbol for tail in row for symbol in tail if isinstance(symbol, NonTerminal)]
        for head, row in alternatives.items()
    }
    cycle_of = {symbol: group for group in components(below) for symbol in group}
    for head, row in alternatives.items():
        repeats = any(tail[:1] == (head,) for tail in row)
        for tail in row:
            inner = tail[tail[:1] == (head,) :] if repeats else tail[:-1]
            if cycle_of[head].intersection(inner):
                return head
    return None
