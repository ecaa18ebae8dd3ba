"""Learning from files that people wrote, with each language's own parser as the oracle.

The files come from Debian's packages, and are unpacked into DATA/programs on first use. Needs: lupa pglast javalang.
Three figures for each language:
  recall     the share of up to 200 other whole files that the grammar accepts
  precision  the share of the distinct texts, among 1,000 generated ones, that the parser accepts
  caught     the share of broken files (one token dropped, doubled or swapped; the parser rejects them) that it rejects
"""

import argparse
import ast
import itertools
import random
import re
import statistics
import subprocess
import time
import warnings
import zipfile
from pathlib import Path

from meta import Grammar, MetaError, Sample, generate


def python():
    def valid(text):
        try:
            with warnings.catch_warnings(action="ignore"):
                return bool(ast.parse(text))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False

    return valid


def lua():
    from lupa.lua54 import LuaRuntime

    compiles = LuaRuntime().eval("function(text) return load(text, 'text', 't') ~= nil end")  # nothing is run
    return lambda text: compiles(text)


def postgres():
    from pglast import parser

    def valid(text):
        try:
            return bool(parser.parse_sql_json(text))
        except (parser.ParseError, ValueError):
            return False

    return valid


def java():
    import javalang

    def valid(text):
        try:
            return bool(javalang.parse.parse(text + "\n"))
        except Exception:  # it also fails with TypeError, IndexError and StopIteration
            return False

    return valid


LANGUAGES = {  # Debian's packages, the files to take, the oracle
    "lua": (["nmap-common", "luarocks", "lua-penlight", "neovim-runtime"], r"\.(lua|nse)$", lua),
    "sql": (["postgresql-15"], r"\.sql$", postgres),
    "java": (["openjdk-17-source"], r"^(?!.*(-info|resources/)).*java\.(base|desktop)/.*\.java$", java),
    "python": (
        ["libpython3.11-stdlib", "libpython3.11-testsuite", "python3-pip", "python3-django"],
        r"^(?!.*(encodings|locale)/).*\.py$",
        python,
    ),
}


def collect(folder, packages, pattern, valid):
    if not folder.exists():
        scratch = folder.with_suffix(".part")
        scratch.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", *packages], cwd=scratch, check=True)
        for package in scratch.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, scratch], check=True)
            package.unlink()
        for archive in [p for p in scratch.rglob("src.zip") if p.is_file()]:
            with zipfile.ZipFile(archive) as files:
                files.extractall(
                    scratch, [f for f in files.infolist() if f.file_size <= 6000 and re.search(pattern, f.filename)]
                )
        scratch.rename(folder)
    paths = [
        p for p in folder.rglob("*") if re.search(pattern, str(p)) and p.is_file() and 300 <= p.stat().st_size <= 6000
    ]
    texts = {p.read_text(encoding="utf-8", errors="replace") for p in paths}
    if pattern == r"\.sql$":
        texts = {re.sub(r"(?m)^\\echo.*\n", "", text) for text in texts}  # psql's own command, not SQL
    texts = sorted(texts)
    random.Random(0).shuffle(texts)
    return list(itertools.islice(filter(valid, texts), 600))


def broken(texts, valid, count=300):
    rng, found = random.Random(0), []
    for _ in range(count * 40 if texts else 0):
        text = rng.choice(texts)
        tokens = list(re.finditer(r"\w+|[^\w\s]", text))
        index = rng.randrange(len(tokens) - 1)
        one, two = tokens[index : index + 2]
        middle = rng.choice([two[0], f"{one[0]} {one[0]} {two[0]}", f"{two[0]} {one[0]}"])
        if not valid(mutant := text[: one.start()] + middle + text[two.end() :]):
            found.append(mutant)
        if len(found) == count:
            break
    return found


def score(name, train, test, valid, **limits):
    """Prints one line, and returns (recall, precision, caught)."""
    calls, began = [0], time.perf_counter()

    def oracle(text):
        calls[0] += 1
        return valid(text)

    try:
        grammar = Grammar.learn(Sample(positive=train), seed=0, oracle=oracle, **limits)
        seconds = time.perf_counter() - began
        accepted = [text for text, answer in zip(test, grammar.accepts_many(test), strict=True) if answer]
        made = {str(text) for text in generate(grammar, 1000, seed=0)}
        mutants = broken(accepted, valid)
        caught = statistics.mean(not answer for answer in grammar.accepts_many(mutants)) if mutants else 0
    except MetaError as error:
        print(f"{name}: no grammar: {str(error)[:200]}", flush=True)
        return 0, 0, 0
    recall, precision = len(accepted) / len(test), statistics.mean(map(valid, made))
    print(
        f"{name}: recall {recall:.3f}, precision {precision:.3f}, caught {caught:.3f};"
        f" {len(grammar.rules)} rules, {calls[0]:,} calls, {seconds:.0f} s;"
        f" {len(made)} texts of median {statistics.median(map(len, made)):.0f} characters",
        flush=True,
    )
    return recall, precision, caught


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the folder of the public data sets")
    parser.add_argument("languages", nargs="*", help=f"any of: {', '.join(LANGUAGES)}")
    parser.add_argument("--files", type=int, default=60, help="how many to learn from")
    parser.add_argument("--time-limit", type=float, default=300)
    parser.add_argument("--budget", type=int, help="the most oracle calls")
    given = parser.parse_args()
    if unknown := set(given.languages) - set(LANGUAGES):
        parser.error(f"there is no language named {unknown.pop()}")
    results = []
    for name in given.languages or LANGUAGES:
        packages, pattern, oracle = LANGUAGES[name]
        valid = oracle()
        texts = collect((given.data / "programs" / name).resolve(), packages, pattern, valid)
        train, test = texts[: given.files], texts[max(given.files, len(texts) - 200) :]
        results.append(score(name, train, test, valid, time_limit=given.time_limit, oracle_budget=given.budget))
    means = map(statistics.mean, zip(*results, strict=True))
    print("mean: recall {:.3f}, precision {:.3f}, caught {:.3f}".format(*means))


if __name__ == "__main__":
    main()
