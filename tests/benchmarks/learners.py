"""The automaton learners and the thesis's learners."""

import csv
import gzip
import statistics
import time

import meta_corpora
from meta import Grammar, Sample
from meta.grammar.analysis.scoring import evaluate, evaluate_against
from meta.grammar.comparison.problems import Problem
from meta.grammar.learning.tabular.table import merge_equal_tails, merge_terminal_heads, primitive_grammar
from tests.benchmarks.harness import best_time, main
from tests.grammar.learning.abbadingo import split

THESIS_LEARNERS = ["tbl", "itbl", "htbl", "hitbl", "inductive-cyk"]


def timed(sample, strategy, **options):
    return best_time(lambda: Grammar.learn(sample, strategy, **options), repeats=1)


def warm_up():
    for strategy in "edsm", "hitbl":
        Grammar.learn(Sample.read(meta_corpora.path("ts-abc-3")), strategy)


def flexfringe(data, benchmark, metric):
    """FlexFringe's best figure on each problem, from the anchors that come with the data."""
    best = {}
    with (data / "induction/anchors.tsv").open() as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            if (row["benchmark"], row["metric"]) == (benchmark, metric) and row["system"].startswith("FlexFringe"):
                best[row["problem"]] = max(best.get(row["problem"], 0), float(row["value"]))
    return best


def tomita(data):
    folder = data / "induction/regular/tomita"
    for path in sorted(folder.glob("tomita_*.txt")):
        sample, test = Sample.read(path), Sample.read(folder / f"t{path.stem[-1]}_opt_15_max.txt.gz")
        grammars = [Grammar.learn(sample, "rpni"), *(Grammar.learn(sample, "edsm", search=on) for on in (False, True))]
        errors = [evaluate(grammar, test).errors for grammar in grammars]
        print(f"{path.stem}: errors in {len(test)}: rpni {errors[0]}, plain edsm {errors[1]}, edsm {errors[2]}")


def _abbadingo_like(data, pattern):
    warm_up()
    peer = flexfringe(data, "abbadingo_like", "accuracy")
    for path in sorted((data / "induction/regular/abbadingo_like").glob(f"{pattern}.train.gz")):
        name = path.name.removesuffix(".train.gz")
        sample, test = Sample.read(path), Sample.read(path.with_name(f"{name}.test.gz"))
        plain = Grammar.learn(sample, "edsm", search=False)
        seconds, grammar = timed(sample, "edsm", time_limit=58)
        print(
            f"{name:14} plain {evaluate(plain, test).accuracy:.4f}  search {evaluate(grammar, test).accuracy:.4f}"
            f"  {grammar.origin.account['states']:3} states  {seconds:4.1f} s  FlexFringe {peer.get(name)}",
            flush=True,
        )


def sparse_64(data):
    _abbadingo_like(data, "n64_*")


def sparse_128(data):
    _abbadingo_like(data, "n128_*")


def speed(data):
    """Whole calls, from examples in memory to an automaton or a checked grammar, on Abbadingo problem 1."""
    from aalpy.learning_algs import run_EDSM, run_RPNI

    warm_up()
    sample = Sample.read(data / "induction/regular/abbadingo/train.1.gz")
    labelled = [(tuple(s), True) for s in sample.positive] + [(tuple(s), False) for s in sample.negative]
    for strategy, options, peer in ("edsm", {"search": False}, run_EDSM), ("rpni", {}, run_RPNI):
        ours, grammar = best_time(lambda: Grammar.learn(Sample(*split(labelled)), strategy, jobs=1, **options))  # noqa: B023
        theirs, automaton = best_time(lambda: peer(list(labelled), "dfa", print_info=False), repeats=1)  # noqa: B023
        print(
            f"{strategy}: {ours:.3f} s, {grammar.origin.account['states']} states; "
            f"AALpy {theirs:.2f} s, {automaton.size} states; {theirs / ours:.0f} times"
        )


def competition(data):
    """The test strings have no labels: an automaton of about the target's size is the sign of success."""
    warm_up()
    for name, target in {"a": 61, "1": 63, "2": 138, "5": 130, "6": 262, "c": 247, "r": 499, "7": 65}.items():
        seconds, grammar = timed(Sample.read(data / f"induction/regular/abbadingo/train.{name}.gz"), "edsm")
        print(f"{name}: {grammar.origin.account['states']} states (target {target}), {seconds:.1f} s", flush=True)


def stamina(data):
    """Every fifth distinct line is the test. The figure is the harmonic mean of sensitivity and specificity."""
    warm_up()
    for name, peer in sorted(flexfringe(data, "stamina", "bcr_on_fifth").items(), key=lambda item: int(item[0])):
        with gzip.open(data / f"induction/regular/stamina/{name}_training.txt.dat.gz", "rt") as stream:
            lines = [(tuple(line.split()[2:]), line[0] == "1") for line in list(stream)[1:] if line.strip()]
        test = set(list(dict.fromkeys(lines))[4::5])
        seconds, grammar = timed(Sample(*split([line for line in lines if line not in test])), "edsm", time_limit=5)
        score = evaluate(grammar, Sample(*split(test)))
        balanced = statistics.harmonic_mean([score.recall, 1 - len(score.admitted) / score.negatives])
        print(f"{name:>2}: {balanced:.3f} in {seconds:.1f} s; FlexFringe {peer:.3f}", flush=True)


def pre_reduction(data):
    warm_up()
    for name in "ts-abc-5", "ts-sql-5":
        sample = Sample.read(meta_corpora.path(name))
        tables = [table := primitive_grammar(sample), table := merge_terminal_heads(table), merge_equal_tails(table)]
        print(name, "symbols and rules:", ", ".join(f"{len(t.nonterminals)} and {len(t.rules)}" for t in tables))
        for strategy in THESIS_LEARNERS[:4]:
            seconds = [timed(sample, strategy, seed=seed, jobs=1)[0] for seed in range(5)]
            print(f"  {strategy:6} mean {statistics.fmean(seconds):.2f} s, most {max(seconds):.2f} s", flush=True)


def identification(data):
    """Ten seeds, each with a sample of its own: sentences of up to 8 tokens, and 50 near misses."""
    for name in "formal-anbn", "formal-dyck1":
        problem = Problem.read(name)
        for strategy in "hitbl", "inductive-cyk":
            began, identified = time.perf_counter(), 0
            for seed in range(10):
                sample, target = problem.split(seed, size=50, max_length=8, positive_only=False)
                identified += evaluate_against(Grammar.learn(sample, strategy, seed=seed), target).identified
            print(f"{name} {strategy}: {identified} of 10, {time.perf_counter() - began:.1f} s in all", flush=True)


if __name__ == "__main__":
    main(__doc__, tomita, sparse_64, sparse_128, speed, competition, stamina, pre_reduction, identification)
