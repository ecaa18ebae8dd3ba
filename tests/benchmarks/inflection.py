"""Accuracy and speed of the inflectors, beside a longest-suffix rule. The published figures are in anchors.tsv."""

import os
import resource
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from meta.cli.output import print_table
from meta_inflection import Inflector, class_scores, class_separability, cross_classify, read_entries
from meta_inflection.amc.experiment import Experiment
from meta_inflection.evaluation import folds_of
from tests.benchmarks.harness import best_time, main


def longest_suffix(train):
    """The commonest change of ending among the words of the same tag that share the longest ending."""
    changes = defaultdict(Counter)
    for source, target, tag in train:
        kept = len(os.path.commonprefix([source, target]))  # noqa: RUF071
        for start in range(kept + 1):
            changes[tag, source[start:]][len(source) - kept, target[kept:]] += 1

    def answer(word, tag):
        found = next((changes[tag, word[at:]] for at in range(len(word) + 1) if (tag, word[at:]) in changes), None)
        cut, added = found.most_common(1)[0][0] if found else (0, "")
        return word[: len(word) - cut] + added

    return answer


def compare(name, splits, strategies=("auto",), direction="inflect", tagged=True):
    """Exact matches in percent, pooled over the splits, as the shared tasks count them."""

    def rows(entries):
        return [(*(entry[:2] if direction == "inflect" else entry[1::-1]), entry.tag * tagged) for entry in entries]

    right, total = Counter(), 0
    for train, test in splits:
        queries, targets = [row[::2] for row in rows(test)], [row[1] for row in rows(test)]
        peer = longest_suffix(rows(train))
        answers = {"longest suffix": [peer(*query) for query in queries]}
        for strategy in strategies:
            found = Inflector.train(train, strategy, direction=direction).answers(queries, direction)
            answers[strategy] = [best.word for best, *_ in found]
        right.update({system: sum(map(str.__eq__, words, targets)) for system, words in answers.items()})
        total += len(test)
    scores = {system: 100 * count / total for system, count in right.items()}
    print(f"{name:24}", *(f"{system} {score:.2f} " for system, score in scores.items()), flush=True)
    return scores


def shared_task(folder, train, test):
    results = [
        compare(path.name, [(read_entries(path), read_entries(folder / path.name.replace(train, test)))])
        for path in sorted(folder.glob(f"*{train}"))
    ]
    print(f"{'mean':24}", *(f"{system} {mean(result[system] for result in results):.2f} " for system in results[0]))


def low(data):
    shared_task(data / "inflection/sigmorphon2017", "-train-low", "-uncovered-test")


def medium(data):
    shared_task(data / "inflection/sigmorphon2017", "-train-medium", "-uncovered-test")


def high(data):
    shared_task(data / "inflection/sigmorphon2017", "-train-high", "-uncovered-test")


def unseen_lemmas(data):
    shared_task(data / "inflection/sigmorphon2023", ".trn", ".tst")


def unseen_tags(data):
    shared_task(data / "inflection/sigmorphon2022", "_large.train", ".gold")


def hungarian(data):
    entries = read_entries(data / "inflection/hungarian-accusative.tsv")
    compare("accusative", folds_of(entries, 10), ["auto", "rules", "amc"])


def macedonian(data):
    entries = read_entries(data / "inflection/macedonian-nouns.tsv")
    compare("analysis", folds_of(entries, 10), ["auto", "rules"], "lemmatize")
    compare("synthesis", folds_of(entries, 10), ["auto", "rules"])


def epenthetic(data):
    for strategy in "auto", "maxent", "nearest":
        score = class_scores(cross_classify(data / "inflection/hungarian-epenthetic.tsv", strategy=strategy))[-1]
        print(f"{strategy:8} precision {score.precision:.2f}  recall {score.recall:.2f}  F {score.f:.2f}", flush=True)


def speed(data):
    folder = data / "inflection/sigmorphon2017"
    Inflector.train([("a", "b")]).inflect("c")
    for language in "spanish", "finnish":
        seconds, inflector = best_time(lambda name=language: Inflector.train(folder / f"{name}-train-high"), 1)
        known = [entry for name in ("dev", "uncovered-test") for entry in read_entries(folder / f"{language}-{name}")]
        # The same 2,000 rows would be answered once, so each copy gets a first letter of its own.
        rows = [(letter * bool(at) + entry.lemma, entry.tag) for at, letter in enumerate("-ptks") for entry in known]
        rate = len(rows) / best_time(lambda model=inflector, rows=rows: model.inflect_many(rows))[0]
        with tempfile.TemporaryDirectory() as scratch:
            saving = best_time(lambda model=inflector: model.save(Path(scratch, "model")), 1)[0]
            size = Path(scratch, "model").stat().st_size / 1e6
            loading = best_time(lambda: Inflector.load(Path(scratch, "model")), 1)[0]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"{language}: trained both ways in {seconds:.1f} s, {rate:,.0f} words/s, {size:.1f} MB,", end=" ")
        print(f"saved in {saving:.1f} s, loaded in {loading:.1f} s, peak {peak:.0f} MB", flush=True)


def separability(data):
    began = time.perf_counter()
    for encoding, result in class_separability(read_entries(data / "inflection/hungarian-accusative.tsv")).items():
        print(*encoding, f"{result.inseparable_pairs} of {result.pairs} ({result.ratio:.2%})")
    print(f"{time.perf_counter() - began:.1f} s")


def thesis(data):
    for title, table in Experiment(read_entries(data / "inflection/hungarian-accusative.tsv")).tables().items():
        print(title)
        print_table(*table)


if __name__ == "__main__":
    parts = low, medium, high, unseen_lemmas, unseen_tags, hungarian, macedonian, epenthetic
    main(__doc__, *parts, speed, separability, thesis)
