"""Learning programs, data and markup from examples alone. Times are CPU seconds on one core.

Recall is on test texts that are no seeds. Precision is on distinct generated texts as long as the test texts.
"""

import itertools
import random
import statistics
import tarfile
from collections.abc import Callable
from typing import NamedTuple

from lark import Lark, LarkError

from meta import Sample, generate
from tests.benchmarks.harness import main
from tests.tuning import raw_texts, yardstick

_TEXTS = 100
_SIGNS = "!#$%&*+,-./:;=?@^|~"
_TIME_LIMIT = 10


class Problem(NamedTuple):
    name: str
    seeds: list[str]
    tests: list[str]
    is_valid: Callable[[str], bool]

    def with_signs_swapped(self):
        """Every sign other than brackets and quotes becomes another."""
        order = random.Random(self.name).sample(_SIGNS, len(_SIGNS))
        before, after = "".join(order), "".join(order[1:] + order[:1])
        there, back = str.maketrans(before, after), str.maketrans(after, before)
        seeds, tests = ([text.translate(there) for text in texts] for texts in (self.seeds, self.tests))
        return Problem(self.name, seeds, tests, lambda text: self.is_valid(text.translate(back)))


def _accepting(parser):
    def is_valid(text):
        try:
            parser.parse(text)
        except LarkError:
            return False
        return True

    return is_valid


def public_problems(data):
    for folder in sorted((data / "induction" / "oracle").iterdir()):
        with tarfile.open(folder / f"{folder.name}.tar.gz") as archive:
            texts = {member.name: archive.extractfile(member).read().decode() for member in archive if member.isfile()}
        by_folder = itertools.groupby(sorted(texts), lambda path: path.split("/")[-2].split("-")[-1])
        sets = {name: [texts[path] for path in paths] for name, paths in by_folder}
        tests = sets.pop("test")
        is_valid = _accepting(Lark((folder / f"{folder.name}.lark").read_text(), parser="lalr"))
        for name, seeds in sets.items():
            yield Problem(f"{folder.name} {name}", seeds, tests, is_valid)


def own_problems(paths):
    for language in map(raw_texts.Language, paths):
        tests = list(language.texts(4 * _TEXTS, seed=2))
        for name, seeds in language.seed_sets().items():
            yield Problem(f"{language.name} {name}", seeds, tests, _accepting(language.parser))


def scores(problem, grammar, count=_TEXTS):
    unseen = [text for text in problem.tests if text not in problem.seeds]
    tests = random.Random(0).sample(unseen, min(count, len(unseen)))
    origin = grammar.origin
    lengths = [min(len(grammar.sentence(text)), 400) for text in tests]
    like_tests = grammar.replace(origin=type(origin)(origin.strategy, origin.settings, {"lengths": lengths}))
    drawn = generate(like_tests, count, distinct=True)
    precision = statistics.mean(problem.is_valid(str(sentence)) for sentence in drawn)
    recall = statistics.mean(grammar.accepts_many(tests, jobs=1))
    return precision, recall, statistics.harmonic_mean([precision, recall])


def _report(problems):
    figures = []
    for problem in problems:
        grammar, seconds = yardstick.learned(Sample(problem.seeds), time_limit=_TIME_LIMIT)
        precision, recall, f1 = scores(problem, grammar)
        figures.append(f1)
        winner = grammar.origin.account.get("learner", "")
        print(f"{problem.name:20} P {precision:.2f} R {recall:.2f} F1 {f1:.2f} {seconds:5.1f} s {winner}", flush=True)
    print(f"mean F1 {statistics.mean(figures):.3f}")


def public(data):
    _report(public_problems(data))


def signs_swapped(data):
    _report(problem.with_signs_swapped() for problem in public_problems(data))


def development(data):
    _report(own_problems(raw_texts.DEVELOPMENT))


def held_back(data):
    _report(own_problems(raw_texts.HELD_BACK))


if __name__ == "__main__":
    main(__doc__, public, signs_swapped, development, held_back)
