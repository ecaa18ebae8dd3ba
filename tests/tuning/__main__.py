"""Score, ablate and fit the description-length search on the development languages. Times are CPU seconds."""

import argparse
import json
import random
import statistics
from pathlib import Path

import numpy as np

from tests.tuning import ablation, fitting, size, yardstick


def _cases(arguments):
    return yardstick.cases(arguments.settings.split(","), range(arguments.seeds), arguments.cases)


def _summary(outcomes):
    seconds = [outcome.seconds for outcome in outcomes]
    return (
        f"{sum(outcome.identified for outcome in outcomes)} of {len(outcomes)} identified, "
        f"mean F1 {statistics.mean(outcome.f1 for outcome in outcomes):.3f}, "
        f"{sum(seconds):.0f} s in all, median {statistics.median(seconds):.2f} s"
    )


def score(arguments):
    """With the named parts switched off."""
    yardstick.warm_up()
    outcomes = []
    for case in _cases(arguments):
        with ablation.without(arguments.names):
            outcome = yardstick.run(case, arguments.strategy, arguments.time_limit)
        outcomes.append(outcome)
        print(f"{case!s:36} F1 {outcome.f1:.3f} {outcome.seconds:5.1f} s {'identified' * outcome.identified}")
    print(_summary(outcomes))


def ablate(arguments):
    """Adds runs to the journal until each case has its number, and prints the effects that the journal shows."""
    yardstick.warm_up()
    journal = Path(arguments.journal)
    journal.touch()
    done = len(journal.read_text().splitlines())
    planned = [(case, repeat) for repeat in range(arguments.repeats) for case in _cases(arguments)]
    for case, repeat in planned[done:]:
        off = ablation.some_parts(random.Random(f"{case} {repeat}"))
        with ablation.without(off):
            outcome = yardstick.run(case, "mdl", arguments.time_limit)
        with journal.open("a") as file:
            print(json.dumps([str(case), off, outcome.identified, outcome.f1, outcome.seconds]), file=file)
    cases, offs, identified, f1, seconds = zip(*map(json.loads, journal.read_text().splitlines()), strict=True)
    runs = list(zip(cases, offs, strict=True))
    columns = [ablation.effects(runs, 100 * np.array(values)) for values in (identified, f1, np.log(seconds))]
    print(f"{len(runs)} runs, {sum(identified)} identified. Without a part: identified, F1 and time, in points")
    for name in ablation.SWITCHES:
        print(f"{name:20}", *("{:+6.1f} ± {:.1f}".format(*column[name]) for column in columns))


def fit(arguments):
    yardstick.warm_up()
    found = (fitting.rivalry(case, arguments.time_limit) for case in _cases(arguments))
    fitting.report([rivalry for rivalry in found if rivalry])


def measure(arguments):
    paths = [file for name in map(Path, arguments.names) for file in (name.rglob("*.py") if name.is_dir() else [name])]
    nodes, lines, numbers = size.measure(paths)
    print(f"{len(paths)} files, {nodes} nodes, {nodes / lines:.1f} a line, {numbers} numbers")


if __name__ == "__main__":
    commands = {command.__name__: command for command in (score, ablate, fit, measure)}
    parser = argparse.ArgumentParser(prog="python -m tests.tuning", description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("names", nargs="*", help="the parts to score without, or the source to measure")
    parser.add_argument("--settings", default="positives,fifty", help=f"any of {','.join(yardstick.SETTINGS)}")
    parser.add_argument("--cases", default="", help="a pattern to search their names for")
    parser.add_argument("--seeds", type=int, default=1, help="samples of each language and setting")
    parser.add_argument("--repeats", type=int, default=8, help="runs of each case in an ablation")
    parser.add_argument("--journal", default="ablation.jsonl", help="where an ablation keeps its runs")
    parser.add_argument("--strategy", default="mdl", help="the learner to score")
    parser.add_argument("--time-limit", type=float, default=5)
    parsed = parser.parse_args()
    commands[parsed.command](parsed)
