"""Brackets, which tell where phrases begin and end."""

from collections.abc import Callable, Iterator, Sequence

_PAIRS = "()", "[]", "{}", "<>"


class Brackets:
    """The usual pairs, where nearly all the examples balance them, and an oracle, if there is one, insists on it."""

    def __init__(
        self,
        sentences: Sequence[Sequence[str]],
        angles: bool = True,
        valid: Callable[[Sequence[str]], bool] | None = None,
    ) -> None:
        self._closer: dict[str, str] = {}
        chosen = {}
        for opening, closing in map(tuple, _PAIRS if angles else _PAIRS[:-1]):
            self._closer = {opening: closing}
            users = [sentence for sentence in sentences if opening in sentence or closing in sentence]
            unclosed = ([token for token in sentence if token != closing] for sentence in users[:3])
            if valid and all(map(valid, unclosed)):
                continue
            if users and sum(bool(self.unmatched(sentence)) for sentence in users) <= len(users) // 10:
                chosen[opening] = closing
        self._closer = chosen

    def __contains__(self, token: str) -> bool:
        return token in self._closer or token in self._closer.values()

    def unmatched(self, tokens: Sequence[str]) -> list[str]:
        left: list[str] = []
        for token in tokens:
            if left and self._closer.get(left[-1]) == token:
                left.pop()
            elif token in self:
                left.append(token)
        return left

    def spans(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The stretches within which the brackets match."""
        for start in range(len(tokens)):
            depth = 0
            for end in range(start, len(tokens)):
                depth += (tokens[end] in self._closer) - (tokens[end] in self._closer.values())
                if depth < 0:
                    break
                if not depth:
                    yield start, end + 1

    def pairs(self, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The positions of brackets that match."""
        opened = []
        for at, token in enumerate(tokens):
            if token in self._closer:
                opened.append(at)
            elif token in self and opened:
                yield opened.pop(), at
