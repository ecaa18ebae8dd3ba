"""What a treebank's words tell of a form: its possible lemmas, and the evidence for each.

Stored models name these features, so a feature's meaning must never change.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from meta_inflection.analysis.readings import TagGuesser
from meta_inflection.changes import Change
from meta_inflection.entries import MAX_WORD_LENGTH, Entry
from meta_inflection.strategy import Guess

FIRST_WEIGHTS = {"guess": 1.0, "share": 1.0, "kind": 1.0, "seen": 3.0}
"""What holds before any training."""
_SETTLED = 4
"""A form that occurs so often is given no lemma beyond those that it had."""
_PARTS_OF_SPEECH, _LEAST_SHARE = 3, 0.04
_UNLISTED = 0.002
_MAX_ENDING = 9
_COMMON_CHANGE = 0.08


class LemmaCandidate(NamedTuple):
    lemma: str
    part_of_speech: str
    tag: str
    remembered: bool
    change: str
    features: list[tuple[str, float]]


class _Votes(NamedTuple):
    """For the lemmas of one form."""

    seen: Counter[str]
    guessed: Mapping[str, float]
    analogies: Mapping[str, float]


def part_of_speech(tag: str) -> str:
    return tag.partition("|")[0]


def _bucket(count: float) -> int:
    return min(int(count).bit_length(), 4)


def _letters(word: str) -> str:
    """Treebanks mark the joints of some lemmas, as in be+jelent and talo#kauppa."""
    return "".join(filter(str.isalnum, word.lower())) or word


