"""META as a wheel, and plugins as outsiders make them. Both are installed into a folder, without a network."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import meta.testing
from meta import Grammar, LearnStrategy, Parse, ParseStrategy
from meta.grammar.model.parser import parsers

ROOT = Path(__file__).parent.parent


def python(*arguments, site=None, **options):
    environment = os.environ | ({"PYTHONPATH": str(site)} if site else {})
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=environment, **options)


def test_the_example_plugin_installs_and_learns(tmp_path):
    site = tmp_path / "site"
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    python("-m", "pip", "install", *offline, "--target", site, ROOT / "plugins/example", check=True)
    (site / "faulty-1.dist-info").mkdir()
    (site / "faulty-1.dist-info/METADATA").write_text("Name: faulty\nVersion: 1\n")
    (site / "faulty-1.dist-info/entry_points.txt").write_text("[meta.learners]\nfaulty = no_such_module:Learner\n")
    (tmp_path / "s.tsv").write_text("ab\t1\naab\t1\naaab\t0\n")

    def learn(*options):
        return python("-m", "meta", "learn", "s.tsv", "-o", "g.xml", "--strategy", *options, site=site, cwd=tmp_path)

    assert learn("ngrams").returncode == 0
    assert Grammar.load(tmp_path / "g.xml").origin.strategy == "ngrams"
    short_of_memory = learn("ngrams", "--memory", "1")
    assert (short_of_memory.returncode, "Accepted negatives:\n  aaab" in short_of_memory.stderr) == (1, True)
    listing = python("-m", "meta", "plugins", "learners", site=site)
    assert (listing.returncode, "'faulty'" in listing.stdout, "meta-ngrams" in listing.stdout) == (1, True, True)
    assert (
        python("-m", "pytest", "-q", "-p", "no:cacheprovider", ROOT / "plugins/example/tests", site=site).returncode
        == 0
    )


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    for package in ROOT / "meta", ROOT / "corpora/meta_corpora", *ROOT.glob("plugins/meta_*"):
        files = [path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        assert {path.relative_to(package.parent).as_posix() for path in files} <= packed


@pytest.mark.parametrize("name", ["auto", "automaton", "cyk", "earley"])
def test_built_in_parsers_pass_the_public_checks(name):
    for check in meta.testing.parser_checks(parsers.get(name)):
        check()


def test_the_public_checks_catch_broken_strategies():
    class Credulous(Parse):
        accepted = True

    class CredulousParser(ParseStrategy):
        def parse(self, grammar, sentence):
            return Credulous(grammar, sentence)

    class Unseeded(LearnStrategy):
        def learn(self, sample, run):
            yield Grammar.from_text(f"S -> 'a' 'b' | 'a' S | '{os.urandom(8).hex()}'")

    checks = {
        str(c): c for c in meta.testing.parser_checks(CredulousParser()) + meta.testing.learner_checks(Unseeded())
    }
    checks["fits_its_sample"]()
    for name in "accepts_the_right_sentences", "same_seed_same_grammar":
        with pytest.raises(AssertionError):
            checks[name]()
