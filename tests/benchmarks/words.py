"""Edit distances beside rapidfuzz and panphon, and linear separability beside one plain linear program."""

import functools
import unicodedata

import numpy as np
from nltk import BigramAssocMeasures, BigramCollocationFinder, wordpunct_tokenize
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linprog

from meta import Corpus, LevenshteinDistance
from meta.core.jobs import job_count
from meta.core.reports import plotting, save_figure
from meta.text import Collocations
from meta_inflection import read_entries
from meta_linsep import separable
from meta_phonetic import PhoneticLevenshteinDistance
from tests.benchmarks.harness import best_time, main
from tests.benchmarks.text import abstracts

nfc = functools.partial(unicodedata.normalize, "NFC")


def nouns(data):
    entries = read_entries(data / "inflection/hungarian-accusative.tsv")
    return [entries[row].lemma for row in np.random.default_rng(0).permutation(len(entries))]


def unit_costs(data):
    words, measure = nouns(data), LevenshteinDistance()
    for name, ours, theirs, sides in [
        ("all pairs of 3,000 words", measure.all_pairs, process.cdist, (words[:3000], words[3000:6000])),
        ("380,940 single pairs", measure.distances, process.cpdist, (words * 10, words[::-1] * 10)),
    ]:
        for jobs in sorted({1, job_count()}):
            own, result = best_time(lambda: ours(*sides, jobs=jobs), 9)  # noqa: B023
            peer, expected = best_time(lambda: theirs(*sides, scorer=Levenshtein.distance, workers=jobs), 9)  # noqa: B023
            assert (result == expected).all()
            print(f"{name}, {jobs} cores: {own * 1000:.1f} ms, rapidfuzz {peer * 1000:.1f} ms, ratio {own / peer:.2f}")
            # META compares words in NFC, so this is the same job.
            like = best_time(lambda: theirs(*sides, scorer=Levenshtein.distance, processor=nfc, workers=jobs), 9)[0]  # noqa: B023
            print(f"    rapidfuzz, normalising too: {like * 1000:.1f} ms, ratio {own / like:.2f}")


def collocations(data):
    """From texts in memory to the twenty best pairs."""
    texts = [text for text, _ in abstracts(data)]

    def peer():
        finder = BigramCollocationFinder.from_documents(wordpunct_tokenize(text.lower()) for text in texts)
        finder.apply_freq_filter(2)
        finder.apply_word_filter(lambda word: not word.isalnum())
        return finder.nbest(BigramAssocMeasures.likelihood_ratio, 20)

    own, theirs = best_time(lambda: Collocations().analyze(Corpus(texts), jobs=1))[0], best_time(peer)[0]
    print(f"{own:.2f} s, NLTK {theirs:.2f} s")


def phonetic(data):
    from panphon.distance import Distance

    words, measure, peer = nouns(data), PhoneticLevenshteinDistance(keep_unknown=True), Distance()
    # panphon drops what is not IPA, so it has at most as many letters to compare.
    theirs = best_time(lambda: list(map(peer.feature_edit_distance, words[:300], words[300:600])), 2)[0] / 300
    print(f"panphon: {theirs * 1e6:.0f} µs a pair")
    for name, work, pairs in [
        ("single pairs", lambda: measure.distances(words[:19_000], words[19_000:38_000], jobs=1), 19_000),
        ("all pairs", lambda: measure.all_pairs(words[:1000], jobs=1), 1000**2),
    ]:
        ours = best_time(work)[0] / pairs
        print(f"{name}, one core: {ours * 1e6:.2f} µs a pair, {theirs / ours:.0f} times faster")


def point_sets(kind, size, dimensions):
    """Random sets overlap. The others are the halves of a normal cloud, cut aslant and moved a gap apart."""
    chance = np.random.default_rng(0)
    a, b = chance.normal(size=(2, size, dimensions))
    if kind == "random":
        return a, b
    normal = chance.normal(size=dimensions)
    normal /= np.linalg.norm(normal)
    return [
        side * (points * np.sign(points @ normal)[:, None] + kind / 2 * normal) for side, points in ((1, a), (-1, b))
    ]


def separability(data):
    for gap in 1, 0.1, 0.001, "random":
        a, b = point_sets(gap, 20_000, 22)
        rows = np.vstack([np.column_stack([a, np.ones(len(a))]), -np.column_stack([b, np.ones(len(b))])])
        program = {"c": np.zeros(23), "A_ub": -rows, "b_ub": -np.ones(len(rows)), "bounds": (None, None)}
        peer, plain = best_time(lambda: linprog(**program), 1)  # noqa: B023
        own, result = best_time(lambda: separable(a, b))  # noqa: B023
        assert bool(result) == (plain.status == 0)
        print(f"gap {gap}: {own * 1000:.1f} ms, linprog {peer:.2f} s, {peer / own:.0f} times faster", flush=True)


def growth(data):
    """Figures 3.2 to 3.6 of the thesis, written to separability-time.svg."""
    sizes, widths = [5, 30, 200, 1000, 20_000, 200_000], [1, 5, 10, 15, 20, 25]
    with plotting(14, 8) as figure:
        for row, (name, kind) in enumerate({"random": "random", "separable": 0.1}.items()):
            sets = ([point_sets(kind, size, width) for width in widths] for size in sizes)
            times = np.array(
                [[best_time(lambda pair=pair: separable(*pair), 2)[0] * 1000 for pair in line] for line in sets]
            )
            surface = figure.add_subplot(2, 3, 3 * row + 1, projection="3d", xlabel="dimensions", ylabel="log10 points")
            surface.plot_surface(*np.meshgrid(widths, np.log10(sizes)), times, cmap="viridis")
            surface.set(title=f"{name} sets", zlabel="ms")
            by_width = figure.add_subplot(2, 3, 3 * row + 2, xlabel="dimensions", ylabel="ms", yscale="log")
            by_width.plot(widths, times.T, "o-", label=[f"{size} points" for size in sizes])
            by_size = figure.add_subplot(2, 3, 3 * row + 3, xlabel="points in a set", xscale="log", yscale="log")
            by_size.plot(sizes, times, "o-", label=[f"{width} dimensions" for width in widths])
            by_width.legend()
            by_size.legend()
            print(
                name,
                "in 25 dimensions:",
                *(f"{size}: {ms:.1f} ms;" for size, ms in zip(sizes, times[:, -1], strict=True)),
            )
        save_figure(figure, "separability-time.svg")


if __name__ == "__main__":
    main(__doc__, unit_costs, collocations, phonetic, separability, growth)
