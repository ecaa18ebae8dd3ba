"""A `ProgramTokenizer` in the notations of other tools, which have no such tokeniser of their own."""

import itertools
import re
import string
from collections.abc import Collection, Iterable, Sequence

from meta.core.errors import MetaError
from meta.core.program_tokenizer import LINE_END, ProgramTokenizer, look
from meta.grammar.lexing.dfa import difference
from meta.grammar.lexing.patterns import (
    Characters,
    Either,
    Pattern,
    Repeat,
    Series,
    either,
    exact_structure,
    shortest_match,
    structure,
)
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.transforms.left_recursion import Tail
from meta.grammar.transforms.semirings import derivable

_KEEP = "Save it as .xml or .cfg."
_EXCLUSION = re.compile(r"\(\?!(\(\?:.*?\))\\Z\)", re.DOTALL)
"""How a learned class leaves out reserved words and other classes."""


def require_flat(tokenizer: ProgramTokenizer, format: str) -> None:
    """What the tokeniser does with a stack, these notations cannot."""
    if tokenizer.indent or tokenizer.tags:
        what = "indentation" if tokenizer.indent else "that an end tag repeats the name of its element"
        raise MetaError(f"{format} cannot say {what}, and this grammar depends on it", _KEEP)


def skipped_regex(tokenizer: ProgramTokenizer, format: str) -> str:
    """Where lines may go on, any line end may be skipped: a pattern cannot see the brackets around it."""
    require_flat(tokenizer, format)
    if not format.startswith("Lark") and (tokenizer.lines or (tokenizer.caseless and format == "ANTLR")):
        what = "line ends" if tokenizer.lines else "keywords that ignore case"
        raise MetaError(f"this grammar's {what} cannot be written in {format}", "Save it as .xml, .lark or .gbnf.")
    if not tokenizer.lines:
        return tokenizer.gap()
    goes_on = tokenizer.open_lines or tokenizer.continue_after or tokenizer.continue_before
    leading = rf"(?<![\s\S])(?:{_renamed(_blank(tokenizer))})+"
    return "|".join(filter(None, [r"\n" if goes_on else leading, tokenizer.gap()]))


def cut_regex(terminal: Terminal, tokenizer: ProgramTokenizer) -> str:
    """A pattern that matches in a text only where the tokeniser would cut such a token."""
    if tokenizer.is_layout(terminal.name) and not isinstance(terminal, TokenClass):
        return rf"\n(?:{_blank(tokenizer)})*"
    kinds, samples = tokenizer.kinds(), _samples(terminal)
    cutters = {sample: next((kind for kind in kinds if re.match(kind, sample)), "") for sample in samples}
    if isinstance(terminal, TokenClass):
        pattern = terminal.pattern
        starts = [c for c in string.printable if _may_begin(pattern, c)]
        own = [kind for kind in kinds if kind in cutters.values() or (kind in tokenizer.strings and kind in pattern)]
    else:
        pattern = re.escape(terminal.name)
        pattern = f"(?i:{pattern})" if terminal.name in tokenizer.caseless else pattern
        starts = [terminal.name, terminal.name.lower()] if terminal.name in tokenizer.caseless else [terminal.name]
        own = [kind for kind in cutters.values() if kind]
    earlier = [kind for kind in (kinds[: kinds.index(own[-1])] if own else kinds) if kind not in own]
    rivals = [kind for kind in (*tokenizer.comments, *earlier) if any(_may_begin(kind, start) for start in starts)]
    guard = f"(?!{'|'.join(rivals)})" if rivals else ""
    if own and set(own) <= set(tokenizer.strings) and isinstance(terminal, TokenClass):
        # The class may match less than the whole string, as `""` does in a triple quote.
        check = "" if all(kind in pattern for kind in own) else f"(?={_renamed(pattern)})".replace(r"\Z", "")
        return f"{guard}{check}(?:{'|'.join(own)})"
    ending = _ending(cutters)
    pattern = _renamed(pattern).replace(r"\Z", ending)
    return guard + (f"(?:{pattern})" if "|" in pattern and isinstance(terminal, TokenClass) else pattern) + ending


def without_exclusions(kind: TokenClass) -> Pattern | None:
    """The tokens that a class generates, said with no look ahead. None if it leaves nothing out."""
    excluded, rest = _parts(kind.pattern)
    return difference(structure(rest), either(map(structure, excluded))) if excluded else None


