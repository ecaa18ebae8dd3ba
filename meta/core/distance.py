"""Distances between words (thesis, sections 4.2.1 and 5.3.1). rapidfuzz does what it can, one kernel the rest."""

import contextlib
import functools
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq, Levenshtein

from meta.core import bit_parallel
from meta.core.arguments import public
from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc
from meta.core.jobs import job_count, map_ordered
from meta.core.kernels import kernel
from meta.core.ranking import smallest
from meta.core.registry import Registry
from meta.core.startup import allowance
from meta.core.strategy import Strategy

MAX_CELLS = 100_000_000
"""The largest table of distances, between words or between the prefixes of two words, that is built."""
_BLOCK = 1 << 20
_CACHED_PAIRS = 4_096
_SECONDS_SAVED_ON_A_PAIR = 1e-7
_FIRST_COMBINING = 0x300

Numbers = NDArray[Any]
Text = Sequence[str]
"""A string, which is edited letter by letter, or a list of words, which is edited word by word."""


@public
class EditDistanceCalculator(Strategy):
    """A distance between words, which are compared in NFC. Only `distance` must be written."""

    @abstractmethod
    def distance(self, source: Text, target: Text) -> float:
        """The cost of turning one word into the other."""

    def distances(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None = None) -> Numbers:
        """The distance from each source to the target at the same place."""
        if len(sources) != len(targets):
            raise MetaError(f"there are {len(sources)} sources but {len(targets)} targets", "Give as many of each.")
        return self._paired(sources, targets, jobs)

    def all_pairs(
        self, sources: Sequence[Text], targets: Sequence[Text] | None = None, jobs: int | None = None
    ) -> Numbers:
        """A row for each source and a column for each target. The targets are by default the sources."""
        _check_size(len(sources), len(sources if targets is None else targets), "Use nearest_many, or fewer words.")
        return self._crossed(sources, sources if targets is None else targets, jobs)

    def nearest(self, word: str, words: Sequence[str], count: int = 1) -> list[tuple[str, float]]:
        """The nearest words with their distances. Ties keep the order of the list."""
        return self.nearest_many([word], words, count)[0]

    def nearest_many(
        self, queries: Sequence[str], words: Sequence[str], count: int = 1, jobs: int | None = None
    ) -> list[list[tuple[str, float]]]:
        if count < 1 or not len(words):
            raise MetaError("the search needs at least one word to choose from, and a count of at least 1")
        found, step = [], max(1, 8 * _BLOCK // len(words))
        for start in range(0, len(queries), step):
            for row in self._crossed(queries[start : start + step], words, jobs):
                found.append([(words[index], float(row[index])) for index in smallest(row, count).tolist()])
        return found

    def _paired(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        return np.array(list(map(self.distance, sources, targets)), dtype=float)

    def _crossed(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        rows = [[self.distance(source, target) for target in targets] for source in sources]
        return np.array(rows, dtype=float).reshape(len(sources), len(targets))


class Costs(NamedTuple):
    """What each edit costs, by the letters' places in a list."""

    insertion: NDArray[np.float64]
    deletion: NDArray[np.float64]
    substitution: NDArray[np.float64]


class LetterCostDistance(EditDistanceCalculator):
    """Levenshtein's algorithm with a cost for each letter. Only `costs` must be written."""

    @abstractmethod
    def costs(self, letters: Sequence[str]) -> Costs:
        """The costs of editing these letters, which are distinct."""

    def split(self, word: Text) -> Sequence[str]:
        return _normal(word)

    def distance(self, source: Text, target: Text) -> float:
        return float(self.matrix(source, target)[-1, -1])

    def matrix(self, source: Text, target: Text) -> NDArray[np.float64]:
        """The distance from each prefix of the source, down the rows, to each prefix of the target."""
        return self._table(self.split(source), self.split(target))[0]

    def alignment(self, source: Text, target: Text) -> list[tuple[str, str]]:
        """A cheapest list of (old letter, new letter), with "" for none.

        It is read from the left. Among equally cheap steps it keeps or replaces a letter rather than delete one, and
        deletes rather than insert.
        """
        old, new = self.split(source)[::-1], self.split(target)[::-1]
        table, costs, numbers = self._table(old, new)
        steps, i, j = [], len(old), len(new)
        while i or j:
            bound = table[i, j] + 1e-9
            if i and j and table[i - 1, j - 1] + costs.substitution[numbers[i - 1], numbers[len(old) + j - 1]] <= bound:
                i, j = i - 1, j - 1
                steps.append((old[i], new[j]))
            elif i and (not j or table[i - 1, j] + costs.deletion[numbers[i - 1]] <= bound):
                i -= 1
                steps.append((old[i], ""))
            else:
                j -= 1
                steps.append(("", new[j]))
        return steps

    def _table(self, old: Sequence[str], new: Sequence[str]) -> tuple[NDArray[np.float64], Costs, Numbers]:
        _check_size(len(old) + 1, len(new) + 1, "Compare shorter texts.")
        letters, numbers, _ = _numbered([old, new])
        costs = self._checked_costs(letters)
        table = np.empty((len(old) + 1, len(new) + 1))
        allowance.quickest(_fill, table.size)(numbers[: len(old)], numbers[len(old) :], *costs, table)
        return table, costs, numbers

    def _checked_costs(self, letters: Sequence[str]) -> Costs:
        _check_size(len(letters), len(letters), "Compare words with fewer different letters.")
        return self.costs(letters)

    def number_letters(self, words: Sequence[Text]) -> tuple[list[str], Numbers, Numbers]:
        """The distinct letters, the numbers of all the words' letters in a row, and where each word starts."""
        return _numbered(map(self.split, words))

    def _paired(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        return self._batch(sources, targets, len(sources), lambda cells: (cells, cells), jobs)

    def _crossed(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        flat = self._batch(
            sources, targets, len(sources) * len(targets), lambda cells: divmod(cells, len(targets)), jobs
        )
        return flat.reshape(len(sources), len(targets))

    def _batch(
        self,
        sources: Sequence[Text],
        targets: Sequence[Text],
        size: int,
        pairs: Callable[[Numbers], tuple[Numbers, Numbers]],
        jobs: int | None,
    ) -> Numbers:
        letters, numbers, starts = self.number_letters([*sources, *targets])
        costs = self._checked_costs(letters)
        result, longest = np.empty(size), np.diff(starts).max(initial=0)
        measure = allowance.quickest(_measure, size * (int(longest) + 1) ** 2)

        def block(start: int) -> None:
            rows, columns = pairs(np.arange(start, min(start + _BLOCK // 8, size)))
            measure(numbers, starts, rows, columns + len(sources), *costs, np.empty((2, longest + 1)), result[start:])

        list(map_ordered(block, range(0, size, _BLOCK // 8), jobs))
        return result


class LevenshteinDistance(LetterCostDistance):
    """The cheapest insertions, deletions and substitutions of letters."""

    insertion: float = Field(default=1, ge=0, le=1000)
    """The cost of inserting a letter."""
    deletion: float = Field(default=1, ge=0, le=1000)
    """The cost of deleting a letter."""
    substitution: float = Field(default=1, ge=0, le=1000)
    """The cost of replacing a letter by another."""

    def costs(self, letters: Sequence[str]) -> Costs:
        ones = np.ones(len(letters))
        return Costs(ones * self.insertion, ones * self.deletion, (1 - np.eye(len(letters))) * self.substitution)

    @functools.cached_property
    def _whole(self) -> tuple[int, int, int] | None:
        """The costs, if rapidfuzz can take them."""
        whole = int(self.insertion), int(self.deletion), int(self.substitution)
        return whole if whole == (self.insertion, self.deletion, self.substitution) else None

    def distance(self, source: Text, target: Text) -> float:
        if self._whole:
            return Levenshtein.distance(_normal(source), _normal(target), weights=self._whole)
        return float(self._paired([source], [target], 1)[0])

    def _paired(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        if not self._whole:
            return super()._paired(sources, targets, jobs)
        if self._whole == (1, 1, 1) and allowance.is_worth_loading(len(sources) * _SECONDS_SAVED_ON_A_PAIR):
            return _in_blocks(_unit_distances, sources, targets, jobs)
        return _in_blocks(
            functools.partial(_rapid_paired, Levenshtein.distance, weights=self._whole), sources, targets, jobs
        )

    def _crossed(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        if not self._whole:
            return super()._crossed(sources, targets, jobs)
        return _rapid_crossed(Levenshtein.distance, sources, targets, jobs, weights=self._whole)


class SubsequenceDistance(EditDistanceCalculator):
    """The number of letters outside the longest common subsequence."""

    def distance(self, source: Text, target: Text) -> float:
        return Indel.distance(_normal(source), _normal(target))

    def _paired(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        return _in_blocks(functools.partial(_rapid_paired, Indel.distance), sources, targets, jobs)

    def _crossed(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        return _rapid_crossed(Indel.distance, sources, targets, jobs)


class BigramDistance(EditDistanceCalculator):
    """One less the overlap of the words' pairs of letters."""

    def distance(self, source: Text, target: Text) -> float:
        return 1 - bigram_overlap(source, target)

    def _crossed(self, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None) -> Numbers:
        from scipy.sparse import csr_array

        columns: dict[tuple[Text, int], int] = {}
        rows = [[columns.setdefault(item, len(columns)) for item in _bigrams(word)] for word in [*sources, *targets]]
        sizes = np.array([0, *map(len, rows)])
        flat = np.array([column for row in rows for column in row], dtype=np.intp)
        has = csr_array((np.ones(len(flat)), flat, sizes.cumsum()), shape=(len(rows), len(columns)))
        shared = (has[: len(sources)] @ has[len(sources) :].T).toarray()
        return np.asarray(1 - 2 * shared / np.add.outer(sizes[1 : len(sources) + 1], sizes[len(sources) + 1 :]))


distances: Registry[EditDistanceCalculator] = Registry("distances", EditDistanceCalculator)


def longest_common_subsequence(first: Text, second: Text) -> str:
    """The words of lists are joined by spaces."""
    first = _normal(first)
    blocks = LCSseq.editops(first, _normal(second)).as_matching_blocks()
    kept = (unit for block in blocks for unit in first[block.a : block.a + block.size])
    return ("" if isinstance(first, str) else " ").join(kept)


def bigram_overlap(first: Text, second: Text) -> float:
    """Dice's coefficient of the pairs of neighbouring letters, from 0 to 1. A shorter word is its own only pair."""
    ours, theirs = _bigrams(first), _bigrams(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _bigrams(word: Text) -> set[tuple[Text, int]]:
    """Repeats are numbered, so that each counts."""
    word = _normal(word)
    counts = Counter(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
    return {(pair, repeat) for pair, count in counts.items() for repeat in range(count)}


def _numbered(words: Iterable[Sequence[str]]) -> tuple[list[str], Numbers, Numbers]:
    letters: list[str] = []
    starts = [0]
    for word in words:
        letters += word
        starts.append(len(letters))
    places = {letter: place for place, letter in enumerate(dict.fromkeys(letters))}
    return list(places), np.fromiter(map(places.__getitem__, letters), np.intp, len(letters)), np.array(starts)


def _check_size(rows: int, columns: int, remedy: str) -> None:
    if rows * columns > MAX_CELLS:
        raise MetaError(f"a table of {rows:,} by {columns:,} is past the limit of {MAX_CELLS:,} cells", remedy)


def _normal(text: Text) -> Text:
    """In NFC."""
    try:
        return nfc(text) if isinstance(text, str) else tuple(map(nfc, text))
    except (TypeError, AttributeError):
        raise MetaError(f"{excerpt(repr(text))} is no text", "Give a string, or a list of words.") from None


def _composed(words: Sequence[Text]) -> Sequence[Text]:
    """In NFC. Looking at all the words at once costs far less than comparing them; one at a time would not."""
    try:
        text = "".join(cast(Sequence[str], words))
    except TypeError:
        return list(map(_normal, words))
    plain = text.isascii() or np.array([text]).view(np.uint32).max() < _FIRST_COMBINING
    return words if plain or unicodedata.is_normalized("NFC", text) else list(map(_normal, words))


def _rapid_crossed(
    scorer: Any, sources: Sequence[Text], targets: Sequence[Text], jobs: int | None, **options: Any
) -> Numbers:
    ours = _composed(sources)
    theirs = ours if targets is sources else _composed(targets)
    return process.cdist(ours, theirs, scorer=scorer, scorer_kwargs=options, workers=job_count(jobs), dtype=np.int32)


def _rapid_paired(scorer: Any, sources: Sequence[Text], targets: Sequence[Text], **options: Any) -> Numbers:
    return process.cpdist(_composed(sources), _composed(targets), scorer=scorer, scorer_kwargs=options)


def _unit_distances(sources: Sequence[Any], targets: Sequence[Any]) -> Numbers:
    """rapidfuzz takes what the kernel cannot: lists of words, words not in NFC or with a 0, and long ones."""
    with contextlib.suppress(TypeError):
        sides = bit_parallel.code_points(sources), bit_parallel.code_points(targets)
        if all(len(side) - np.count_nonzero(side) == len(sources) and _is_composed(side) for side in sides):
            found = bit_parallel.paired_distances(*sides, len(sources))
            for at in np.flatnonzero(found == bit_parallel.TOO_LONG).tolist():
                found[at] = Levenshtein.distance(sources[at], targets[at])
            return found
    return _rapid_paired(Levenshtein.distance, sources, targets)


def _is_composed(codes: NDArray[np.uint32]) -> bool:
    if codes.max() < _FIRST_COMBINING:
        return True
    return unicodedata.is_normalized("NFC", codes.tobytes().decode("utf-32-le", "surrogatepass"))


def _in_blocks(
    measure: Callable[[Sequence[Text], Sequence[Text]], Numbers],
    sources: Sequence[Text],
    targets: Sequence[Text],
    jobs: int | None,
) -> Numbers:
    """Blocks fit the processor's cache, where the check of the words leaves them for the measure."""
    result = np.empty(len(sources), dtype=np.int32)

    def block(start: int) -> None:
        part = slice(start, start + _CACHED_PAIRS)
        result[part] = measure(sources[part], targets[part])

    list(map_ordered(block, range(0, len(sources), _CACHED_PAIRS), jobs if len(sources) > _CACHED_PAIRS else 1))
    return result


@kernel(_nrt=False)
def _fill(
    old: Numbers, new: Numbers, insertion: Numbers, deletion: Numbers, substitution: Numbers, table: Numbers
) -> float:
    """Wagner and Fischer's table. Its rows are used in rotation, so two are enough for the distance alone."""
    row = table[0]
    row[0] = 0
    for j in range(len(new)):
        row[j + 1] = row[j] + insertion[new[j]]
    for i in range(len(old)):
        above, row = row, table[(i + 1) % len(table)]
        replace, delete = substitution[old[i]], deletion[old[i]]
        row[0] = cost = above[0] + delete
        for j in range(len(new)):
            row[j + 1] = cost = min(above[j] + replace[new[j]], above[j + 1] + delete, cost + insertion[new[j]])
    return float(row[len(new)])


@kernel(_nrt=False)
def _measure(
    letters: Numbers,
    starts: Numbers,
    sources: Numbers,
    targets: Numbers,
    insertion: Numbers,
    deletion: Numbers,
    substitution: Numbers,
    table: Numbers,
    result: Numbers,
) -> None:
    for pair in range(len(sources)):
        old = letters[starts[sources[pair]] : starts[sources[pair] + 1]]
        new = letters[starts[targets[pair]] : starts[targets[pair] + 1]]
        result[pair] = _fill(old, new, insertion, deletion, substitution, table)
