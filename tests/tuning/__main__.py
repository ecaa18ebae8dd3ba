"""Score, ablate and fit the description-length search on the development languages. Times are CPU seconds."""

import argparse
import contextlib
import statistics
from pathlib import Path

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
    outcomes = []
    for case in _cases(arguments):
        outcomes.append(outcome := yardstick.run(case, arguments.strategy, arguments.time_limit))
        print(f"{case!s:36} F1 {outcome.f1:.3f} {outcome.seconds:5.1f} s {'identified' * outcome.identified}")
    print(_summary(outcomes))


def ablate(arguments):
    """A name may join several switches with +."""
    for name in arguments.names or ablation.SWITCHES:
        yardstick.warm_up()
        with contextlib.ExitStack() as stack:
            for part in name.split("+"):
                stack.enter_context(ablation.SWITCHES[part]())
            outcomes = {case: yardstick.run(case, "mdl", arguments.time_limit) for case in _cases(arguments)}
        missed = (str(case) for case, outcome in outcomes.items() if not outcome.identified)
        print(f"without {name}: {_summary(list(outcomes.values()))}; missed:", *missed, flush=True)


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
    parser.add_argument("names", nargs="*", help="the parts to ablate, or the source to measure")
    parser.add_argument("--settings", default="positives,fifty", help=f"any of {','.join(yardstick.SETTINGS)}")
    parser.add_argument("--cases", default="", help="a pattern to search their names for")
    parser.add_argument("--seeds", type=int, default=1, help="samples of each language and setting")
    parser.add_argument("--strategy", default="mdl", help="the learner to score")
    parser.add_argument("--time-limit", type=float, default=5)
    parsed = parser.parse_args()
    commands[parsed.command](parsed)
