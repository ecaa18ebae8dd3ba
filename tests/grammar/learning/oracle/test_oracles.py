import shlex
import threading
import time
from pathlib import Path

import psutil
import pytest

from meta import CommandOracle, Grammar, MetaError, Sample

pytestmark = pytest.mark.skipif(not psutil.POSIX, reason="the oracles here are grep and sh")
GREP = "grep -qxE 'a+b'"


@pytest.fixture
def learn(meta):
    Path("seeds.txt").write_text("ab\naaab\n")
    return lambda oracle, *options: meta("learn", "seeds.txt", "-o", "g.xml", "--oracle", oracle, *options)


def script(text):
    Path("oracle.sh").write_text(text)
    return "sh oracle.sh"


def none_left(file):
    def running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = list(map(int, Path(file).read_text().split()))
    return bool(pids) and any(time.sleep(0.05) or not any(map(running, pids)) for _ in range(100))


def test_standard_input_and_a_file_give_one_grammar_at_any_jobs(learn):
    grammars = []
    for oracle, jobs in (GREP, 1), (GREP + " {}", 3):
        result = learn(oracle, "--jobs", jobs)
        assert result.exit_code == 0 and "Oracle calls: " in result.stderr
        grammars.append(Grammar.load("g.xml"))
    assert grammars[0] == grammars[1]
    assert grammars[0].accepts_many(["aaaaaab", "abb", "b"]) == [True, False, False]


def test_a_text_never_meets_a_shell(tmp_path):
    text = f"$(touch {tmp_path}/made); é\n"
    (tmp_path / "same").write_text(text, encoding="utf-8")
    assert CommandOracle(f"cmp -s {{}} {shlex.quote(str(tmp_path / 'same'))}")(text)
    assert not (tmp_path / "made").exists()


def test_the_file_may_have_an_extension_or_follow_an_option():
    assert CommandOracle(["sh", "-c", 'case "$0" in --in=/*.json) ;; *) exit 1;; esac', "--in={}.json"])("")


@pytest.mark.parametrize(
    ("oracle", "message"),
    [
        ("./no-such-program", "cannot start"),
        ("true", "accepts everything"),
        ("sh -c 'echo bad token >&2; exit 3'", "rejects the example 'ab' (exit status 3, 'bad token')"),
        ("cat | wc", "not run by a shell"),
        ("grep 'a", "Close its quotes"),
        ("", "empty"),
    ],
)
def test_a_useless_oracle_is_explained(learn, oracle, message):
    result = learn(oracle)
    assert result.exit_code == 2 and message in result.stderr and not Path("g.xml").exists()


@pytest.mark.parametrize("limit", [("--oracle-timeout", 0.5), ("--time-limit", 1.5)])
def test_an_oracle_that_hangs_is_ended_with_its_children(learn, limit):
    result = learn(script("sleep 60 & echo $! $$ >> pids; wait"), *limit)
    assert result.exit_code == 2 and "the oracle hangs" in result.stderr
    assert none_left("pids")


def test_a_hang_on_some_texts_keeps_the_grammar(learn):
    oracle = script(f'text=$(cat); [ "$text" = b ] && {{ echo $$ >> pids; exec sleep 60; }}; echo "$text" | {GREP}')
    result = learn(oracle, "--oracle-timeout", 2)
    assert result.exit_code == 0 and "no answer in time" in result.stderr
    assert Grammar.load("g.xml").accepts("aaaaab") and none_left("pids")


def test_a_function_that_hangs_is_left_behind():
    released, calls = threading.Event(), []

    def oracle(text):
        calls.append(text)
        return released.wait() if len(calls) == 12 else text in ("ab", "aaab")

    grammar = Grammar.learn(Sample(["ab", "aaab"]), oracle=oracle, oracle_timeout=0.3, jobs=2)
    released.set()
    assert grammar.accepts("aaab") and "the oracle hung" in " ".join(grammar.origin.account["notes"])


@pytest.mark.parametrize(("oracle", "message"), [(int, "raised ValueError"), ("grep a", "CommandOracle")])
def test_a_bad_function_is_explained(oracle, message):
    with pytest.raises(MetaError, match=message):
        Grammar.learn(Sample(["ab"]), oracle=oracle)
