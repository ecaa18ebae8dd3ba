"""Which tokens a sample has, as far as its texts alone can tell."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from meta.core.code_tokenizer import CodeTokenizer, shape
from meta.core.sequences import thinned

SETTING_MARKS = "=", ":"
_MAX_READ = 2000
_FEWEST_LETTERS = 8
"""A formal language without spaces has fewer letters and digits than this."""
_PLAIN_WORD = re.compile(r"\W+|\d|[^\W\d_]+(?:[-'’._][^\W\d_]+)*['’.,;:!?]?|['’][^\W\d_]+|</?\w+/?>")
_OPERATORS = "== != <= >= <> && || -> => := :: ++ -- += -= *= /= << >> ** === !== <=> <-> ... :// \\/ /\\"
_DIGIT_CHAIN = re.compile(
    r"(?<!\w)\d+(?:\.\d+)?[eE][-+]\d+|(?<!\w)\d+(?:\.\d+)+|(?<!\w)\d+(?::\d\d)+(?:\.\d+)?|(?<!\w)\d{4}([-/])\d\d\1\d\d(?!\d)"
)
_TIMESTAMP = re.compile(r"(?<!\w)\d{4}-\d\d-\d\dT\d\d(?::\d\d)+(?:\.\d+)?")
_BRACKETS = "()[]{}"
_REMARK = re.compile(r"(#|//|;|--|%)[#/;%]* +[^\W\d]+ [^\W\d]+ [^\W\d]+")
_SETTING = re.compile(r"[\w.@\[\]-]+ *([=:]) *(.*)")
_FREE_VALUE = re.compile(r"/|[^\W\d]+ [^\W\d]+ ?[\w ]*$")
"""A path or words without quotes, which no expression has."""
_MOSTLY = 0.9


def is_raw(texts: Sequence[str]) -> bool:
    """Whether the texts are neither tokens between spaces nor strings over a small alphabet."""
    some = _some(texts)
    if any(len(text.split()) > 1 for text in texts):
        return _has_raw_words(some)
    joined = " ".join(some)
    varied = len(set(filter(str.isalnum, joined))) >= _FEWEST_LETTERS
    signs = sum(bool(re.search(r"[^\w\s]", text)) for text in some if not _PLAIN_WORD.fullmatch(text))
    return varied and signs >= max(2, len(some) / 10) and bool(re.search(r"\w\w", joined))


def _some(texts: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return thinned(distinct, _MAX_READ)


def _has_raw_words(texts: Sequence[str]) -> bool:
    """Ready-made tokens recur. Where signs cling to words, or values vary, many words are seen but once."""
    counts = Counter(word for text in texts for word in text.split())
    odd = [word for word in counts if not _PLAIN_WORD.fullmatch(word)]
    single = [word for word in odd if counts[word] == 1]
    mixed = [word for word in single if re.search(r"\W", word)]
    cut_open = [word for word in odd if sum(map(word.count, "([{")) != sum(map(word.count, ")]}"))]
    cut_open += [word for word in odd if word.count('"') % 2]
    enough = len(texts) / 10
    return len(mixed) >= max(2, enough) or len(single) >= max(6, 2 * enough) or len(cut_open) >= max(2, enough / 4)


def commented_tokenizer_for(texts: Sequence[str], has_negatives: bool) -> CodeTokenizer:
    """As `code_tokenizer_for`, but a comment or a setting's value is one token.

    A negative may be wrong in just such a value, so then values are cut up.
    """
    texts = _some(texts)
    marks = tuple(mark for mark in _comment_marks(texts) if not (has_negatives and mark in SETTING_MARKS))
    if marks:
        to_line_end = re.compile(f"(?:{'|'.join(map(re.escape, marks))}).*")
        texts = [to_line_end.sub("", text) for text in texts]
    code = code_tokenizer_for(texts)
    return code.model_copy(
        update={"comments": marks, "skip": " \t\r" if set(marks) & set(SETTING_MARKS) else code.skip}
    )


def _comment_marks(texts: Sequence[str]) -> tuple[str, ...]:
    """The signs after which the rest of a line is free text: those of comments, and those before settings' values."""
    lines = [line.strip() for text in texts if "\n" in text.strip() for line in text.split("\n") if line.strip()]
    remarks = Counter(remark[1] for remark in map(_REMARK.match, lines) if remark)
    marks = tuple(sorted(mark for mark, count in remarks.items() if count >= max(2, len(texts) / 10)))
    code = [line for line in lines if not line.startswith(marks)]
    settings = [setting for setting in map(_SETTING.fullmatch, code) if setting]
    are_settings = len(settings) + sum(line.startswith("[") for line in code) >= _MOSTLY * len(code)
    has_free_values = sum(bool(_FREE_VALUE.match(setting[2])) for setting in settings) > len(settings) / 10
    if are_settings and has_free_values:
        return (*marks, *sorted({setting[1] for setting in settings}))
    return marks


