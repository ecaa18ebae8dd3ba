"""What letters tell of their sounds, without a language file.

The classes finer than vowel and consonant cover Latin and Cyrillic letters, and serve small tables that show vowel
harmony. A large table tells by itself which letters behave alike, and in other languages the classes gain nothing.
"""

import functools
import statistics
import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from meta_inflection.strategy import Example

VOCALIC, FRONT, ROUNDED, CONSONANTAL, VOICELESS, STOP, SIBILANT, SONORANT = (1 << bit for bit in range(8))

VOWELS = "aeiouyæøœıəɛɔɨаеиоуыэюяієәөүαεηιουωაეიოუաեէըիոօ"
_NEUTRAL = "eiеиі"
"""The vowels that harmony most often passes over."""
_FRONTING_MARKS = {"\N{COMBINING DIAERESIS}", "\N{COMBINING DOUBLE ACUTE ACCENT}"}
_VOWEL_CLASSES = {FRONT: "eiyæøœəеиэәөүі", ROUNDED: "ouyøœоуөүю"}
_CONSONANT_CLASSES = {
    VOICELESS: "ptkfscqxhпткфсцчшх",
    STOP: "ptkqbdgпткбдг",
    SIBILANT: "szcxсзшжцч",
    SONORANT: "mnlrjwмнлрјй",
}
_MIN_CORRELATION = 0.35
_MIN_SUFFIXES, _ENOUGH_SUFFIXES = 6, 20
_CLEAR_CORRELATION = 0.8
"""What fewer than enough suffixes must show."""


def _decomposed(letter: str) -> str:
    return unicodedata.normalize("NFD", letter.lower())


def is_vowel(letter: str) -> bool:
    """By script, not by language. The marks of Arabic, Hebrew and the Indic scripts count; accents do not."""
    base = _decomposed(letter)[0]
    return base in VOWELS or "\u1161" <= base <= "\u1175" or (base > "\u036f" and unicodedata.category(base)[0] == "M")


def is_neutral(letter: str) -> bool:
    return _decomposed(letter)[0] in _NEUTRAL


@functools.lru_cache(maxsize=1 << 12)
def sound(letter: str) -> int:
    """A bit for each class that the letter is in."""
    base, marks = _decomposed(letter)[0], _decomposed(letter)[1:]
    if is_vowel(letter):
        fronted = FRONT * bool(_FRONTING_MARKS.intersection(marks))
        return VOCALIC | fronted | sum(bit for bit, letters in _VOWEL_CLASSES.items() if base in letters)
    return CONSONANTAL * letter.isalpha() | sum(bit for bit, letters in _CONSONANT_CLASSES.items() if base in letters)


def shows_harmony(examples: Sequence[Example]) -> bool:
    """Whether front stems tend to take front suffixes, and back stems back ones."""
    stems, suffixes = [], []
    for source, target, *_ in examples:
        kept = Prefix.similarity(source, target)
        if (stem := _frontness(target[:kept])) and (suffix := _frontness(target[kept:])):
            stems.append(stem[-1])
            suffixes.append(suffix[0])
    if len(suffixes) < _MIN_SUFFIXES or len(set(stems)) < 2 or len(set(suffixes)) < 2:
        return False
    least = _MIN_CORRELATION if len(suffixes) >= _ENOUGH_SUFFIXES else _CLEAR_CORRELATION
    return statistics.correlation(stems, suffixes) >= least


def _frontness(text: str) -> list[int]:
    """Of each vowel, where the neutral ones count only if there are no others."""
    vowels = [letter for letter in text if sound(letter) & VOCALIC]
    return [sound(vowel) & FRONT for vowel in [vowel for vowel in vowels if not is_neutral(vowel)] or vowels]
