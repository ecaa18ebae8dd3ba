"""The words in which people say that a sentence is good or bad, as a label and as the heading of a column."""

import re

_YES, _NO = "1 1.0 + +1 yes y true", "0 0.0 - -1 no n false"
_GOOD = "pos positive accept accepted valid ok good"
_BAD = "neg negative reject rejected invalid bad"
LABELS = dict.fromkeys(f"{_YES} {_GOOD}".split(), True) | dict.fromkeys(f"{_NO} {_BAD}".split(), False)
LABEL_HEADINGS = ("label", "labels", "class", "accepted", "valid", "positive", "grammatical", "target", "verdict")
_ANSWERS = frozenset(f"{_YES} {_NO}".split())

_NEUTRAL_WORDS = """
label labels class target verdict result status judgment judgement truth gold answer expected y
urteil klasse étiquette classe etiqueta clase címke osztály ознака
"""
_GOOD_WORDS = """
grammatical grammaticality acceptable acceptability validity correct legal member membership in accepts match matches
pass passed passes parses wellformed well success gültig korrekt richtig valide válido correcto helyes érvényes
"""
_BAD_WORDS = """
error errors err erroneous ungrammatical unacceptable incorrect illegal malformed ill illformed wrong broken
faulty fault fail fails failed failure rejects anomaly anomalous outlier corrupt corrupted
starred counterexample fehler falsch ungültig erreur invalide inválido incorrecto hibás hiba érvénytelen
"""
_MEANINGS = dict.fromkeys(f"{_GOOD} {_GOOD_WORDS}".split(), True) | dict.fromkeys(f"{_BAD} {_BAD_WORDS}".split(), False)
_NEUTRAL = frozenset(_NEUTRAL_WORDS.split())
_NEGATIONS = frozenset({"not", "no", "non", "free", "without"})
_FILLERS = frozenset({"is", "has", "was", "it", "the", "formed", "language", "flag", "true", "should", "be"})


def is_answer(label: str) -> bool:
    """Whether it only says yes or no, to the question that its heading asks."""
    return label.casefold() in _ANSWERS


def yes_means(heading: str) -> bool | None:
    """Whether a yes under this heading marks a good sentence, as under `is_valid`. None if its words do not tell."""
    words = set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)", " ", heading).casefold())) - _FILLERS
    meanings = {_MEANINGS.get(word) for word in words - _NEUTRAL - _NEGATIONS}
    if not meanings:
        return True if words and words <= _NEUTRAL else None
    if len(meanings) > 1 or None in meanings:
        return None
    return meanings.pop() == words.isdisjoint(_NEGATIONS)
