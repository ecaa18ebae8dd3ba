"""One regular expression in Python's notation, which matches whole texts as `re.fullmatch` does."""

import contextlib
import re
from typing import Any

from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike
from meta.grammar.formats.building import located, text_lines
from meta.grammar.formats.export import gap_regex, token_regex, unreadable_terminals
from meta.grammar.formats.lowering import lowered
from meta.grammar.formats.regular import (
    character_leaves,
    is_of_characters,
    joint_automaton,
    numbered,
    recursions,
    require_regular,
    useful_tails,
)
from meta.grammar.lexing.dfa import without_conditions
from meta.grammar.lexing.elimination import MAX_DEPTH, counted, depth_of, optional
from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.patterns import (
    EMPTY,
    NO_MATCH,
    Characters,
    Pattern,
    Repeat,
    Verbatim,
    as_characters,
    either,
    has_conditions,
    ranges_of,
    regex,
    series,
    size_of,
    structure,
    with_leaves,
)
from meta.grammar.lexing.text_tokenizer import PatternTokenizer
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal

_MAX_PIECES = 200_000


class RegexFormat(GrammarFormat):
    """A regular expression for Python's re.fullmatch."""

    def read(self, text: str, source: PathLike = "") -> Grammar[Any]:
        text = text.removeprefix("\ufeff")
        if not re.match(r"\(\?[a-z]*x", text):  # in verbose mode, white space is layout
            lines = [line for _, line in text_lines(text) if line.strip()]
            if len(lines) != 1:
                problem = f"expected one pattern on one line, found {len(lines)} lines"
                raise InputError(source, None, problem, "Begin a pattern of several lines with (?x).")
            if re.search(r"\A\s|(?<!\\)\s\Z", text := lines[0]):
                raise InputError(
                    source, None, "the pattern has white space at an end", "Delete it, or write it as [ ]."
                )
        try:
            re.compile(text)
        except (re.error, RecursionError, OverflowError) as error:
            line = getattr(error, "lineno", None)
            raise InputError(source, line, f"not a regular expression: {error}", "Write it as for Python.") from None
        with located(source):
            pattern = structure(text)
            return lowered({"start": without_conditions(pattern) if has_conditions(pattern) else pattern}, None)

    def write(self, grammar: Grammar[Any]) -> str:
        require_regular(grammar, "a regular expression")
        gap = gap_regex(grammar, "a regular expression")
        spaces: Pattern = Verbatim("", r"\s*" if gap == r"\s+" else f"(?>{gap})*") if gap else EMPTY
        if is_of_characters(grammar):
            pattern = with_leaves(_pattern(grammar, character_leaves(grammar)), lambda leaf: series([leaf, spaces]))
        else:
            terminals, unreadable = grammar.terminals, set(unreadable_terminals(grammar))
            numbers = {terminal: numbered([number]) for number, terminal in enumerate(terminals)}

            def tokens(leaf: Pattern) -> Pattern:
                spans = ranges_of(leaf) if isinstance(leaf, Characters) else ()
                choices = (_token(terminals[n], grammar) for low, high in spans for n in range(low, high + 1))
                return series([either(choices), spaces])

            pattern = with_leaves(_pattern(grammar, lambda t: NO_MATCH if t in unreadable else numbers[t]), tokens)
        text = regex(series([spaces, pattern])) or "(?:)"
        return re.sub(r"\A |(?<!\\) \Z", "[ ]", text) + "\n"


def _token(terminal: Terminal, grammar: Grammar[Any]) -> Pattern:
    """A tokeniser that takes a pattern's first match does not go back into it."""
    pattern = re.sub(r"\(\?P<\w+>", "(?:", token_regex(terminal, grammar, "a regular expression"))
    if re.search(r"(?<!\\)(?:\\\\)*(?:\\[1-9]|\(\?P=)", pattern):
        raise MetaError(
            f"the pattern of {terminal} refers to a group, so it cannot be a part of another", "Simplify it."
        )
    is_chosen = isinstance(grammar.tokenizer, PatternTokenizer) and pattern != re.escape(terminal.name)
    return Verbatim("", f"(?>{pattern})" if is_chosen else pattern)


def _pattern(grammar: Grammar[Any], leaf: Any) -> Pattern:
    """That of the minimal automaton, which is matched without backtracking far, unless the rules give a far shorter."""
    direct = _as_written(grammar, leaf)
    with contextlib.suppress(*[TooComplexError] * (direct is not None)):
        dfa, letters = joint_automaton([grammar], [leaf])
        minimal = dfa.pattern(letters.characters)
        if direct is None or size_of(minimal) <= 2 * size_of(direct):
            return minimal
    return direct or NO_MATCH


def _as_written(grammar: Grammar[Any], leaf: Any) -> Pattern | None:
    """By Arden's rule, if no two symbols call each other and it does not grow too large."""
    tails = useful_tails(grammar)
    parts: dict[Symbol, Pattern] = {terminal: leaf(terminal) for terminal in grammar.terminals}
    sizes: dict[Symbol, int] = dict.fromkeys(parts, 1)

    def choice(some: list[tuple[Symbol, ...]]) -> Pattern:
        solid = either(counted(map(parts.__getitem__, tail)) for tail in some if tail)
        solid = NO_MATCH if solid == NO_MATCH else as_characters(solid) or solid
        return solid if () not in some else EMPTY if solid == NO_MATCH else optional(solid)

    for (head, *others), side in recursions(tails):
        below = [symbol for tail in tails[head] for symbol in tail if symbol != head]
        if others:
            return None
        sizes[head] = sum(map(sizes.__getitem__, below))
        if sizes[head] > _MAX_PIECES:
            return None
        loop = choice([tuple(s for s in tail if s != head) for tail in tails[head] if head in tail and tail[1:]])
        ends = [EMPTY if loop == NO_MATCH else Repeat(loop, 0, None), choice([t for t in tails[head] if head not in t])]
        parts[head] = counted(ends if side == "right" else reversed(ends))
        if depth_of(parts[head]) > MAX_DEPTH:
            return None
    return choice([(start,) for start in grammar.starts if start in tails])