def code_tokenizer_for(texts: Sequence[str]) -> CodeTokenizer:
    """White space is kept unless the texts use it freely."""
    texts = _some(texts)
    quotes = "".join(quote for quote in "\"'`" if _pairs_up(quote, texts))
    bare = CodeTokenizer(skip="", quotes=quotes)
    pieces = [bare.split(text) for text in texts]
    unquoted = ["".join(piece[0] if piece[0] in quotes else piece for piece in line) for line in pieces]
    eager = CodeTokenizer(skip="", quotes=quotes, compounds=_compounds(unquoted))
    # A shape is no number, date or time if it also joins letters, as in a host name.
    lettered = Counter(
        shape(token) for text in texts for token in eager.split(text) if re.search(r"[^\W\dTZeE]", token)
    )
    counts = Counter(shape(token) for text in texts for token in eager.split(text))
    compounds = tuple(
        compound for compound in eager.compounds if "a" in compound or lettered[compound] <= counts[compound] / 10
    )
    tight = eager.model_copy(update={"compounds": compounds})
    lines = [tight.split(text) for text in texts]
    if not _is_freely_spaced(lines):
        return tight
    # Lines that end in a word, with no sign to close them, are parted by their line ends.
    ends_matter = any(re.search(r"[\w\"'][ \t]*\n\s*\w", text) for text in unquoted)
    return tight.model_copy(update={"skip": " \t\r" + "\n" * (not ends_matter)})


def _pairs_up(quote: str, texts: Sequence[str]) -> bool:
    """An apostrophe follows a letter, and seldom has a partner."""
    users = [text for text in texts if quote in text]
    others = "".join(other for other in "\"'`" if other != quote)
    cut = CodeTokenizer(skip="", quotes=quote + others).split
    lines = [line for line in map(cut, users) if any(token[0] == quote for token in line)]
    paired = sum(quote not in line for line in lines)
    within_words = sum(bool(re.search(rf"\w{quote}\w", text)) for text in users)
    return bool(lines) and paired >= 0.9 * len(lines) and (quote == '"' or within_words < len(users) / 2)


def _compounds(texts: Sequence[str]) -> tuple[str, ...]:
    joined = "\n".join(texts)
    shapes = {shape(match[0]) for pattern in (_DIGIT_CHAIN, _TIMESTAMP) for match in pattern.finditer(joined)}
    rest = _DIGIT_CHAIN.sub("0", joined)
    if re.search(r"-\d", rest) and not re.search(r"[\w)\]] ?-\d", rest):
        shapes |= {"-" + number for number in ("0", *shapes) if re.fullmatch(r"(0\.)?(e[-+])?0", number)}
    shapes |= {
        sign + "a"
        for sign in "$?#@"
        if sign in joined and not re.search(rf"[\w\x22\x27]\{sign}|\{sign}(?![^\W\d])", joined)
    }
    runs = set(re.findall(r"[-+*/<>=!&|:.\\]+", joined))
    return tuple(sorted(shapes | {operator for operator in _OPERATORS.split() if operator in runs}))


def _is_freely_spaced(lines: Sequence[Sequence[str]]) -> bool:
    """Whether the same neighbours, or the same signs, are seen both with and without space between them."""
    between: dict[tuple[str, str], set[bool]] = defaultdict(set)
    beside: dict[str, set[tuple[int, bool]]] = defaultdict(set)
    for line in lines:
        solid = [
            (at, token[0] if token[0] in "\"'`" else shape(token)) for at, token in enumerate(line) if token.strip()
        ]
        for (before, left), (after, right) in itertools.pairwise(solid):
            spaced = after - before > 1
            between[left, right].add(spaced)
            beside[left].add((0, spaced))
            beside[right].add((1, spaced))
    signs = [ways for sign, ways in beside.items() if not re.search(r"[\w\"'`]", sign) and sign not in _BRACKETS]
    erratic_signs = sum(len(ways) == 4 for ways in signs)
    erratic_pairs = sum(len(ways) == 2 for ways in between.values())
    return erratic_pairs >= max(3, len(between) / 5) or erratic_signs >= max(2, len(signs) / 2)