def with_open_end(
    start: NonTerminal, rules: Sequence[tuple[Symbol, Tail]]
) -> tuple[NonTerminal, list[tuple[Symbol, Tail]]]:
    """The last line of a text need not end. For each symbol, another yields the same without a last line end."""
    nullable = derivable(rules)

    def last(symbol: Symbol) -> Tail:
        return () if symbol == Terminal(LINE_END) else (NonTerminal(f"{symbol.name} unended"),)

    text = NonTerminal(f"{start.name} text")
    more: list[tuple[Symbol, Tail]] = [(text, (start,)), (text, last(start))]
    for head, tail in rules:
        for at in reversed(range(len(tail))):
            if tail[at] == Terminal(LINE_END) or isinstance(tail[at], NonTerminal):
                more.append((last(head)[0], tail[:at] + last(tail[at])))
            if tail[at] not in nullable:
                break
    return text, [*more[:2], *rules, *more[2:]]


def must_touch(
    lasts: Iterable[Terminal], firsts: Collection[Terminal], tokenizer: ProgramTokenizer, format: str
) -> bool:
    """Whether no space may be written between two symbols that end and begin with these terminals."""
    pairs = [(_samples(last)[0], _samples(first)[0]) for last, first in itertools.product(lasts, firsts)]
    if not any((look(left), look(right)) in tokenizer.tight for left, right in pairs):
        return False
    for left, right in pairs:
        if LINE_END not in (left, right) and tokenizer.solid_spans(left + right)[0] != (0, len(left)):
            raise MetaError(f"{format} cannot say which of this grammar's tokens must touch, and which must not", _KEEP)
    return True


def _blank(tokenizer: ProgramTokenizer) -> str:
    return "|".join([r"[ \t\r\n]", *tokenizer.comments])


def _renamed(pattern: str) -> str:
    """So that it can stand in one pattern with a copy of itself."""
    return re.sub(r"(?<=\(\?P[<=])", "again_", pattern.replace("(?P<undrawn>", "(?:"))


def _parts(pattern: str) -> tuple[list[str], str]:
    """What a class leaves out, and of what."""
    excluded = []
    while exclusion := _EXCLUSION.match(pattern):
        excluded.append(exclusion[1])
        pattern = pattern[exclusion.end() :]
    return excluded, pattern


def _samples(terminal: Terminal) -> list[str]:
    """A token of each form."""
    if not isinstance(terminal, TokenClass):
        return [terminal.name]
    whole = structure(_parts(terminal.pattern)[1])
    shortest = map(shortest_match, whole.parts if isinstance(whole, Either) else [whole])
    return [*terminal.examples, *filter(None, shortest)]


def _ending(cutters: dict[str, str]) -> str:
    """What shows that such tokens have ended: nothing follows that their own patterns would take along."""

    def extends(more: str) -> bool:
        matches = ((re.match(kind, token + more), token) for token, kind in cutters.items() if kind)
        return any(match and match.end() > len(token) for match, token in matches)

    signs = [sign for sign in string.punctuation.replace("_", "") + " " if extends(sign)]
    before_digits = [
        re.escape(sign) + r"\d" for sign in string.punctuation if not extends(sign) and extends(sign + "7")
    ]
    characters = r"\w" * extends("7") + "".join(map(re.escape, signs))
    followers = [*([f"[{characters}]"] if characters else []), *before_digits]
    return f"(?!{'|'.join(followers)})" if followers else ""


def _may_begin(pattern: str, text: str) -> bool:
    """Whether a match could begin with the text, or the text with a match. Conditions are taken to hold."""

    def ends(part: Pattern, starts: set[int]) -> set[int]:
        match part:
            case Characters():
                return {min(at + 1, len(text)) for at in starts if at == len(text) or part.holds(text[at])}
            case Series(parts):
                for inner in parts:
                    starts = ends(inner, starts) if starts - {len(text)} else starts
            case Either(parts):
                return set().union(*(ends(inner, starts) for inner in parts))
            case Repeat(inner, least, _):
                reached = ends(inner, starts)
                while not (further := ends(inner, reached)) <= reached:
                    reached |= further
                return reached if least else reached | starts
        return starts

    return bool(ends(exact_structure(pattern), {0}))
