"""Which tags a lemma has forms for: those of its part of speech, and of its own gender and the like."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.distance import Postfix

from meta.core.sequences import gathered
from meta_inflection.entries import Entry
from meta_inflection.tags import Features, category, features, looks_like_tag

_NOUNS = ("N", "NOUN", "PROPN")
_USUALLY_INHERENT = re.compile(r"(MASC|FEM|NEUT)(\+.*)?|ANIM|INAN|N?HUM|BANTU\d+|(GENDER|ANIMACY|NOUNCLASS|N1|N2)=.*")
"""In nouns. N1 and N2 are the type and the gender in a MULTEXT-East tag."""
_SOMETIMES_INHERENT = re.compile(r"I?PFV|(IN)?TR|(ASPECT|SUBCAT|V1)=.*")
_LEAST_EVIDENCE = 5
"""Such a feature counts as inherent only if chance would have made it vary within this many lemmas."""
_TOLERANCE = 0.25
"""The share of those in which an inherent feature may vary all the same, through homonyms and slips."""


class _PartOfSpeech:
    def __init__(self, name: str, tags_of: Mapping[str, set[Features]], is_strict: bool) -> None:
        self.tags_of = tags_of
        self._inherent = _inherent_features(name in _NOUNS, list(tags_of.values()), 0 if is_strict else _TOLERANCE)

    def allowed(self, lemma: str, tags: Iterable[Features], wanted: set[str]) -> list[Features]:
        own = wanted & self._inherent
        usual = own | self._class_of(lemma, own) if self._inherent else own
        attested = self.tags_of.get(lemma, ())
        return [tag for tag in tags if tag in attested or self._inherent.intersection(tag) <= usual]

    def _class_of(self, lemma: str, required: set[str]) -> frozenset[str]:
        """The commonest inherent features of the lemma or, if it shows none, of the lemmas that end most like it."""
        votes: dict[int, Counter[frozenset[str]]] = defaultdict(Counter)
        shows_class = any(self._inherent.intersection(tag) > required for tag in self.tags_of.get(lemma, ()))
        for other, tags in [(lemma, self.tags_of[lemma])] if shows_class else self.tags_of.items():
            classes = (self._inherent.intersection(tag) for tag in sorted(tags))
            if fitting := [found for found in classes if found and found >= required]:
                votes[Postfix.similarity(f" {lemma}", f" {other}")].update(fitting)
        return votes[max(votes)].most_common(1)[0][0] if votes else frozenset()


class Paradigms:
    def __init__(self, entries: Sequence[Entry], is_strict: bool = False) -> None:
        """If `is_strict`, one lemma that varies in a feature shows that any may."""
        self._has_word_tags = _has_word_tags(entries)
        tags_of: dict[str, dict[str, set[Features]]] = defaultdict(lambda: defaultdict(set))
        for entry in entries:
            tags_of[self._category(entry.tag)][entry.lemma].add(features(entry.tag))
        self._parts = {name: _PartOfSpeech(name, found, is_strict) for name, found in tags_of.items()}

    def _category(self, tag: str) -> str:
        return "" if self._has_word_tags else category(tag)

    def tags(self, lemma: str, spelled: Mapping[Features, str], wanted: set[str]) -> list[str]:
        """Those of the tags that suit the lemma. The `wanted` features overrule what the table says of it."""
        own = {name for name, part in self._parts.items() if lemma in part.tags_of}
        by_category = gathered((self._category(tag), key) for key, tag in spelled.items())
        if "" in own or own.isdisjoint(by_category):
            own = set(by_category)
        allowed: set[Features] = set()
        for name in own.intersection(by_category):
            keys = by_category[name]
            allowed.update(self._parts[name].allowed(lemma, keys, wanted) or keys if name in self._parts else keys)
        return [tag for key, tag in spelled.items() if key in allowed]


def _has_word_tags(entries: Sequence[Entry]) -> bool:
    """`Plural` and `Ablative` are spelled like MULTEXT-East's tags, but parts of speech would not share lemmas."""
    if any(looks_like_tag(tag) and category(tag) for tag in {entry.tag for entry in entries}):
        return False
    categories = Counter(lemma for lemma, _ in {(entry.lemma, category(entry.tag)) for entry in entries})
    return sum(count > 1 for count in categories.values()) > _TOLERANCE * len(categories)


def _inherent_features(is_noun: bool, paradigms: Sequence[set[Features]], tolerance: float) -> frozenset[str]:
    """The features that belong to a lemma, not to one of its forms: they vary within lemmas far less than by chance."""
    counts: Counter[str] = Counter()
    varying: Counter[str] = Counter()
    for tags in paradigms:
        own = Counter(feature for tag in tags for feature in tag)
        counts.update(own)
        varying.update(feature for feature, count in own.items() if count < len(tags))
    sizes = Counter(map(len, paradigms))
    rows = sum(map(len, paradigms))

    def is_inherent(feature: str) -> bool:
        share = counts[feature] / rows
        by_chance = sum(lemmas * (1 - share**size - (1 - share) ** size) for size, lemmas in sizes.items())
        if is_noun and _USUALLY_INHERENT.fullmatch(feature):
            return varying[feature] <= 2 * tolerance * by_chance + 1e-9
        is_constant = by_chance >= _LEAST_EVIDENCE and varying[feature] <= tolerance * by_chance
        return is_constant and bool(_SOMETIMES_INHERENT.fullmatch(feature))

    return frozenset(filter(is_inherent, counts))
