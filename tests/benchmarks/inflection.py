"""Accuracy and speed of the inflectors, beside a longest-suffix rule. The published figures are in anchors.tsv."""

import itertools
import os
import random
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
from tests.benchmarks.commands import table, write
from tests.benchmarks.harness import best_time, main

PACKAGE = "import meta_inflection as m; "
FORMS = PACKAGE + "i = m.Inflector.load('model', 'inflect'); "
LEMMAS = PACKAGE + "i = m.Inflector.load('model', 'lemmatize'); "

# A job is a command, what its usual input is, and its twin. Some use earlier output.
INFLECTOR_JOBS = [
    ("inflect train table.tsv -o model", "10,000 rows", PACKAGE + "m.Inflector.train('table.tsv').save('model')"),
    ("inflect apply model --tag 'V;COND;1;PL' -w tuitear", "1 word", FORMS + "i.inflect('tuitear', 'V;COND;1;PL')"),
    ("inflect lemmatize model -w tuiteamos", "1 word", LEMMAS + "i.lemmatize('tuiteamos')"),
    ("inflect paradigm model tuitear", "1 word", FORMS + "i.paradigm('tuitear')"),
    ("inflect apply model lemmas.tsv", "10,000 words",
     FORMS + "i.inflect_many(line.strip().split('\\t') for line in open('lemmas.tsv'))"),
    ("inflect lemmatize model forms.txt", "10,000 words", LEMMAS + "i.lemmatize_many(open('forms.txt'))"),
    ("inflect fill model slots.txt", "10,000 slots", FORMS + "i.fill(open('slots.txt').read())"),
    ("inflect evaluate model test.tsv", "10,000 rows", FORMS + "m.evaluate(i, 'test.tsv')"),
]  # fmt: skip
RULE_JOBS = [
    ("inflect rules table.tsv -o es.rules", "10,000 rows",
     PACKAGE + "m.Inflector.train('table.tsv', 'rules').save('es.rules')"),
    ("inflect apply es.rules --tag 'V;COND;1;PL' -w tuitear", "1 word",
     PACKAGE + "m.Inflector.load('es.rules', 'inflect').inflect('tuitear', 'V;COND;1;PL')"),
    ("inflect evaluate table.tsv --strategy rules --folds 3", "10,000 rows",
     PACKAGE + "m.cross_validate('table.tsv', 3, strategy='rules')"),
]  # fmt: skip
CLASS_JOBS = [
    ("inflect classes train classes.tsv -o model", "10,000 words",
     PACKAGE + "m.WordClassifier.train('classes.tsv').save('model')"),
    ("inflect classes apply model words.txt", "10,000 words",
     PACKAGE + "m.WordClassifier.load('model').classify_many(open('words.txt'))"),
    ("inflect classes evaluate classes.tsv --folds 3", "10,000 words",
     PACKAGE + "m.class_scores(m.cross_classify('classes.tsv', 3))"),
    ("inflect separability pairs.tsv", "10,000 pairs",
     PACKAGE + "[r.ratio for r in m.class_separability(m.read_entries('pairs.tsv')).values()]"),
    ("inflect experiment few.tsv", "1,000 pairs",
     PACKAGE + "from meta_inflection.amc.experiment import Experiment; Experiment(m.read_entries('few.tsv')).tables()"),
]  # fmt: skip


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
            megabytes = Path(scratch, "model").stat().st_size / 1e6
            loading = best_time(lambda: Inflector.load(Path(scratch, "model")), 1)[0]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"{language}: trained both ways in {seconds:.1f} s, {rate:,.0f} words/s, {megabytes:.1f} MB,", end=" ")
        print(f"saved in {saving:.1f} s, loaded in {loading:.1f} s, peak {peak:.0f} MB", flush=True)


def multiplied(rows, count, prefixes):
    """So many rows. Each copy of the table has another prefix before its stems."""
    copies = (
        (prefix + word, other.replace(word[:2], prefix + word[:2], 1), *rest)
        for prefix in prefixes
        for word, other, *rest in rows
    )
    return list(itertools.islice(copies, count))


def size(scaled):
    """30, 10,000 or 100,000."""
    return scaled(10_000) if scaled(1) else 30


def spanish_inputs(data, scaled):
    rows = [entry[:3] for entry in read_entries(data / "inflection/sigmorphon2017/spanish-train-high")]
    known = multiplied(rows, size(scaled), ["", "re", "de", "co", "su", "pre", "ante", "tras", "con", "sobre"])
    new = multiplied(rows, size(scaled), ["bi", "tri", "mal", "ben", "per", "pro", "so", "ex", "in", "ab"])
    write("table.tsv", map("\t".join, known))
    write("test.tsv", map("\t".join, new))
    write("lemmas.tsv", (f"{lemma}\t{tag}" for lemma, _, tag in new))
    write("forms.txt", (form for _, form, _ in new))
    write("slots.txt", (f"Dicen que {{{lemma}|{tag}}} hoy." for lemma, _, tag in new))


def hungarian_inputs(data, scaled):
    def shuffled(name):
        rows = [line.split("\t") for line in (data / "inflection" / name).read_text("utf-8").splitlines()]
        return random.Random(0).sample(rows, len(rows))

    pairs = multiplied(shuffled("hungarian-accusative.tsv"), max(size(scaled), 40), ["", "kis", "nagy"])
    write("pairs.tsv", map("\t".join, pairs[: size(scaled)]))
    write("few.tsv", map("\t".join, pairs[: max(size(scaled) // 10, 40)]))
    rows = shuffled("hungarian-epenthetic.tsv")
    rows = [*[row for row in rows if row[1] == "1"][:6], *rows]  # so that the smallest table has both classes
    write("classes.tsv", map("\t".join, multiplied(rows, size(scaled), ["", "kis", "nagy"])))
    write("words.txt", (word for word, _ in multiplied(rows, size(scaled), ["ál", "fő", "al"])))


def inflector_commands(data):
    data = data.absolute()
    table(INFLECTOR_JOBS, lambda _, scaled: spanish_inputs(data, scaled))


def other_commands(data):
    data = data.absolute()
    table(RULE_JOBS, lambda _, scaled: spanish_inputs(data, scaled))
    table(CLASS_JOBS, lambda _, scaled: hungarian_inputs(data, scaled))


def separability(data):
    began = time.perf_counter()
    for encoding, result in class_separability(read_entries(data / "inflection/hungarian-accusative.tsv")).items():
        print(*encoding, f"{result.inseparable_pairs} of {result.pairs} ({result.ratio:.2%})")
    print(f"{time.perf_counter() - began:.1f} s")


def thesis(data):
    for title, rows in Experiment(read_entries(data / "inflection/hungarian-accusative.tsv")).tables().items():
        print(title)
        print_table(*rows)


if __name__ == "__main__":
    parts = low, medium, high, unseen_lemmas, unseen_tags, hungarian, macedonian, epenthetic
    main(__doc__, *parts, speed, inflector_commands, other_commands, separability, thesis)
