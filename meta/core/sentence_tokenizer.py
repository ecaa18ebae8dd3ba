"""Cuts sentences as people write them, and writes them back."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from meta.core.tokenizer import Tokenizer

_OPENING = "¿¡([„“«‘$€£"
_CLOSING = ".,;:!?)]”»…%°।؟،؛。、！？"
_MARKS = re.escape(_OPENING.replace("‘", "") + _CLOSING + '"')
_LETTER = rf"[^\s{_MARKS}']"
_ELIDED = r"(?i:(?:[cdjlmnst]|qu|un|[dn]?[ae]ll|sull)'(?=[aeiouhyàâéèêîôœ]))"
_INITIALS = r"(?:[^\W\d_]\.){2,}(?=\s*\S)|(?:[^\W\d_]\.)+[^\W\d_](?=\.\s*$)"
_TITLE = r"(?:Mrs?|Ms|Dr|Prof|Sra?)\.(?=\s+\S)"
_WORD = rf"{_LETTER}+(?:(?:'(?!s\b)|(?<=\d)[.,:](?=\d)|\.(?=[a-z])){_LETTER}+)*"
_LIST_MARKER = re.compile(r"\A\s*(?:\(\d+[a-z]?\)|\d+[a-z]?[.)]|[a-z][.)]|[-–•])\s+(?:[a-z][.)]\s+)?")
_TOKEN = re.compile(rf"{_ELIDED}|{_INITIALS}|{_TITLE}|'s\b|{_WORD}|\.{{2,}}|\S")


class SentenceTokenizer(Tokenizer):
    """Words, numbers and marks. The capital that begins a sentence is dropped, and written back when generating."""

    names: tuple[str, ...] = ()
    """The words that have a capital wherever they stand."""
    capital: bool = True
    """Whether to write a sentence with a capital."""
    spaced: str = ""
    """The closing marks that are written after a space, as ? is in French."""
    numbered: bool = False
    """Whether a number or bullet before a sentence, such as `1.` or `(2b)`, is passed over."""

    @classmethod
    def fitted(cls, texts: Iterable[str]) -> Self:
        """The tokeniser that writes as these texts are written."""
        texts = list(texts)
        numbered = 2 * sum(bool(_LIST_MARKER.match(text)) for text in texts) > len(texts)
        texts = list(map(without_marker, texts)) if numbered else texts
        first: Counter[bool] = Counter()
        inside: Counter[str] = Counter()
        for tokens in map(_cut, texts):
            openers = _openers(tokens)
            first.update(tokens[at][0].isupper() for at in openers)
            inside.update(token for at, token in enumerate(tokens) if at not in openers)
        names = [word for word in inside if _folded(word) != word and inside[word] > inside[_folded(word)]]
        joined = "\n".join(texts)
        spaced = [
            mark for mark in _CLOSING if 2 * len(re.findall(rf"\s{re.escape(mark)}", joined)) > joined.count(mark)
        ]
        capital = first[True] > first[False]
        return cls(names=tuple(sorted(names)), capital=capital, spaced="".join(spaced), numbered=numbered)

    def split(self, text: str) -> list[str]:
        tokens = _cut(without_marker(text) if self.numbered else text)
        for at in _openers(tokens):
            if tokens[at] not in self.names:
                tokens[at] = _folded(tokens[at])
        return tokens

    def join(self, tokens: Sequence[str]) -> str:
        openers = _openers(tokens) if self.capital else ()
        pieces, is_glued, is_quoted = [], True, False
        for at, token in enumerate(tokens):
            is_quoted ^= token == '"'
            closes = token in ("'s", "...") or (token == '"' and not is_quoted)
            closes |= token in _CLOSING and token not in self.spaced
            # A mark that would join its neighbour, as a point does another point, keeps its distance.
            if at and not ((is_glued or closes) and _cut(f"{tokens[at - 1]}{token} a")[-2:-1] == [token]):
                pieces.append(" ")
            pieces.append(_capitalised(token) if at in openers else token)
            is_glued = token in _OPENING or token[1:].endswith("'") or (token == '"' and is_quoted)
        return "".join(pieces)

    def gap(self) -> str:
        """The pattern of what is skipped."""
        return r"\s+"

    def guarded(self, pattern: str, examples: Sequence[str]) -> str:
        """A pattern of tokens like the examples, made to match whole words only, with or without a capital."""
        if pattern[0].islower() and _capitalised(pattern) != pattern:
            pattern = f"[{_capitalised(pattern)[0]}{pattern[0]}]{pattern[1:]}"
        return pattern + r"(?!\w)" * all(example[-1].isalnum() for example in examples)


def without_marker(text: str) -> str:
    """Without its number or bullet in a list."""
    return _LIST_MARKER.sub("", text)


def _cut(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


def _openers(tokens: Sequence[str]) -> list[int]:
    """Where the first word of each sentence stands."""
    found, is_awaited = [], True
    for at, token in enumerate(tokens):
        if is_awaited and token[:1].isalnum():
            found.append(at)
            is_awaited = False
        is_awaited |= token in (".", "!", "?")
    return found


def _folded(word: str) -> str:
    """Without its capital, unless it has others, as TV does."""
    return word if word[1:] != word[1:].lower() else word[0].lower()[0] + word[1:]


def _capitalised(word: str) -> str:
    capitalised = word[0].upper() + word[1:]
    return capitalised if _folded(capitalised) == word else word
