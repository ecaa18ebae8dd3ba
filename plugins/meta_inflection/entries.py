"""The rows of a table of word forms."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from meta.core.errors import InputError, excerpt
from meta.core.files import nfc

MAX_WORD_LENGTH = 200
MAX_TAG_LENGTH = 1_000
MAX_FREQUENCY = 1e18
HEADINGS = {
    "lemma": {"lemma", "lemmas", "lexeme", "headword", "base", "base form", "stem", "dictionary form", "source"},
    "form": {"form", "forms", "word form", "wordform", "word-form", "inflected", "inflected form", "surface", "target"},
    "tag": {"tag", "tags", "msd", "features", "feats", "morphology", "analysis"},
    "frequency": {"frequency", "freq", "count"},
}
SAY_COLUMNS = "Add a header, or name the columns with --columns, such as lemma,form,tag."


class Entry(NamedTuple):
    lemma: str
    form: str
    tag: str = ""
    frequency: float = 1


def checked_word(word: object, role: str, source: object = None, line: int | None = None) -> str:
    """The word in NFC, without space around it."""
    if not isinstance(word, str):
        raise InputError(source, line, f"the {role} is {word!r}, not text", "Give words as strings.")
    word = nfc(word.strip())
    if not word:
        raise InputError(source, line, f"the {role} is empty", "Fill it in, or remove the row.")
    if len(word) > MAX_WORD_LENGTH:
        problem = f"the {role} {excerpt(word)} is past the limit of {MAX_WORD_LENGTH} letters"
        raise InputError(source, line, problem, "Give one word or phrase at a time.")
    if not word.isprintable() and any(letter in "\0\t\n\r" or "\ud800" <= letter <= "\udfff" for letter in word):
        problem = f"the {role} {excerpt(word)} holds a tab, a line break or something that is no letter"
        raise InputError(source, line, problem, "Check the file's --encoding and --separator.")
    return word


def is_word(token: str) -> bool:
    """Whether a token of running text can be lemmatised, as numbers and punctuation cannot."""
    return len(token) <= MAX_WORD_LENGTH and any(map(str.isalpha, token)) and min(token) >= " "


def checked_tag(tag: object, source: object = None, line: int | None = None) -> str:
    if tag is None:
        return ""
    if not isinstance(tag, str):
        raise InputError(source, line, f"the tag is {tag!r}, not text", "Give it as one string, such as 'N;ACC;SG'.")
    if len(tag) > MAX_TAG_LENGTH:
        problem = f"the tag {excerpt(tag)} is past the limit of {MAX_TAG_LENGTH:,} letters"
        raise InputError(source, line, problem, "Check which column holds the tags.")
    # A heading may be wrapped in its cell.
    return tag if tag.isprintable() else " ".join(tag.encode(errors="replace").decode().split())


def checked_entries(rows: Iterable[Sequence[Any]]) -> list[Entry]:
    """Entries from rows of lemma, form and, if wanted, tag and frequency."""
    entries = []
    for line, row in enumerate(rows, 1):
        if isinstance(row, str) or not hasattr(row, "__len__") or not 2 <= len(row) <= 4:
            problem = f"{excerpt(str(row))} is not a lemma and a form"
            raise InputError(None, line, problem, "Give rows of (lemma, form) or (lemma, form, tag).")
        lemma, form, tag, frequency = Entry(*row)
        if not (isinstance(frequency, int | float) and 0 <= frequency <= MAX_FREQUENCY):
            raise InputError(None, line, f"the frequency is {frequency!r}", "Give a number of at least 0.")
        words = checked_word(lemma, "lemma", None, line), checked_word(form, "form", None, line)
        entries.append(Entry(*words, checked_tag(tag, None, line), frequency))
    return entries
