"""Grammars from typed sentences: python -m tests.benchmarks.sentences --data DATA

A set's score is the lower of two shares: new sentences accepted, and near misses rejected.
"""

import itertools
import statistics
import time

from meta import Grammar, LearningError, Sample
from meta.grammar.analysis.generation import random_sentences
from meta.grammar.analysis.listing import all_sentences
from meta.grammar.analysis.scoring import evaluate
from tests.benchmarks.harness import main
from tests.benchmarks.sentence_sets import FOLDER, SIZES, Language, draw_set


def precision(grammar, language):
    """The share of generated sentences that the true grammar accepts."""
    spelling = {word.lower(): word for word in language.words}
    drawn = itertools.islice(random_sentences(grammar, 0), 200)
    return statistics.mean(
        language.accepts(tuple("#" if word[0].isdigit() else spelling.get(word.lower(), word) for word in sentence))
        for sentence in drawn
    )


def learned(sample, **options):
    try:
        return Grammar.learn(sample, **options)
    except LearningError as error:
        return error.grammar


def report(sets, negatives=False):
    rows = []
    for name, lines, language in sets:
        began = time.process_time()
        grammar = learned(Sample(lines["train"], lines["negative"] * negatives), time_limit=600)
        seconds = time.process_time() - began
        good, bad = (statistics.mean(grammar.accepts_many(lines[part])) for part in ("valid", "invalid"))
        held = grammar.origin.account["held out"]
        rows.append((min(good, 1 - bad), seconds, precision(grammar, language) if language else float("nan")))
        print(
            f"{name:12} accepted {good:.2f}, rejected {1 - bad:.2f}, precision {rows[-1][2]:.2f}, "
            f"cross-validation {held['accepted'] / held['positives']:.2f}, CPU {seconds:.1f} s",
            flush=True,
        )
    scores, times, precisions = zip(*rows, strict=True)
    print(f"mean score {statistics.mean(scores):.3f}, precision {statistics.mean(precisions):.2f}", end="; ")
    print(f"median CPU {statistics.median(times):.1f} s")


def stored(data):
    for train in sorted(data.glob("sentences/*/train.txt")):
        lines = {part: train.with_stem(part).read_text(encoding="utf-8").splitlines() for part in SIZES}
        yield train.parent.name, lines, None


def drawn(part, seed=1, size=100):
    return ((path.stem, draw_set(path, seed, size), Language(path)) for path in sorted((FOLDER / part).glob("*.txt")))


def five(data):
    report(stored(data))


def five_with_negatives(data):
    report(stored(data), negatives=True)


def development(data):
    report(drawn("development"))


def unseen(data):
    report(drawn("unseen"))


def unseen_from_fifty(data):
    report(drawn("unseen", seed=2, size=50))


def many_sentences(data):
    path = FOLDER / "development/clauses.txt"
    report([(path.stem, draw_set(path, size=1000), Language(path))])


def scan(data):
    """The whole language is known, so recall and precision are exact."""
    grammar = Grammar.learn(Sample.read(data / "sentences/scan-train.txt"), time_limit=300)
    right = set(Sample.read(data / "sentences/scan-all.txt.gz").positive)
    found = set(itertools.islice(all_sentences(grammar), 10 * len(right)))
    shared = len(right & found)
    print(f"{grammar.origin.account['learner']}: recall {shared / len(right):.4f}, precision {shared / len(found):.4f}")


def flare(data):
    for train in sorted(data.glob("induction/flare/*.train.gz")):
        began = time.process_time()
        grammar = learned(Sample.read(train), time_limit=120, jobs=1)
        seconds = time.process_time() - began
        score = evaluate(grammar, Sample.read(train.with_name(train.name.replace("train", "test"))))
        errors = len(score.rejected) + len(score.admitted)
        print(f"{train.name:28} {grammar.origin.account['learner']}: {errors} errors, CPU {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main(__doc__, five, five_with_negatives, development, unseen, unseen_from_fifty, many_sentences, scan, flare)
