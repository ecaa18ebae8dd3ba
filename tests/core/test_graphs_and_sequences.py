import itertools
import random

from meta.core.graphs import reachable
from meta.core.sequences import batches, gathered, grouped, numberings, representatives, thinned


def test_reach_agrees_with_a_fixpoint_and_comes_nearest_first():
    rng = random.Random(0)
    for _ in range(200):
        graph = {node: rng.choices(range(8), k=rng.randrange(3)) for node in range(8)}
        roots = rng.choices(range(8), k=rng.randrange(3))
        distances = dict.fromkeys(roots, 0)
        for distance in range(1, 8):
            distances = {other: distance for node in distances for other in graph[node]} | distances
        found = reachable(roots, graph.__getitem__)
        assert sorted(found) == sorted(distances)
        assert found == sorted(found, key=distances.__getitem__)


def test_groups_keep_their_order():
    words = ["to", "a", "be", "I", "am"]
    assert list(grouped(words, len).items()) == [(2, ["to", "be", "am"]), (1, ["a", "I"])]
    assert gathered((len(word), word[0]) for word in words) == {2: ["t", "b", "a"], 1: ["a", "I"]}
    assert representatives(words, len) == ["to", "a"]


def test_batches_lose_nothing_and_thinning_keeps_its_bound():
    for length, size in itertools.product(range(30), range(1, 9)):
        items = list(range(length))
        assert list(itertools.chain(*batches(items, size))) == items
        assert all(len(batch) == size for batch in batches(items, size)[:-1])
        assert min(length, size / 2) <= len(thinned(items, size)) <= size


def test_numberings_begin_with_the_bare_name():
    assert list(itertools.islice(numberings("id"), 3)) == ["id", "id_2", "id_3"]
