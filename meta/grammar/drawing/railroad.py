"""Grammars as railroad diagrams: one for each nonterminal, whose boxes link to the others."""

import html
import itertools
from collections.abc import Iterator
from typing import Any

from meta.core.reports import Report
from meta.core.sequences import grouped
from meta.grammar.drawing.labels import ACCENT, WORD, visible
from meta.grammar.drawing.tracks import Loop, Station, Stretch, Switch, Track, diagram
from meta.grammar.formats.building import Symbols, by_head, require
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule, ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, TokenClass

_MAX_RULES_IN_NOTEBOOK = 300
_DEEPEST = 8
_KEY = (
    "Follow a line from left to right. A round box is a token, a dashed one is any token of a class, and a square one"
    " leads to another diagram."
)


class RailroadFormat(GrammarFormat):
    """Railroad diagrams on one self-contained HTML page. Written only."""

    def write(self, grammar: Grammar[Any]) -> str:
        require(grammar, "a railroad diagram", context_free=True)
        page = Report(f"Grammar of {', '.join(visible(start.name) for start in grammar.starts)}", _STYLE)
        page.paragraph(_KEY)
        for section in _Diagrams(grammar).sections():
            page.markup(section)
        if classes := [symbol for symbol in grammar.terminals if isinstance(symbol, TokenClass)]:
            rows = [(visible(c.name), visible(c.pattern), "  ".join(map(visible, c.examples[:5]))) for c in classes]
            page.heading("Token classes").table(["class", "pattern", "examples"], rows)
        return str(page)


_STYLE = "h3 { margin: 0 0 .3rem } h3:target { background: #fff3bf } svg a:hover rect { fill: #c9e2ff }"


def notebook_html(grammar: Grammar[Any]) -> str:
    """A grammar as Jupyter shows it."""
    if grammar.is_context_free and len(grammar.rules) <= _MAX_RULES_IN_NOTEBOOK:
        return "".join(f"<div>{section}</div>" for section in _Diagrams(grammar, linked=False).sections())
    lines = str(grammar).split("\n")
    shown = [*lines[:50], f"… {len(grammar.rules)} rules in all"] if len(lines) > 50 else lines
    return "<pre>{}</pre>".format(html.escape("\n".join(shown)))


class _Diagrams:
    def __init__(self, grammar: Grammar[Any], linked: bool = True) -> None:
        self._grammar = grammar
        self._rules = by_head(grammar.rules)
        self._order = list(dict.fromkeys([*grammar.starts, *(head for (head,) in self._rules), *grammar.nonterminals]))
        self._ids = {symbol: f"symbol-{number}" for number, symbol in enumerate(self._order) if linked}

    def sections(self) -> Iterator[str]:
        for symbol in self._order:
            name = visible(symbol.name)
            anchor = f' id="{self._ids[symbol]}"' if self._ids else ""
            role = " <small>(start)</small>" * (symbol in self._grammar.starts)
            rules = self._rules.get((symbol,))
            picture = diagram(self._track(symbol, rules), name) if rules else "<p>It has no rules.</p>"
            yield f"<h3{anchor}><bdi>{html.escape(name)}</bdi>{role}</h3>{picture}"

    def _track(self, head: Symbol, rules: list[GrammaticalRule]) -> Track:
        if weighted := [rule for rule in rules if isinstance(rule, ProbabilisticRule)]:
            plain = 'fill="#fff" stroke="none"'
            return Switch([Stretch([Station(f"{r.probability:.3g}", plain), self._series(r.tail)]) for r in weighted])
        tails = [rule.tail for rule in rules]
        return self._as_loop(head, tails) or self._choice(tails)

    def _as_loop(self, head: Symbol, tails: list[Symbols]) -> Track | None:
        """Recursion that is all on the left, or all on the right, is repetition."""
        ways_out = [tail for tail in tails if head not in tail]
        recursive = [tail for tail in tails if head in tail]
        for step in (1, -1) if ways_out and recursive else ():
            # Reversed by `step`, left recursion looks like right recursion.
            if all(len(tail) > 1 and tail[::step].index(head) == len(tail) - 1 for tail in recursive):
                rounds = [tail[::step][:-1] for tail in recursive]
                item = ways_out[0][::step]
                if len(ways_out) == 1 and item and all(turn[: len(item)] == item for turn in rounds):
                    return Loop([self._series(ways_out[0]), self._choice([t[len(item) :][::step] for t in rounds])])
                repeated = Switch([Stretch([]), Loop([self._choice([t[::step] for t in rounds]), Stretch([])])])
                return Stretch([repeated, self._choice(ways_out)][::step]) if any(ways_out) else repeated
        return None

    def _choice(self, tails: list[Symbols], depth: int = 0) -> Track:
        """Alternatives that begin alike share that part of their track."""
        if len(tails) == 1:
            return self._series(tails[0])
        groups = grouped(sorted(tails, key=bool), lambda tail: tail[:1] if depth < _DEEPEST else tail)
        parts = []
        for group in groups.values():
            shared = tuple(column[0] for column in itertools.takewhile(_alike, zip(*group, strict=False)))
            rest = [self._choice([tail[len(shared) :] for tail in group], depth + 1)] if len(group) > 1 else []
            parts.append(Stretch([*map(self._station, shared), *rest]))
        return Switch(parts) if len(parts) > 1 else parts[0]

    def _series(self, tail: Symbols) -> Track:
        return Stretch(list(map(self._station, tail)))

    def _station(self, symbol: Symbol) -> Track:
        if isinstance(symbol, NonTerminal):
            return Station(visible(symbol.name), f'fill="#eaf3ff" stroke="{ACCENT}"', self._ids.get(symbol))
        dashes = ' stroke-dasharray="4 3"' * isinstance(symbol, TokenClass)
        return Station(visible(symbol.name), f'rx="12" fill="#e9f9ee" stroke="{WORD}"{dashes}')


def _alike(symbols: Symbols) -> bool:
    return len(set(symbols)) == 1
