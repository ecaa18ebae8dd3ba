"""Learning small languages with an oracle: Kedavra's seven languages, and three of Python's own readers."""

import ast
import csv
import itertools
import json
import random
import re
import statistics
import sysconfig
import tarfile
import time
import tomllib
import warnings
from collections import defaultdict
from pathlib import Path

from lark import Lark

from meta import Grammar, Sample, generate, near_misses
from tests.benchmarks.harness import main

LANGUAGES = "arith", "json", "lisp", "mathexpr", "tinyc", "turtle", "while"
SEEDS = {
    "json.loads": [
        *("{}", "[]", "null", "true", "42", '"text"', "-3.5", "[1, 2, 3]", '{"a": 1}', '{"name": "Ada", "age": 36}'),
        *("[true, false, null]", '{"tags": ["x", "y"]}', "[[1, 2], [3, 4]]", '{"point": {"x": 0.5, "y": -2}}'),
        *(r'"line\nbreak"', "6.02e23", '[{"id": 1}, {"id": 2}]', '{\n  "debug": false,\n  "port": 8080\n}'),
        *(r'{"path": "C:\\temp", "empty": ""}', r'["caf\u00e9", "a \"b\""]'),
    ],
    "tomllib.loads": [
        *('name = "meta"', "port = 8080", "debug = true", "ratio = 0.75", "ports = [80, 443]", "tags = []"),
        *('[server]\nhost = "localhost"', "[tool.lint]\nstrict = false", "[[user]]\nid = 1\n\n[[user]]\nid = 2"),
        *(r"path = 'C:\temp'", 'owner = { name = "Ada", age = 36 }', "# settings\nretries = 3 # at most"),
        *("born = 1979-05-27", 'site.title = "Home"', "max-size = -1", '"full name" = "Ada L."', "a = 1\nb = 2\n"),
        *('items = [\n  "a",\n  "b",\n]', "grid = [[1, 2], [3]]", r'text = "one\ttwo"'),
    ],
    "re.compile": [
        *("abc", "a|b", "x*", "[a-z]+", r"\d+", "(ab)?", "^start", "end$", "a.c", "[^0-9]", r"\w+@\w+\.com"),
        *("(?:yes|no)", r"\d{4}-\d{2}", "a{2,5}", r"(?P<year>\d+)", r"\s*,\s*", "<.*?>", "[A-Za-z_][A-Za-z0-9_]*"),
        *("foo(?=bar)", r"\bword\b \(x\)"),
    ],
}


def succeeds(function):
    def oracle(text):
        try:
            function(text)
        except Exception:
            return False
        return True

    return oracle


def seed_sets(data, name):
    """For each set of a language's seeds: its name, the oracle, the seeds, and the test strings that are not seeds."""
    folder = data / "induction" / "oracle" / name
    groups = defaultdict(list)
    with tarfile.open(folder / f"{name}.tar.gz") as archive:
        for member in sorted((member for member in archive if member.isfile()), key=lambda member: member.name):
            groups[Path(member.name).parent.name.rpartition("-")[2]].append(archive.extractfile(member).read().decode())
    oracle = succeeds(Lark((folder / f"{name}.lark").read_text(), parser="lalr").parse)
    tests = groups.pop("test")
    return [(label, oracle, seeds, [text for text in tests if text not in seeds]) for label, seeds in groups.items()]


def scored(name, seeds, tests, oracle):
    """Precision is on 1,000 distinct sentences: those that use every rule, then ones as long as the test strings."""
    began = time.perf_counter()
    grammar = Grammar.learn(Sample(seeds), oracle=oracle, jobs=1)
    seconds = time.perf_counter() - began
    usual = generate(grammar, 1000, distinct=True)
    origin = grammar.origin
    lengths = [min(len(grammar.sentence(text)), 400) for text in tests]
    like_tests = grammar.replace(origin=type(origin)(origin.strategy, origin.settings, {"lengths": lengths}))
    drawn = generate(like_tests, 1000, distinct=True)
    precision, by_default = (statistics.mean(oracle(str(s)) for s in some) for some in (drawn, usual))
    recall = statistics.mean(grammar.accepts_many(tests))
    f1, calls = statistics.harmonic_mean([precision, recall]), origin.account.get("oracle calls", 0)
    sizes = (statistics.mean(len(str(text)) for text in some) for some in (drawn, usual, tests))
    print(
        f"{name:14} precision {precision:.3f} ({by_default:.3f} by default)  recall {recall:.3f}"
        f"  F1 {f1:.3f}"
        f"  {calls:6} calls  {seconds:5.1f} s  {len(grammar.rules):3} rules  characters drawn/default/test",
        "/".join(f"{size:.0f}" for size in sizes),
        flush=True,
    )
    return f1, calls


