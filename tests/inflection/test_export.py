import random
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from meta_inflection import Inflector, read_entries
from meta_inflection.export import tag_symbols
from tests.inflection.tables import stems, table


def looked_up(path, symbols):
    """Every path's output and weight, by plain search."""
    arcs = defaultdict(list)
    for source, target, old, new, weight in (line.split("\t") for line in path.read_text("utf-8").splitlines()[:-1]):
        arcs[source].append((target, old, new, float(weight)))
    named = {symbol for found in arcs.values() for arc in found for symbol in arc[1:3]}

    def paths(state, rest):
        if state == "1" and not rest:
            yield "", 0
        for target, old, new, weight in arcs[state]:
            is_other = old == "@_IDENTITY_SYMBOL_@" and rest and rest[0] not in named
            if old == "@0@" or is_other or [old] == rest[:1]:
                written = rest[0] if is_other else new.replace("@0@", "")
                for text, more in paths(target, rest[old != "@0@" :]):
                    yield written + text, weight + more

    return [list(paths("0", word)) for word in symbols]


def random_rules(path, chance):
    def text(least=0):
        return "".join(chance.choices("ab", k=chance.randint(least, 3)))

    lines = []
    for tag in "N;SG", "N;PL":
        lines += [f"[inflect {tag}]", *(f"{text()}*{text()} -> {text()}*{text()}" for _ in range(6))]
        lines += [f"{text(1)} -> {text(1)}" for _ in range(3)]
    path.write_text("\n".join(lines))
    return Inflector.load(path)


@pytest.mark.parametrize("seed", range(20))
def test_the_transducer_has_one_path_for_each_answer(tmp_path, seed):
    chance = random.Random(seed)
    inflector = random_rules(tmp_path / "x.rules", chance)
    inflector.export(tmp_path / "x.att")
    rows = [("".join(chance.choices("aabbz", k=chance.randint(1, 8))), tag) for tag in inflector.tags * 60]
    found = looked_up(tmp_path / "x.att", [[*word, *tag_symbols(tag)] for word, tag in rows])
    for paths, answers in zip(found, inflector.answers(rows), strict=True):
        assert sorted(form for form, _ in paths) == sorted(answer.word for answer in answers)


@pytest.mark.parametrize(
    ("to", "command"),
    [
        ("foma", "foma -q -e 'read att x.att' -e 'save stack x.bin' -s > /dev/null && flookup -i x.bin"),
        ("hfst", "hfst-txt2fst -i x.att | hfst-fst2fst -w -o x.bin && hfst-lookup -q x.bin"),
    ],
)
def test_foma_and_hfst_give_the_same_forms(meta, to, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{to} is not installed")
    rows = [*table(stems(30)), *((f"{stem}ą́", f"no {stem}ą0", "V;NEG") for stem in stems(9)), ("gomar", "xyz", "N;PL")]
    Inflector.train(rows, "rules").save("model")
    assert meta("inflect", "export", "model", "-o", "x.att", "--to", to).exit_code == 0
    asked = [*(row[::2] for row in rows + table(stems(20, seed=1))), ("жir", "N;PL"), ("tomalą́", "V;NEG")]
    text = "".join(lemma + "".join(tag_symbols(tag)) + "\n" for lemma, tag in asked)
    output = subprocess.run(command, shell=True, input=text, capture_output=True, encoding="utf-8", check=True).stdout
    assert [line.split("\t")[1] for line in output.splitlines() if line] == Inflector.load("model").inflect_many(asked)


def test_paradigms_in_unimorphs_layout(meta):
    rows = table(stems(20))
    Inflector.train(rows[1:], "rules").save("model")
    assert meta("inflect", "export", "model", "-o", "all.tsv").exit_code == 0
    assert sorted(entry[:3] for entry in read_entries("all.tsv")) == sorted(rows)
    assert Path("all.tsv").read_text("utf-8").count("\n\n") == 20
    assert meta("inflect", "export", "model", "-o", "all.lexc").exit_code == 2
