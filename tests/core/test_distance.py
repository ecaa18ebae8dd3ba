import functools
import json
import random
import unicodedata

import numpy as np
import pytest

from meta import MetaError
from meta.core.distance import LevenshteinDistance, bigram_overlap, distances, longest_common_subsequence
from meta.core.startup import allowance


def words(count, seed=0):
    chance = random.Random(seed)
    return ["".join(chance.choices("abáo", k=chance.randrange(7))) for _ in range(count)]


def by_recursion(source, target, insertion, deletion, substitution):
    @functools.cache
    def cost(old, new):
        if not old or not new:
            return len(old) * deletion + len(new) * insertion
        replace = cost(old[1:], new[1:]) + substitution * (old[0] != new[0])
        return min(replace, cost(old[1:], new) + deletion, cost(old, new[1:]) + insertion)

    return cost(source, target)


def test_table_4_1():
    assert LevenshteinDistance().matrix("alma", "almát").tolist() == [
        [0, 1, 2, 3, 4, 5],
        [1, 0, 1, 2, 3, 4],
        [2, 1, 0, 1, 2, 3],
        [3, 2, 1, 0, 1, 2],
        [4, 3, 2, 1, 1, 2],
    ]


@pytest.mark.parametrize("costs", [(1, 1, 1), (2, 1, 3), (0.5, 1.25, 1.5), (0, 1, 0.5)])
def test_levenshtein_agrees_with_the_recursive_definition(costs):
    measure = LevenshteinDistance(insertion=costs[0], deletion=costs[1], substitution=costs[2])
    sources, targets = words(60), words(60, seed=1)
    expected = [by_recursion(*pair, *costs) for pair in zip(sources, targets, strict=True)]
    assert measure.distances(sources, targets).tolist() == expected
    for source, target, cost in zip(sources, targets, expected, strict=True):
        steps = measure.alignment(source, target)
        assert ("".join(old for old, _ in steps), "".join(new for _, new in steps)) == (source, target)
        assert sum(costs[0 if not old else 1 if not new else 2] for old, new in steps if old != new) == cost


@pytest.mark.parametrize("name", ["levenshtein", "subsequence", "bigram", "phonetic"])
def test_batches_agree_with_single_calls_in_any_normal_form(name):
    measure, ours = distances.get(name), words(25)
    theirs = [unicodedata.normalize("NFD", word) for word in ours[::-1]]
    expected = np.array([[measure.distance(source, target) for target in ours[::-1]] for source in ours])
    assert measure.all_pairs(ours, theirs) == pytest.approx(expected)
    assert measure.distances(ours, theirs) == pytest.approx(expected.diagonal())
    for row, found in zip(expected, measure.nearest_many(ours, theirs, count=3), strict=True):
        assert [cost for _, cost in found] == pytest.approx(sorted(row)[:3])
    assert measure.all_pairs([]).shape == (0, 0)


def test_subsequence_and_bigrams():
    assert longest_common_subsequence("bokor", "bokrot") in ("bokr", "boko")
    assert bigram_overlap("night", "nacht") == 0.25
    assert (bigram_overlap("a", "a"), bigram_overlap("a", "b"), bigram_overlap("aaa", "aa")) == (1, 0, 2 / 3)


def test_bad_use_is_named():
    with pytest.raises(MetaError, match="2 sources but 1 targets"):
        LevenshteinDistance().distances(["a", "b"], ["c"])
    with pytest.raises(MetaError, match="past the limit"):
        LevenshteinDistance().matrix("a" * 20_000, "b" * 20_000)


def test_commands(meta):
    facts = json.loads(meta("distance", "between", "alma", "almát", "--substitution", "0.5", "--json").stdout)
    assert (facts["distance"], facts["transformation"]) == (1.5, "*(a/á)(-/t)")
    assert meta("distance", "all", "-", input="ab\nb\n").stdout.split() == ["ab", "b", "ab", "0", "1", "b", "1", "0"]
    assert meta("distance", "apply", "*(a/á)(-/t)", "fa", "kő").exit_code == 1


@pytest.mark.parametrize("odd", ["a", "a\0b", "a\u0301", "\ud800😀", ["one", "two"]])
def test_many_listed_pairs_agree_with_one_at_a_time(monkeypatch, odd):
    monkeypatch.setattr(allowance, "seconds", 0)
    chance, measure = random.Random(1), LevenshteinDistance()
    lengths = [*range(10), 63, 64, 65, 130]
    sources, targets = (["".join(chance.choices("abáж", k=chance.choice(lengths))) for _ in range(5000)] for _ in "st")
    sources[-1], targets[-1] = odd, "á"
    assert measure.distances(sources, targets).tolist() == list(map(measure.distance, sources, targets))
