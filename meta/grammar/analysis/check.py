"""What can be said of a grammar by itself."""

import contextlib
import math
import re
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from meta.core.arguments import public
from meta.core.errors import UndecidedError
from meta.core.sequences import thinned
from meta.grammar.analysis.conflicts import Conflict, lalr1_conflicts, ll1_conflicts
from meta.grammar.analysis.diff import FULL_BUDGET, QUICK_BUDGET, USUAL_BOUND, alphabet, check_bound
from meta.grammar.analysis.listing import all_sentences, never_shortens
from meta.grammar.analysis.outline import Outline
from meta.grammar.analysis.slices import Automata
from meta.grammar.analysis.tokens import TokenSource
from meta.grammar.formats.export import unreadable_terminals
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import NonTerminal, Symbol
from meta.grammar.parsing.traits import reads_text
from meta.grammar.transforms.automata import linear_side

_MAX_PROBES = 300
ChomskyClass = Literal["regular", "context-free", "context-sensitive", "unrestricted"]


@dataclass(frozen=True)
class Findings:
    """What `check` found. Useless symbols and ambiguity are looked for in context-free grammars only."""

    chomsky_class: ChomskyClass
    """The narrowest class that the rules have the form of. The language may be in a narrower one."""
    language: Literal["empty", "finite", "infinite", "not empty", "undecided"]
    shortest: Sentence | None
    unreadable: tuple[Symbol, ...]
    """Terminals that the grammar's tokeniser would cut up, so that no text has them."""
    longest_length: int | None = None
    """Of a finite language."""
    undefined: tuple[Symbol, ...] = ()
    """Nonterminals without rules."""
    unproductive: tuple[Symbol, ...] = ()
    """Nonterminals whose rules never lead to a sentence."""
    unreachable: tuple[Symbol, ...] = ()
    """Other nonterminals that take part in no sentence."""
    ambiguous: Sentence | None = None
    """A sentence with several trees. It is a shortest one if its length is `unambiguous_up_to` + 1."""
    unambiguous_up_to: int | None = None
    """No sentence of at most so many tokens has several trees."""
    normal_forms: tuple[str, ...] = ()
    """Those of "Chomsky" and "Greibach" that the rules are in."""
    ll1_conflicts: list[Conflict] | None = None
    """Empty if the grammar is LL(1), and None if it is not context-free."""
    lalr1_conflicts: list[Conflict] | None = None
    """Likewise, and None too if the LR automaton is too large."""

    @property
    def useless(self) -> tuple[Symbol, ...]:
        return self.undefined + self.unproductive + self.unreachable

    @property
    def faultless(self) -> bool:
        return not (self.useless or self.unreadable or self.language == "empty") and self.ambiguous is None


@public
def check(grammar: Grammar[Any], max_length: int | None = None) -> Findings:
    """The class, normal forms, useless symbols, the language's size, conflicts, and a shortest ambiguous sentence.

    That is sought up to `max_length` tokens (by default 20), or as far as is feasible: see `unambiguous_up_to`.
    """
    check_bound(max_length)
    unreadable = tuple(unreadable_terminals(grammar))
    if not grammar.is_context_free:
        try:
            first = next(all_sentences(grammar), None)
        except UndecidedError:
            return Findings(chomsky_class(grammar), "undecided", None, unreadable)
        return Findings(chomsky_class(grammar), "empty" if first is None else "not empty", first, unreadable)
    outline = grammar.derived(Outline)
    longest, leaves = outline.longest(), outline.shortest_sentence()
    heads = set(outline.heads)
    useless = [(n, s) for n, s in enumerate(grammar.symbols) if isinstance(s, NonTerminal) and n not in outline.ways]
    ambiguous, unambiguous_up_to = _shortest_ambiguous(grammar, max_length, longest)
    lalr1 = None
    with contextlib.suppress(UndecidedError):
        lalr1 = lalr1_conflicts(grammar)
    return Findings(
        chomsky_class(grammar),
        "empty" if longest < 0 else "infinite" if longest == math.inf else "finite",
        None if leaves is None else grammar.sentence(list(map(TokenSource(grammar, Random(0)).typical, leaves))),
        unreadable,
        int(longest) if 0 <= longest < math.inf else None,
        undefined=tuple(s for n, s in useless if n not in heads),
        unproductive=tuple(s for n, s in useless if n in heads and n not in outline.shortest),
        unreachable=tuple(s for n, s in useless if n in outline.shortest),
        ambiguous=ambiguous,
        unambiguous_up_to=unambiguous_up_to,
        normal_forms=normal_forms(grammar),
        ll1_conflicts=ll1_conflicts(grammar),
        lalr1_conflicts=lalr1,
    )


def normal_forms(grammar: Grammar[Any]) -> tuple[str, ...]:
    """In either, a start symbol that no rule uses may also be empty."""
    used = {symbol for rule in grammar.rules for symbol in rule.tail}
    rules = [rule for rule in grammar.rules if rule.tail or rule.left not in grammar.starts or rule.left in used]
    shapes = {"".join("N" if isinstance(symbol, NonTerminal) else "t" for symbol in rule.tail) for rule in rules}
    forms = {"Chomsky": "NN|t", "Greibach": "tN*"}
    return tuple(name for name, form in forms.items() if all(re.fullmatch(form, shape) for shape in shapes))


def chomsky_class(grammar: Grammar[Any]) -> ChomskyClass:
    """Regular means right-linear or left-linear, and context-sensitive that no rule shortens."""
    if not grammar.is_context_free:
        return "context-sensitive" if never_shortens(grammar) else "unrestricted"
    return "regular" if linear_side(grammar) else "context-free"


def _shortest_ambiguous(grammar: Grammar[Any], max_length: int | None, longest: float) -> tuple[Sentence | None, int]:
    bound, budget = (USUAL_BOUND, QUICK_BUDGET) if max_length is None else (max_length, FULL_BUDGET)
    automata = Automata([grammar], alphabet(grammar), budget, counting=True)
    clear = -1
    with contextlib.suppress(UndecidedError):
        for node in automata.slices(0, int(min(bound, longest))):
            if (tokens := automata.first_ambiguous(node)) is not None:
                sentence = grammar.sentence(tokens)
                if reads_text(grammar) and grammar.parse(sentence).count < 2:  # the lexer cuts it otherwise
                    raise UndecidedError("")
                return sentence, clear
            clear += 1
        return None, bound
    # The sentences are too many to examine, which is usual for the very grammars that are the most ambiguous.
    probes = sorted((leaves for leaves in grammar.derived(Outline).probes(bound) if len(leaves) > clear), key=len)
    sentences = map(TokenSource(grammar, Random(0)).sentence, thinned(probes, _MAX_PROBES))
    return next((sentence for sentence in sentences if grammar.parse(sentence).count > 1), None), clear