def with_oracle(data):
    means, calls = [], []
    for name in LANGUAGES:
        sets = seed_sets(data, name)
        results = [scored(f"{name} {label}", seeds, tests, oracle) for label, oracle, seeds, tests in sets]
        means.append(statistics.mean(f1 for f1, _ in results))
        calls.append(statistics.mean(count for _, count in results))
        print(f"{name}: mean F1 {means[-1]:.3f}, {calls[-1]:.0f} calls", flush=True)
    print(f"mean F1 {statistics.mean(means):.3f}, {sum(calls):.0f} calls")
    with (data / "induction" / "anchors.tsv").open() as anchors:
        rows = [row for row in csv.reader(anchors, delimiter="\t") if row[0] == "oracle" and row[6] == "published"]
    for system in "Kedavra", "Crucio", "TreeVada":
        for metric in "f1_sample", "oracle_calls":
            own = {r[1]: r[4] for r in rows if (r[2], r[3]) == (system, metric)}
            print(system, metric, *(own.get(f"{name} r0", "-") for name in LANGUAGES))


def lark_export(data):
    """Lark's Earley parser is slow, so it reads the test strings of at most 100 characters, and 300 near misses."""
    for name in LANGUAGES:
        _, oracle, seeds, tests = seed_sets(data, name)[0]
        grammar = Grammar.learn(Sample(seeds), oracle=oracle, jobs=1, time_limit=20)
        tests = [text for text in dict.fromkeys(tests) if len(text) <= 100]
        texts = [*tests, *map(str, near_misses(grammar, 300, sentences=sorted(tests, key=len)[:300]))]
        theirs = succeeds(Lark(grammar.to_text("lark"), ambiguity="forest").parse)
        differences = sum(theirs(t) != ours for t, ours in zip(texts, grammar.accepts_many(texts), strict=True))
        print(f"{name:9} {differences} of {len(texts)} differ", flush=True)


def _installed(pattern):
    """Files that came with Python or with installed packages."""
    folders = dict.fromkeys(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    return [path for folder in folders for path in sorted(folder.rglob(pattern)) if path.stat().st_size < 1 << 20]


def _json_texts():
    """Small files whole, and the values at the top of larger ones."""
    for path in _installed("*.json"):
        if succeeds(json.loads)(text := path.read_text(errors="replace")):
            whole = json.loads(text)
            yield text
            yield from (json.dumps(v, indent=2) for v in list(whole.values() if isinstance(whole, dict) else [])[:20])


def _toml_texts():
    """Paragraphs, and the pairs of lines that are valid alone."""
    for path in _installed("*.toml"):
        yield from (text := path.read_text(errors="replace")).split("\n\n")
        yield from map("\n".join, itertools.pairwise(text.splitlines()))


def _patterns():
    library = Path(sysconfig.get_path("stdlib"))
    paths = [*library.glob("*.py"), *library.glob("*/*.py"), *Path(sysconfig.get_path("purelib")).glob("lark/*.py")]
    for path in sorted(path for path in paths if path.parent.name != "test"):
        for node in ast.walk(ast.parse(text)) if "re.compile" in (text := path.read_text(errors="replace")) else ():
            is_call = isinstance(node, ast.Call) and ast.unparse(node.func) in (
                "re.compile",
                "re.match",
                "re.search",
                "re.sub",
            )
            if is_call and isinstance(pattern := getattr(node.args[0], "value", None), str):
                yield pattern


def python_readers(data):
    warnings.simplefilter("ignore")
    sources = {"json.loads": (json.loads, _json_texts), "tomllib.loads": (tomllib.loads, _toml_texts)}
    for name, (reader, source) in (sources | {"re.compile": (re.compile, _patterns)}).items():
        oracle = succeeds(reader)
        valid = [t for t in dict.fromkeys(source()) if 0 < len(t) <= 1000 and t not in SEEDS[name] and oracle(t)]
        tests = random.Random(0).sample(valid, min(len(valid), 200))
        scored(f"{name} ({len(tests)})", SEEDS[name], tests, oracle)


if __name__ == "__main__":
    main(__doc__, with_oracle, lark_export, python_readers)
