"""The brackets and tags that a sample balances, and the trees into which they cut its examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from meta.core.code_tokenizer import WORD
from meta.core.program_tokenizer import BRACKETS
from meta.grammar.learning.lexical.brackets import Balance

_MOSTLY = 0.9


@dataclass
class Group:
    """What a pair of brackets encloses; or a start tag; or an element's content, which only its end tag bounds."""

    opening: tuple[str, ...]
    start: int
    closing: tuple[str, ...] = ()
    end: int = 0
    children: list["Group | int"] = field(default_factory=list)
    """Groups, and the positions of tokens."""
    name: str = ""
    """Of an element."""


class Nesting:
    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self._closers: dict[str, str] = {}
        for opening, closing in BRACKETS.items():
            balance = Balance.of(sentences, opening, closing)
            if balance.users - balance.uneven >= _MOSTLY * balance.users:
                self._closers[opening] = closing
        self._has_tags = any(_end_tag(tokens, at) for tokens in sentences for at in range(len(tokens)))

    def tree(self, tokens: Sequence[str]) -> Group:
        """A bracket without a partner is a token like any other."""
        stack, at = [Group((), 0)], 0
        while at < len(tokens):
            depth, closing = self._closing(tokens, at, stack)
            if closing:
                _dissolve(stack, depth + 1)
                group = stack.pop()
                at += len(closing)
                group.closing, group.end = closing, at
                stack[-1].children.append(group)
                if closing == (">",):
                    stack.append(Group((), at, name=group.opening[1]))
            elif opening := self._opening(tokens, at):
                stack.append(Group(opening, at))
                at += len(opening)
            else:
                stack[-1].children.append(at)
                at += 1
        _dissolve(stack, 1)
        return stack[0]

    def tag_names(self, tokens: Sequence[str]) -> set[int]:
        """Their positions."""
        places = range(len(tokens) if self._has_tags else 0)
        return {at + 1 for at in places if _start_tag(tokens, at)} | {at + 2 for at in places if _end_tag(tokens, at)}

    def _opening(self, tokens: Sequence[str], at: int) -> tuple[str, ...]:
        if tokens[at] in self._closers:
            return (tokens[at],)
        return _start_tag(tokens, at) if self._has_tags else ()

    def _closing(self, tokens: Sequence[str], at: int, stack: list[Group]) -> tuple[int, tuple[str, ...]]:
        """The depth of the group that ends here, and the tokens that end it."""
        ahead = tuple(tokens[at : at + 2])
        ends_a_tag = ahead[0] == ">" or (_is_sign(ahead[0]) and ahead[1:] == (">",))
        if ends_a_tag and len(stack[-1].opening) == 2:
            return len(stack) - 1, ahead[: ahead.index(">") + 1]
        tag = _end_tag(tokens, at)
        for depth in reversed(range(1, len(stack) if tag or ahead[0] in BRACKETS.values() else 0)):
            group = stack[depth]
            if tag and group.name == tag[2]:
                return depth, tag
            if group.opening and self._closers.get(group.opening[0]) == ahead[0]:
                return depth, ahead[:1]
        return 0, ()


def _dissolve(stack: list[Group], depth: int) -> None:
    """The groups from that depth on were never closed, as that of `<br>` is not."""
    while len(stack) > depth:
        group = stack.pop()
        stack[-1].children += range(group.start, group.start + len(group.opening))
        stack[-1].children += group.children


def _start_tag(tokens: Sequence[str], at: int) -> tuple[str, ...]:
    """`<` and a name."""
    tag = tuple(tokens[at : at + 2]) if tokens[at] == "<" else ()
    return tag if len(tag) == 2 and WORD.match(tag[1]) else ()


def _end_tag(tokens: Sequence[str], at: int) -> tuple[str, ...]:
    """`<`, a sign, a name and `>`."""
    tag = tuple(tokens[at : at + 4]) if tokens[at] == "<" else ()
    return tag if tag[3:] == (">",) and _is_sign(tag[1]) and WORD.match(tag[2]) else ()


def _is_sign(token: str) -> bool:
    return len(token) == 1 and not token.isalnum()
