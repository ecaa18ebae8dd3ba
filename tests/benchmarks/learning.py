"""The default learner: does it find the true language, and how soon? Every run goes through `meta learn`.

The scorer, `identify.py`, shares no code with META. It is expected in the folder `identify` beside the data folder.
"""

import functools
import importlib.util
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import meta_corpora
from meta import Grammar, Sample, evaluate
from tests.benchmarks.harness import best_time, main, watched

LANGUAGES = [example.path for example in meta_corpora.examples() if re.match("formal-|syntax-", example.name)]
LARGE = [example.path for example in meta_corpora.examples() if example.name.startswith("large-")]
UNSEEN = sorted((Path(__file__).parent / "languages").glob("*.cfg"))


def learn(*arguments):
    """Seconds, and the peak of the megabytes that all its processes hold together."""
    use = watched([sys.executable, "-m", "meta", "learn", *map(str, arguments)], statuses=(0, 1))
    return use.seconds, use.memory >> 20


@functools.cache
def scorer(data):
    specification = importlib.util.spec_from_file_location("identify", data.parent / "identify/identify.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def identify(data, targets, *options, seeds=(1,), size=300, flip=0.0, negatives=True):
    tool, times, memory, sizes = scorer(data), [], [], []
    for seed in seeds:
        for target in targets:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                tool.sample(target, folder, size, seed, flip)
                negative = ["--negative", folder / "negative.txt"] * negatives
                seconds, megabytes = learn(
                    folder / "positive.txt", *negative, "--tokens", "words", "-o", folder / "g.cfg", *options
                )
                figures = tool.score(target, folder / "g.cfg")
                ratio = Grammar.load(folder / "g.cfg").size / Grammar.load(target).size
            times.append(seconds)
            memory.append(megabytes)
            sizes += [ratio] * (found := min(figures) >= tool.IDENTIFIED)
            verdict = "identified" * found
            print(f"{target.stem:22} seed {seed} {seconds:6.1f} s  {tool.describe(figures)}  {verdict}", flush=True)
    print(
        f"{len(sizes)} of {len(times)} identified; median {statistics.median(times):.1f} s, most {max(times):.1f} s; "
        f"at most {max(memory)} MB; median size {statistics.median(sizes or [0]):.2f} of the target's"
    )


def usual(data):
    identify(data, LANGUAGES, seeds=(1, 2, 3))


def positives_only(data):
    identify(data, LANGUAGES, negatives=False)


def fifty_examples(data):
    identify(data, LANGUAGES, size=50)


def wrong_labels(data):
    identify(data, LANGUAGES, "--noise", 0.05, flip=0.03)


def large(data):
    identify(data, LARGE, "--time-limit", 300, size=1500)


def unseen(data):
    """Languages on which nothing was tuned."""
    identify(data, UNSEEN)


def unseen_with_less(data):
    identify(data, UNSEEN, negatives=False)
    identify(data, UNSEEN, size=50)


def typed(data):
    """Samples that a language model typed as a person would, without drawing them from the grammar."""
    for path in sorted((Path(__file__).parent / "typed").glob("*.txt")):
        target = meta_corpora.path(f"{path.stem}.cfg")
        sample = Sample.read(path, tokens="words")
        assert not evaluate(Grammar.load(target), sample).errors
        with tempfile.TemporaryDirectory() as folder:
            seconds, _ = learn(path, "--tokens", "words", "-o", f"{folder}/g.cfg")
            figures = scorer(data).score(target, Path(f"{folder}/g.cfg"))
        print(f"{path.stem:22} {len(sample)} examples {seconds:6.1f} s  {scorer(data).describe(figures)}", flush=True)


def many_examples(data):
    identify(data, [meta_corpora.path("syntax-json"), meta_corpora.path("syntax-sql")], size=100_000, negatives=False)


def tested(train, test):
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes = learn(train, "--time-limit", 20, "-o", f"{folder}/g.xml")
        score = evaluate(Grammar.load(f"{folder}/g.xml"), Sample.read(test))
    errors = len(score.rejected) + len(score.admitted)
    print(f"{train.name:24} {seconds:5.1f} s {megabytes:4} MB  F1 {score.f1:.3f}  {errors} errors", flush=True)
    return score.f1, seconds


def wgcs(data):
    trains = sorted((data / "induction/cfg/wgcs").glob("train*.txt"))
    scores, times = zip(
        *(tested(path, path.with_name(path.name.replace("train", "test"))) for path in trains), strict=True
    )
    print(f"mean F1 {statistics.mean(scores):.4f}; {scores.count(1)} perfect; median {statistics.median(times):.1f} s")


def gcs(data):
    folder = data / "induction/cfg/gcs"
    for train in sorted(folder.glob("*_200*.txt")):
        tested(train, next(folder.glob(f"{train.name.split('_')[0]}_opt*")))


def start_up(data):
    commands = {
        "import numpy": ["-c", "import numpy"],
        "meta --help": ["-m", "meta", "--help"],
        "the README's example": ["-m", "meta", "learn", meta_corpora.path("commands")],
    }
    for name, arguments in commands.items():
        run = functools.partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)
        print(f"{name:22} {best_time(run, 5)[0]:.3f} s")


if __name__ == "__main__":
    main(
        __doc__,
        usual,
        positives_only,
        fifty_examples,
        wrong_labels,
        large,
        unseen,
        unseen_with_less,
        typed,
        many_examples,
        wgcs,
        gcs,
        start_up,
    )
