"""What the CRF sees of a word and its neighbours.

A trait is a text that describes one word, such as its last two letters. A template names one or two traits at given
distances from the word to be tagged. Stored models name their traits, so a trait's meaning must never change.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

Lexicon: TypeAlias = Mapping[str, str]
"""For each word in lower case, the tags that it often has, the commonest first."""

Template: TypeAlias = Sequence[tuple[str, int]]

_UNKNOWN = "?"
_LENGTHS = range(100)
_STEM_CUTS = [tuple(range(length - 1, max(length - 7, 1), -1)) for length in _LENGTHS]
_TAIL_CUTS = [tuple(range(1, min(length - 2, 12))) for length in _LENGTHS]
_NOT_A_LETTER = re.compile(r"[\W\d_]")


def lexicon_of(words: Iterable[str], tags: Iterable[int]) -> dict[str, str]:
    counts: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for (word, tag), count in Counter(zip(words, tags, strict=True)).items():
        counts[word].append((-count, tag))
    lexicon = {}
    for word, found in counts.items():
        found.sort()
        lexicon[word] = " ".join(str(tag) for count, tag in found[:3] if 5 * count <= found[0][0])
    return lexicon


def _shape(word: str) -> str:
    case = "A" if word.isupper() else "Aa" if word[:1].isupper() else "a"
    return (
        case
        if word.isalpha()
        else case + "".join(sorted({"0" if c.isdigit() else c for c in _NOT_A_LETTER.findall(word)}))
    )


def _by_stem(word: str, lexicon: Lexicon) -> str:
    """The ending that is left after the longest known word that it starts with, and that word's tag."""
    for cut in _STEM_CUTS[len(word)] if len(word) < len(_STEM_CUTS) else ():
        if word[:cut] in lexicon:
            return f"{word[cut:]} {lexicon[word[:cut]].partition(' ')[0]}"
    return _UNKNOWN


def _by_tail(word: str, lexicon: Lexicon) -> str:
    """The tag of the longest known word that it ends with, and what comes before that if it is short."""
    for cut in _TAIL_CUTS[len(word)] if len(word) < len(_TAIL_CUTS) else ():
        if word[cut:] in lexicon:
            return f"{word[:cut] if cut < 4 else ''} {lexicon[word[cut:]].partition(' ')[0]}"
    return _UNKNOWN


def trait_values(name: str, words: Sequence[str], lowered: Sequence[str], lexicons: Mapping[str, Lexicon]) -> list[str]:
    kind, _, detail = name.partition(".")
    match kind:
        case "word":
            return list(lowered)
        case "prefix":
            size = int(detail)
            return [word[:size] for word in lowered]
        case "suffix":
            size = int(detail)
            return [word[-size:] for word in lowered]
        case "shape":
            return list(map(_shape, words))
        case "length":
            return [str(length) if length < 12 else "12" for length in map(len, words)]
        case "all":
            return [lexicons[detail].get(word, _UNKNOWN) for word in lowered]
        case "best":
            return [lexicons[detail].get(word, _UNKNOWN).partition(" ")[0] for word in lowered]
        case "stem":
            return [_by_stem(word, lexicons[detail]) for word in lowered]
        case "tail":
            return [_by_tail(word, lexicons[detail]) for word in lowered]
    raise ValueError(f"there is no trait named {name!r}")


_OF_WORDS = """
word@0 prefix.1@0 prefix.2@0 prefix.3@0 suffix.1@0 suffix.2@0 suffix.3@0 suffix.4@0 shape@0 length@0
word@-1 word@1 word@-2 word@2 suffix.2@-1 suffix.2@1 suffix.1@-1 suffix.1@1 shape@-1+shape@0 shape@1
all.tag@0 all.tag@-1 all.tag@1 word@-1+word@0 word@0+word@1 suffix.1@-1+suffix.1@0
"""
_OF_KINDS = """
all.K@0 all.K@-1 all.K@1 best.K@0 best.K@-2 best.K@2 stem.K@0 tail.K@0
best.K@-1+best.K@0 best.K@0+best.K@1 best.K@1+best.K@2 word@0+best.K@1 word@0+best.K@-1 all.K@0+suffix.1@0
best.K@-1+best.K@0+best.K@1 best.K@-2+best.K@-1 best.K@0+word@1 best.K@0+word@-1
"""
_OF_TYPES = """
type@0 type@-1 type@1 type@-2 type@2 type@-1+type@0 type@0+type@1 type@-1+type@0+type@1 type@0+type@1+type@2
type@0+word@-1 type@0+word@1 type@0+suffix.2@0
"""


def templates_for(has_types: bool, given_types: bool) -> list[Template]:
    """Words are sorted into kinds by their usual types if the treebank has those, or else by their usual tags."""
    listed = _OF_WORDS + _OF_KINDS.replace("K", "type" if has_types else "tag") + _OF_TYPES * given_types
    return [
        [(trait, int(offset)) for trait, offset in re.findall(r"([\w.]+)@(-?\d)", template)]
        for template in dict.fromkeys(listed.split())
    ]
