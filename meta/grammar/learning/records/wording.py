"""Whether the words that take turns in one place of a message are its wording, or the values of a field."""

import re
from collections import Counter
from typing import NamedTuple

from meta.grammar.learning.records.shapes import VALUE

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
_DOTTED = re.compile(r"[\w-]+(?:[.@][\w-]+)+")
_NUMBERED = re.compile(r".*[0-9].*")
_FEWEST_AFTER_A_NOUN, _FEWEST_AFTER_A_PREPOSITION, _FEWEST_ANYWHERE, _FEWEST_OF_ANY_WORDS = 2, 3, 5, 20
_FEWEST_IF_ALL_DIFFER = 3


class Place(NamedTuple):
    """The shape of a message on either side of a hole."""

    before: str
    after: str

    def filled(self, text: str) -> str:
        return self.before + text + self.after


def values_among(pieces: Counter[str], place: Place) -> list[str]:
    """Those of the pieces that are values of one field. `pieces` counts the lines that have each in this place."""
    before = place.before[-40:]
    if _ASSIGNING.search(before) and not _MESSAGE_KEY.search(before):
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
    like_values = [piece for piece in pieces if piece in (VALUE, "", "-", "/") or _DOTTED.fullmatch(piece)]
    if VALUE in pieces:
        like_values += [piece for piece in pieces if _NUMBERED.fullmatch(piece)]
    return like_values if len(like_values) > 1 and not place.after.startswith("()") else []
