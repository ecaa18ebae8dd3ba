"""Whether the words that take turns in one place of a message are its wording, or the values of a field."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from meta.grammar.learning.records.shapes import PIECE, VALUE

_STATES = """
    on off up down in out ok yes no not none all any new old start stop begin end open close enter exit read write sent
    send receive get put set add remove create delete update insert load save lock unlock sleep wake active inactive
    idle busy ready done full empty success successful failure fail error warning info normal critical valid invalid
    unknown local remote input output source destination min max first last high low enable disable complete timeout
    found lost is was has the a an to from for of with and or login logout connect disconnect shutdown startup
"""
_WORDING = re.compile(rf"(?i:{'|'.join(_STATES.split())}|[a-z]{{2,}}(?:ed|ing|ly))|[A-Z_]{{3,}}|on[A-Z]\w+|\W+")
"""Words that tell what happened, rather than to whom."""
_NAMING = re.compile(
    r"(?i:\b(?:user|username|account|host|hostname|name|named|file|table|queue|topic|group)):?\s['\"]?\Z"
)
_POINTING = re.compile(r"(?:\b(?:for|from|to|by|as|on|of|at):?\s|['\"])\Z")
_ASSIGNING = re.compile(r"""(?:\w=|\s=\s|"(?!msg|message|event)\w+":\s?)["']?\Z""")
_MESSAGE_KEY = re.compile(r"""\b(?:msg|message|event)"?[=:]\s?"?\Z""")
STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"')
_SETTING = re.compile(rf"""{STRING.pattern} | (?<==)((?:{PIECE.pattern})?) | ((?:{PIECE.pattern}))""", re.VERBOSE)
_GAPS = (VALUE, "", "-", "/")
"""What stands for a value, or for the lack of one."""
_WORD_BEFORE, _JOINED = re.compile(r"\b\w++[^\w\ufdd0]{1,4}\Z"), re.compile(r"[:@]\w+")
_SMALL_WORD = re.compile(r"\Z|\s(?:by|from|on|at|to|in)\s")
"""After these a name has ended, whereas `user session expired` names no user."""
_DOTTED = re.compile(r"[\w-]+(?:[.@][\w-]+)+")
_NUMBERED = re.compile(r".*[0-9].*")
_FEWEST_AFTER_A_NOUN, _FEWEST_AFTER_A_PREPOSITION, _FEWEST_ANYWHERE, _FEWEST_OF_ANY_WORDS = 2, 3, 5, 20
_FEWEST_IF_ALL_DIFFER = 3


class Neighbourhood(NamedTuple):
    """The shape of a message on either side of a hole."""

    before: str
    after: str

    def filled(self, text: str) -> str:
        return self.before + text + self.after


def values_among(pieces: Counter[str], place: Neighbourhood) -> list[str]:
    """Those of the pieces that are values of one field. `pieces` counts the lines that have each in this place."""
    before = place.before[-40:]
    if _assigns(before):
        return list(pieces)
    if place.after.startswith(("=", '":')):  # a key
        return []
    names = [piece for piece in pieces if piece and not _WORDING.fullmatch(piece)]
    evidence = len(names) + (VALUE in pieces)
    context = len(re.findall(r"[^\W\d_]{2,}", place.filled("")))
    if _NAMING.search(before):
        fewest = _FEWEST_AFTER_A_NOUN
    elif context < 2:
        fewest = _FEWEST_OF_ANY_WORDS // 2
    elif _POINTING.search(before):
        fewest = _FEWEST_AFTER_A_PREPOSITION
    elif max(pieces.values()) == 1:
        fewest = _FEWEST_IF_ALL_DIFFER
    else:
        fewest = _FEWEST_ANYWHERE
    if (evidence >= fewest and evidence > len(pieces) / 2) or len(pieces) >= _FEWEST_OF_ANY_WORDS:
        return list(pieces)
    like_values = [piece for piece in pieces if piece in _GAPS or _DOTTED.fullmatch(piece)]
    if VALUE in pieces:
        like_values += [piece for piece in pieces if _NUMBERED.fullmatch(piece)]
    return like_values if len(like_values) > 1 and not place.after.startswith("()") else []


class KnownValues:
    """Words that have been values, and what stood beside them. Pieces are given as matches in their shapes."""

    def __init__(self) -> None:
        self._neighbours: dict[str, set[str]] = {}
        self._keys: set[str] = set()

    def add(self, piece: re.Match[str]) -> None:
        if not _WORDING.fullmatch(piece[0]):
            before, after = _neighbours(piece)
            self._neighbours.setdefault(piece[0], set()).update([before, after] if after else [before])
            if _NAMING.search(before) or _assigns(before):
                self._keys.add(before)

    def __contains__(self, piece: re.Match[str]) -> bool:
        if not self._neighbours or _WORDING.fullmatch(piece[0]) or piece.string.startswith("=", piece.end()):
            return False
        before, after = _neighbours(piece)
        if neighbours := self._neighbours.get(piece[0]):
            return after in neighbours or bool(before and (before in neighbours or _POINTING.search(before)))
        return before in self._keys and (_assigns(before) or bool(_SMALL_WORD.match(piece.string, piece.end())))


def _neighbours(piece: re.Match[str]) -> tuple[str, str]:
    """The word before it with the signs between, and a word that is joined to its end."""
    before = _WORD_BEFORE.search(piece.string, max(0, piece.start() - 40), piece.start())
    after = _JOINED.match(piece.string, piece.end())
    return before[0] if before else "", after[0] if after else ""


def _assigns(before: str) -> bool:
    return bool(_ASSIGNING.search(before)) and not _MESSAGE_KEY.search(before)


def settings_in(shape: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The places that hold a value as soon as they are seen to vary."""
    for match in _SETTING.finditer(shape, start, len(shape) if end is None else end):
        text, span = match[match.lastindex or 0], match.span(match.lastindex or 0)
        is_key = shape.startswith(("=", '":'), span[1])
        if (
            text in _GAPS
            or (not is_key and _assigns(shape[max(0, span[0] - 40) : span[0]]))
            or (match[1] and _is_technical(text))
        ):
            yield span
        elif match[1]:
            yield from settings_in(shape, *span)


def _is_technical(string: str) -> bool:
    """As the name of a browser is, and neither prose nor a request."""
    words = string.split()
    return len(words) > 1 and not words[0].isupper() and VALUE in words[0]