class TreebankLexicon:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._tags = TagGuesser(entries)
        self._lemmas_of: dict[str, Counter[str]] = defaultdict(Counter)
        self._kinds_of: dict[str, Counter[str]] = defaultdict(Counter)
        self._forms_of: dict[str, set[str]] = defaultdict(set)
        self._kinds_by_ending: dict[str, Counter[str]] = defaultdict(Counter)
        for lemma, form, tag, count in entries:
            self._lemmas_of[form][lemma] += math.ceil(count)
            self._kinds_of[_letters(lemma)][part_of_speech(tag)] += 1
            self._forms_of[lemma].add(form.lower())
            self._kinds_by_ending[f" {form.lower()}"][part_of_speech(tag)] += math.ceil(count)
            self._kinds_by_ending[form[-3:].lower()][part_of_speech(tag)] += 1
        self._changes: dict[str, Counter[Change]] = defaultdict(Counter)
        for lemma, forms in self._forms_of.items():
            for form in sorted(forms):
                change = Change.between(form, lemma.lower())
                for length in range(len(change.suffix), min(len(change.suffix) + 3, len(form)) + 1):
                    self._changes[form[len(form) - length :]][change] += 1
        self._sorted_forms = sorted({form.lower() for form in self._lemmas_of})

    def is_settled(self, word: str) -> bool:
        is_no_word = len(word) > MAX_WORD_LENGTH or min(word) < " " or not any(map(str.isalnum, word))
        return is_no_word or sum(self._lemmas_of.get(word, {}).values()) >= _SETTLED

    def kind(self, word: str) -> str:
        """The part of speech that the word, or one with its ending, usually has."""
        kinds = self._kinds_by_ending.get(f" {word.lower()}") or self._kinds_by_ending.get(word[-3:].lower())
        return max(kinds, key=kinds.__getitem__) if kinds else "?"

    def capital_use(self, word: str) -> str:
        return f"{word.lower() in self._lemmas_of} {word in self._lemmas_of}"

    def candidates(self, word: str, guesses: Sequence[Guess]) -> list[LemmaCandidate]:
        lower = word.lower()
        seen = sum((self._lemmas_of.get(form, Counter()) for form in dict.fromkeys([word, lower])), Counter())
        guessed: dict[str, float] = defaultdict(float)
        for lemma, probability in guesses:
            guessed[lemma.lower()] += probability
        lemmas = [*seen, *(lemma for lemma, _ in guesses if lemma)] or [word]
        analogies = {} if self.is_settled(word) else self._by_analogy(lower)
        if not self.is_settled(word):
            likely = (lemma for lemma, share in analogies.items() if share > _COMMON_CHANGE)
            lemmas += [word, *likely, *(lemma for lemma in analogies if len(lemma) > 2 and lemma in self._forms_of)]
        if word != lower:
            lemmas += [spelling for lemma in lemmas for spelling in (lemma.lower(), _capitals_of(word, lemma))]
        return [
            candidate
            for lemma in dict.fromkeys(lemmas)
            for candidate in self._readings(word, lemma, _Votes(seen, guessed, analogies))
        ]

    def _by_analogy(self, word: str) -> dict[str, float]:
        """What the changes of the forms that end alike make of the word, with Witten-Bell smoothing."""
        shares: dict[str, float] = defaultdict(float)
        left = 1.0
        for length in range(min(len(word), _MAX_ENDING), 0, -1):
            if changes := self._changes.get(word[-length:]):
                total = changes.total() + len(changes)
                for change, count in changes.items():
                    if lemma := change.applied(word):
                        shares[lemma] += left * count / total
                left *= len(changes) / total
        return shares

    def _readings(self, word: str, lemma: str, votes: _Votes) -> Iterator[LemmaCandidate]:
        """One for each likely part of speech."""
        form, plain = word.lower(), _letters(lemma)
        edit = Change.between(form, plain if form.isalnum() else lemma.lower())
        change = f"{edit.prefix}*{edit.suffix}>{edit.new_prefix}*{edit.new_suffix}"
        shared = self._evidence(word, lemma, edit, change, votes)
        attested = self._tags.attested(word, lemma)
        kinds: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for tag, share in attested:
            kinds[part_of_speech(tag)].append((tag, share))
        if not (attested and self.is_settled(word)):
            for tag, share in self._tags.guessed(word, lemma):
                kinds[part_of_speech(tag)].append((tag, share * (0.3 if attested else 1)))
        shares = Counter({kind: sum(share for _, share in tags) for kind, tags in kinds.items()})
        likely = shares.most_common(_PARTS_OF_SPEECH) or [("", 1)]
        own = self._kinds_of.get(plain, Counter())
        for kind, share in (item for item in likely if item[1] >= min(_LEAST_SHARE, likely[0][1])):
            tag = kinds[kind][0][0] if kind in kinds else ""
            is_attested = any(tag == other for other, _ in attested)
            facts = ["", change, f"known {bool(own)} {_bucket(own[kind])} {not edit.suffix}", f"row {is_attested}"]
            facts += [f"lemma -{plain[-length:]}" for length in (1, 2, 3)]
            facts += [f"form -{form[-length:]}" for length in (2, 3, 4)]
            facts += [
                f"head {self._head(plain)[1]}",
                f"capital {lemma[0].isupper()}",
                f"marked {plain != lemma.lower()}",
            ]
            features = [*shared, ("kind", math.log(share)), *((f"{kind}: {fact}", 1.0) for fact in facts)]
            features.append((f"same kind {bool(own)} {_bucket(own[kind])} {bool(votes.seen)}", 1.0))
            yield LemmaCandidate(lemma, kind, tag, is_attested, change, features)

    def _evidence(self, word: str, lemma: str, edit: Change, change: str, votes: _Votes) -> list[tuple[str, float]]:
        """The features of a lemma, whatever its part of speech."""
        form, plain = word.lower(), _letters(lemma)
        seen, guessed, analogy = votes.seen, votes.guessed.get(lemma.lower(), 0), votes.analogies.get(lemma.lower(), 0)
        count = sum(count for other, count in seen.items() if other.lower() == lemma.lower())
        forms = len(self._forms_of.get(lemma, ()))
        known, size, is_same = plain in self._kinds_of, min(len(plain), 6), form == lemma.lower()
        facts = [f"counts {_bucket(count)} {_bucket(seen.total() - count)}", f"forms {_bucket(forms)} {bool(seen)}"]
        facts += [f"known {known} {size} {is_same} {bool(seen)}", f"known {known} {change}", f"change {change}"]
        facts += [f"{change} -{form[-len(edit.suffix) - length :]}" for length in (1, 2, 3, 4)]
        facts.append(f"left {plain[-4:] if is_same else edit.suffix} {is_same}")
        facts += [f"lemma -{plain[-length:]} {known}" for length in (1, 2, 3, 4)]
        facts += [f"head {self._head(plain)[0]} {known} {is_same}", f"rank {round(4 * guessed)} {known} {bool(seen)}"]
        facts += [f"only form {plain in self._lemmas_of} {known} {is_same}", f"kin {self._kin(form, plain)} {known}"]
        facts += [f"cut {min(len(edit.suffix), 5)} {word[0].isupper()} {known}", f"marks {_marks(form, lemma)}"]
        if word != form:
            capital = lemma[0].isupper()
            facts += [f"capital {capital} {_bucket(forms)} {known}", f"capital {capital} {bool(seen[lemma])}"]
        features = [(fact, 1.0) for fact in facts]
        features.append(("guess", math.log(guessed + _UNLISTED)))
        features.append((f"analogy {bool(seen)} {is_same}", math.log(analogy + 10 * _UNLISTED)))
        features.append((f"joint {bool(seen)} {known}", math.sqrt(analogy * guessed)))
        if seen:
            features += [("seen", float(bool(count))), ("share", math.log((count + 0.2) / seen.total()))]
            features.append(("guess of a known form", math.log(guessed + _UNLISTED)))
        return features

    def _head(self, lemma: str) -> tuple[int, str]:
        """The length and the part of speech of the longest other lemma that this one ends in."""
        for start in range(2, len(lemma) - 2):
            if kinds := self._kinds_of.get(lemma[start:]):
                return min(len(lemma) - start, 6), max(kinds, key=kinds.__getitem__)
        return 0, ""

    def _kin(self, form: str, lemma: str) -> int:
        """By how many letters the likest other form goes along with this one beyond the lemma's stem."""
        at = bisect_left(self._sorted_forms, form)
        others = [other for other in self._sorted_forms[max(at - 1, 0) : at + 2] if other != form]
        shared = max((Prefix.similarity(form, other) for other in others), default=0)
        return max(-3, min(shared - Prefix.similarity(form, lemma), 3)) if shared > 3 else -9


def _capitals_of(word: str, lemma: str) -> str:
    kept = Prefix.similarity(word.lower(), lemma.lower())
    return word[:kept] + lemma[kept:]


def _marks(form: str, lemma: str) -> str:
    """The lemma's beginning, up to a mark that the form lacks, and the form's ending."""
    at = next((at for at, letter in enumerate(lemma) if not letter.isalnum() and letter not in form), -1)
    return f"{lemma[: at + 1].lower()} {form[-2:]}" if at >= 0 else ""
