from collections import defaultdict
from pathlib import Path

import click
import pytest

from meta import Grammar
from meta.cli.main import program


def options(command, path=()):
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from options(command.get_command(context, name), (*path, name))
    yield from ((" ".join(path), param) for param in command.get_params(context) if isinstance(param, click.Option))


def test_a_name_is_a_flag_everywhere_or_nowhere_and_a_letter_has_one_meaning():
    meanings = defaultdict(dict)
    for command, option in options(program):
        for name in option.opts:
            meanings[name][option.is_flag if name.startswith("--") else max(option.opts, key=len)] = command
    assert {name: users for name, users in meanings.items() if len(users) > 1} == {}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("learn s.txt --strategy rpni", "accepts 3 of 3 positives, rejects 2 of 2"),
        ("evaluate g.cfg s.txt", "negatives   2"),
        ("grammar train s.txt --grammar g.cfg", "from 3 sentences"),
        ("compare s.txt -l rpni --seeds 1 --jobs 1 -o results", "rpni"),
    ],
)
def test_whatever_reads_a_sample_takes_a_separator(meta, line, said):
    Path("g.cfg").write_text("S -> 'a' ';' 'a' | 'a' ';' 'b' | 'b' ';' 'a'")
    Path("s.txt").write_text("a ; a,1\na ; b,1\nb ; a,1\nb ; b,0\n; b,0\n")
    assert said in meta(*line.split(), "--separator", "comma").output


def test_probabilities_are_rounded_for_reading_only(meta):
    arguments = "learn", "-", "--strategy", "rpni", "--probabilistic", "-o", "g.cfg"
    printed = meta(*arguments, input="a\t1\nb\t1\nc\t1\na a\t0\n").stdout
    assert printed == meta("grammar", "show", "g.cfg").stdout
    exact, shown = ([rule.probability for rule in g.rules] for g in (Grammar.load("g.cfg"), Grammar.from_text(printed)))
    assert shown == [float(f"{share:.6g}") for share in exact] != exact
