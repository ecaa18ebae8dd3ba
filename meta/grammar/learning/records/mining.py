"""Groups messages into templates.

Messages of one shape are one group. Groups are then merged where their shapes agree but for one piece, several rare
pieces, a quoted string, a run of values, or a tail, and what differs looks like a value rather than like wording.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from meta.core.sequences import gathered
from meta.grammar.learning.records.field_types import UNITS
from meta.grammar.learning.records.shapes import MARKS, PIECE, PIECES, VALUE, WORDS, shape_of
from meta.grammar.learning.records.wording import STRING, KnownValues, Neighbourhood, settings_in, values_among

Groups: TypeAlias = dict[str, Counter[str]]
"""For each shape, how often each of its messages occurs."""
Merges: TypeAlias = Iterator[tuple[str, list[str]]]
"""A new shape, with those that it replaces."""

_LONGEST_COMPARED = 3000
_MAX_ROUNDS, _MESSAGES_RECALLED = 8, 200
_FEWEST_WITH_RARE_PIECES, _FEWEST_STRINGS, _FEWEST_TAILS = 5, 4, 10
_HOLE = re.compile(rf"""{PIECE.pattern} | (?<==)(?=[\s,;&]|\Z) | (?<=\()(?=\)) | (?<=\[)(?=\])""", re.VERBOSE)
"""A piece, or a place where one is missing."""
_LITERAL = re.compile(r"[^\W\d_]{2,}")
_FILLER = re.compile(rf"\W*[{MARKS}]\W*|\W*(?:{UNITS})\W*|-")
_RUN_OF_VALUES = re.compile(rf"{VALUE}(?:[^\w\s\"]*{VALUE})+")


def mine(messages: Mapping[str, int], known: Mapping[str, int]) -> Groups:
    """Each of the `known` shapes takes part as a message of its own group, with that count."""
    groups: Groups = defaultdict(Counter, {shape: Counter({shape: count}) for shape, count in known.items()})
    for message, count in messages.items():
        groups[shape_of(message)][message] = count
    _merge(groups, _numbered_names)
    _merge(groups, _settings)
    _merge(groups, _rare_pieces)
    for _ in range(_MAX_ROUNDS):
        if not _merge(groups, _one_piece) | _merge(groups, _strings):
            break
    for step in _values_from_elsewhere, _values_from_elsewhere, _settings, _runs_of_values, _tails:
        _merge(groups, step)
    return dict(groups)


def literals(shape: str) -> int:
    """How many words it fixes."""
    return len(_LITERAL.findall(shape))


def _merge(groups: Groups, step: Callable[[Groups], Merges]) -> bool:
    """Merges are made as they come. Returns whether there was any."""
    changed = False
    for general, shapes in step(groups):
        for shape in shapes:
            if shape != general and shape in groups and shape.count(WORDS) <= general.count(WORDS):
                groups[general].update(groups.pop(shape))
                changed = True
    return changed


def _alike(shapes: Iterable[str], keys: Callable[[str], Iterable[object]], fewest: int = 2) -> list[list[str]]:
    """The sets of shapes that share a key, largest first."""
    sets = gathered((key, shape) for shape in shapes if len(shape) <= _LONGEST_COMPARED for key in keys(shape))
    return sorted((alike for alike in sets.values() if len(alike) >= fewest), key=len, reverse=True)


def _columns(shapes: Iterable[str]) -> list[tuple[str, ...]]:
    """Of shapes that have the same signs: those signs and the pieces, in turn."""
    return list(zip(*map(PIECES.split, shapes), strict=True))


def _common(columns: list[tuple[str, ...]]) -> str:
    return "".join(column[0] if len(set(column)) == 1 else VALUE for column in columns)


def _numbered_names(groups: Groups) -> Merges:
    """`eth0` is a value once `eth1` has been seen in its place."""

    def unnumbered(shape: str) -> list[tuple[str, ...]]:
        return [tuple(re.sub("[0-9]+", "0", part) for part in PIECES.split(shape))] if re.search("[0-9]", shape) else []

    for shapes in _alike(groups, unnumbered):
        yield _common(_columns(shapes)), shapes


def _settings(groups: Groups) -> Merges:
    """Messages are of one kind if they differ only in what follows keys, in technical strings, and in gaps: `-`."""
    parts = {shape: _around_settings(shape) for shape in groups}
    for shapes in _alike(groups, lambda shape: [tuple(parts[shape][::2])]):
        general = _common(list(zip(*(parts[shape] for shape in shapes), strict=True)))
        if literals(general):
            yield general, shapes


def _around_settings(shape: str) -> list[str]:
    """The text between such places and in them, in turn."""
    parts, at = [], 0
    for start, end in settings_in(shape):
        parts += [shape[at:start], shape[start:end]]
        at = end
    return [*parts, shape[at:]]


def _rare_pieces(groups: Groups) -> Merges:
    """Several fields of words in one message: they are rarer than the words around them."""
    parts = {shape: PIECES.split(shape) for shape in groups}
    uses = Counter(piece for own in parts.values() for piece in set(own[1::2]))

    def frames(shape: str) -> Iterator[tuple[str, ...]]:
        pieces = parts[shape][1::2]
        for least in sorted({uses[piece] for piece in pieces if uses[piece] >= _FEWEST_WITH_RARE_PIECES})[:6]:
            kept = [piece if uses[piece] >= least else VALUE for piece in pieces]
            if sum(map(str.__ne__, kept, pieces)) >= 2:
                yield (*parts[shape][::2], *kept)

    for alike in _alike(groups, frames, _FEWEST_WITH_RARE_PIECES):
        shapes = [shape for shape in alike if shape in groups]
        if len(shapes) < _FEWEST_WITH_RARE_PIECES:
            continue
        columns = _columns(shapes)
        varying = [at for at, column in enumerate(columns) if len(set(column)) > 1]
        general = _common(columns)
        lines = [groups[shape].total() for shape in shapes]

        def is_field(at: int, columns: list[tuple[str, ...]] = columns, lines: list[int] = lines) -> bool:
            pieces = Counter[str]()
            for piece, count in zip(columns[at], lines, strict=True):
                pieces[piece] += count
            place = Neighbourhood(_common(columns[:at]), _common(columns[at + 1 :]))
            return len(values_among(pieces, place)) >= 0.8 * len(pieces)

        if literals(general) >= max(2, len(varying) - 1) and all(map(is_field, varying)):
            yield general, shapes


def _rivals(
    groups: Groups, holes: Callable[[str], Iterable[tuple[int, int]]]
) -> Iterator[tuple[Neighbourhood, dict[str, str]]]:
    """Each place in which shapes that are otherwise equal differ, with the shape for each text that stands there."""
    sets = defaultdict(list)
    for shape in groups:
        if len(shape) <= _LONGEST_COMPARED:
            for start, end in holes(shape):
                sets[hash((shape[:start], shape[end:]))].append((shape, start, end))
    for alike in sorted((alike for alike in sets.values() if len(alike) > 1), key=len, reverse=True):
        first, start, end = alike[0]
        place = Neighbourhood(first[:start], first[end:])
        fillers = {shape[start:end]: shape for shape, start, end in alike if shape in groups}
        fillers = {text: shape for text, shape in fillers.items() if shape == place.filled(text)}
        if len(fillers) > 1:
            yield place, fillers


def _one_piece(groups: Groups) -> Merges:
    for place, fillers in _rivals(groups, lambda shape: (hole.span() for hole in _HOLE.finditer(shape))):
        pieces = Counter({piece: groups[shape].total() for piece, shape in fillers.items()})
        values = values_among(pieces, place) if literals(place.filled("")) else []
        if values:
            yield place.filled(VALUE), [fillers[value] for value in values]


def _strings(groups: Groups) -> Merges:
    """Prose in quotes is a value if it seldom recurs."""
    for place, fillers in _rivals(groups, lambda shape: (string.span(1) for string in STRING.finditer(shape))):
        lines = sum(groups[shape].total() for shape in fillers.values())
        if literals(place.filled("")) and len(fillers) >= _FEWEST_STRINGS and lines < 2 * len(fillers):
            yield place.filled(VALUE), list(fillers.values())


def _values_from_elsewhere(groups: Groups) -> Merges:
    """A rare message cannot show its fields, but others have shown which words are values, and after which keys."""
    known = KnownValues()
    for shape, messages in groups.items():
        fixed = set(PIECE.findall(shape))
        for own in set(map(shape_of, itertools.islice(messages, _MESSAGES_RECALLED))) - {shape}:
            for piece in PIECE.finditer(own):
                if piece[0] not in fixed:
                    known.add(piece)
    for shape in list(groups):
        yield PIECE.sub(lambda piece: VALUE if piece in known else piece[0], shape), [shape]


def _runs_of_values(groups: Groups) -> Merges:
    """Lists of any length, and amounts in several units."""

    def wording(shape: str) -> list[tuple[str, ...]]:
        words = tuple(_RUN_OF_VALUES.sub(VALUE, word) for word in shape.split("\n") if not _FILLER.fullmatch(word))
        return [words] if literals("\n".join(words)) else []

    for shapes in _alike(groups, wording):
        columns = list(zip(*map(_gaps_and_words, shapes), strict=True))
        general: list[str] = []
        for at, column in enumerate(columns):
            if len(set(column)) == 1:
                general += column[0]
            elif at % 2:
                general.append(_RUN_OF_VALUES.sub(VALUE, column[0][0]))
            elif all(column) or (general[-1:] and general[-1].endswith(VALUE)):
                general += _any_of(column)
            else:
                break
        else:
            yield "\n".join(general), shapes


def _gaps_and_words(shape: str) -> list[tuple[str, ...]]:
    parts: list[tuple[str, ...]] = [()]
    for word in shape.split("\n"):
        if _FILLER.fullmatch(word):
            parts[-1] += (word,)
        else:
            parts += [(word,), ()]
    return parts


def _any_of(gaps: tuple[tuple[str, ...], ...]) -> list[str]:
    if {len(gap) for gap in gaps} == {len(gaps[0])} and not any(WORDS in gap for gap in gaps):
        return [words[0] if len(set(words)) == 1 else VALUE for words in zip(*gaps, strict=True)]
    shared = [words[0] for words in itertools.takewhile(lambda words: len(set(words)) == 1, zip(*gaps, strict=False))]
    units = [at for at, word in enumerate(shared, 1) if word.isalpha()]
    return [*shared[: max(units, default=0)], WORDS]  # an amount stays apart from what follows its unit


def _tails(groups: Groups) -> Merges:
    """Free text: after the same beginning come many different words, hardly ever twice."""

    def tails(shape: str) -> Iterator[tuple[int, int]]:
        for gap in itertools.islice(re.finditer("\n", shape), 12):
            yield gap.end(), len(shape)

    candidates = [(place, fillers) for place, fillers in _rivals(groups, tails) if len(fillers) >= _FEWEST_TAILS]
    for place, fillers in sorted(candidates, key=lambda candidate: -len(candidate[0].before)):
        fillers = {text: shape for text, shape in fillers.items() if shape in groups}
        once = [text for text, shape in fillers.items() if groups[shape].total() == 1]
        beginnings = {text.partition("\n")[0] for text in once}
        anchored = literals(place.before) >= 2 or "=" in place.before
        if anchored and len(beginnings) >= _FEWEST_TAILS and len(once) >= 0.7 * len(fillers):
            yield place.filled(WORDS), list(fillers.values())
