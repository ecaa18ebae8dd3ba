import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from meta import CommandOracle, Grammar, MembershipOracle, MetaError, OutOfQuestions, Run, ServerOracle
from meta.grammar.model.run import Deadline

pytestmark = pytest.mark.skipif(not psutil.POSIX, reason="the oracles here are grep and sh")
SERVER = """
import os, sys, time
for turn, length in enumerate(iter(sys.stdin.buffer.readline, b"")):
    text = sys.stdin.buffer.read(int(length)).decode()
    if text == "crash": os.kill(os.getpid(), 9)
    if text == "hang": time.sleep(60)
    if text == "worn" and turn: sys.exit()
    print("hello" if text == "chat" else "invalid odd length" if len(text) % 2 else "valid", flush=True)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def script(text):
    Path("oracle.sh").write_text(text)
    return CommandOracle("sh oracle.sh")


def server():
    return ServerOracle([sys.executable, "-S", "-c", SERVER])


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize(
    "make", [server, lambda: CommandOracle("grep -qxE '(..)*'"), lambda: lambda t: len(t) % 2 == 0]
)
def test_answers_and_budget_do_not_depend_on_the_kind_or_the_jobs(make, jobs):
    rng, ask, answered = random.Random(0), MembershipOracle(Run(oracle=make(), jobs=jobs, oracle_budget=45)), set()
    with pytest.raises(OutOfQuestions, match="budget of 45"):
        while True:
            texts = ["a" * rng.randint(1, 99) for _ in range(6)]
            for text, answer in zip(texts[: rng.randint(1, 6)], ask.each(texts), strict=False):
                assert answer == (len(text) % 2 == 0)
                answered.add(text)
    assert len(answered) == 43  # and two were asked again


def test_a_server_is_started_again_and_blamed_only_for_what_kills_it():
    oracle = server()
    ask = MembershipOracle(Run(oracle=oracle, oracle_timeout=1))
    texts = ["é\n", "crash", "", "worn", "hang", "x" * 300_000, "x"]
    assert list(ask.each(texts)) == [True, False, True, True, False, True, False]
    assert {text: reply.verdict for text, reply in oracle.failures.items()} == {"crash": "crash", "hang": "hang"}
    assert ask.complaint("x") == " ('odd length')"
    with pytest.raises(MetaError, match="answered 'hello'"):
        ask("chat")


@pytest.mark.parametrize(
    ("death", "how"),
    [("kill -KILL $$", "signal SIGKILL"), ("exit 139", "signal SIGSEGV"), ("./missing", "exit status 127")],
)
def test_a_crash_is_reported_and_its_text_kept(death, how):
    oracle = script(f'[ "$(cat)" != secret ] || {death}')
    ask = MembershipOracle(Run(oracle=oracle))
    assert list(ask.each(["a", "secret", "b"])) == [True, False, True]
    assert f"crashed on 1 of the texts ({how})" in ask.notes()[0] and "secret" not in str(ask.notes())
    assert list(oracle.failures) == ["secret"]
    with pytest.raises(MetaError, match="crashed on 'secret'"):
        oracle("secret")


def test_an_oracle_that_stops_working_has_not_said_no():
    ask = MembershipOracle(Run(oracle=script("exit 0")))
    assert ask("a")
    script("exit 126")
    with pytest.raises(OutOfQuestions, match=r"stopped working \(exit status 126"):
        ask("b")
    assert ask.known("b") is None


def test_a_script_that_never_could_start_its_program_is_an_error():
    with pytest.raises(MetaError, match=r"cannot start \(exit status 127, .*missing"):
        MembershipOracle(Run(oracle=script("./missing")))("a")


def test_the_command_line_takes_a_function_and_keeps_crashing_texts(meta):
    Path("in.txt").write_text("ab\naaab\n")
    Path("own_check.py").write_text("import re\nvalid = re.compile('a+b').fullmatch")
    assert meta("learn", "in.txt", "--oracle-function", "own_check.py:valid", "-o", "g.xml").exit_code == 0
    assert Grammar.load("g.xml").accepts_many(["aaaaab", "abb"]) == [True, False]
    assert "cannot be loaded" in meta("learn", "in.txt", "--oracle-function", "own_check:other").stderr
    script('text=$(cat); [ "$text" = b ] && kill -KILL $$; echo "$text" | grep -qxE "a+b"')
    assert "SIGKILL" in meta("learn", "in.txt", "--oracle", "sh oracle.sh").stderr
    assert [path.read_text() for path in Path("oracle-failures").glob("crash-*")] == ["b"]


@pytest.mark.parametrize(("function", "kept"), [("json:loads", ["0", "false"]), ("ast:parse", ["0", "a", "false"])])
def test_a_parser_that_raises_serves_as_an_oracle(meta, function, kept):
    Path("g.cfg").write_text("S -> '0' | 'false' | 'a' | '('")
    assert sorted(meta("generate", "g.cfg", "--all", "--oracle-function", function).stdout.split()) == kept


def test_an_oracle_that_answers_both_ways_is_noticed():
    rng = random.Random(0)
    ask = MembershipOracle(Run(oracle=lambda text: int(text) % 2 ^ (rng.random() < 0.05)))
    with pytest.raises(MetaError, match="both ways"):
        list(ask.each(map(str, range(2000))))


@pytest.mark.parametrize("ending", ["2>&1", ">/dev/null 2>&1", "> /dev/null", "&>/dev/null", "< {}"])
def test_redirections_that_change_nothing_are_dropped(ending):
    oracle = CommandOracle(f"grep -qxF '2>&1 |' {ending}")
    assert (oracle("2>&1 |"), oracle("other")) == (True, False)


@pytest.mark.parametrize("command", ["cat|wc", "true >log", "true; false", "true 2>>log"])
def test_other_shell_signs_are_refused(command):
    with pytest.raises(MetaError, match="not run by a shell"):
        CommandOracle(command)


def test_files_that_a_command_leaves_are_gone_by_the_next_text():
    oracle = CommandOracle(["sh", "-c", 'mkdir "$0.out"', "{}"])
    assert oracle("a") and oracle("b")


@pytest.mark.parametrize("blow", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_hanging_oracle_dies_with_this_process(blow):
    Path("oracle.sh").write_text("sleep 60 & echo $! $1 > pid.tmp; mv pid.tmp pid; wait")
    program = "from meta import CommandOracle; CommandOracle('sh oracle.sh {}')('a')"
    with subprocess.Popen(
        [sys.executable, "-c", program], preexec_fn=lambda: signal.signal(1, signal.SIG_DFL)
    ) as asker:
        while not Path("pid").exists():
            time.sleep(0.02)
        time.sleep(0.05)
        pid, file = Path("pid").read_text().split()
        asker.send_signal(getattr(signal, blow))

    def lingers():
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE or Path(file).exists()
        except psutil.NoSuchProcess:
            return Path(file).exists()

    assert any(time.sleep(0.05) or not lingers() for _ in range(200))


def test_one_job_calls_a_function_on_the_callers_thread():
    database = sqlite3.connect(":memory:")

    def oracle(text):
        return database.execute("SELECT ? IN ('ab', 'aab')", [text]).fetchone()[0]

    assert Grammar.learn(["ab", "aab"], oracle=oracle, jobs=1).accepts("aab")
    with pytest.raises(MetaError, match="--jobs 1"):
        Grammar.learn(["ab", "aab"], oracle=oracle, jobs=2)
    database.close()


@pytest.mark.skipif(threading.current_thread() is not threading.main_thread(), reason="only it gets signals")
def test_a_function_that_hangs_on_the_main_thread_is_interrupted():
    ask = MembershipOracle(Run(oracle=lambda text: text == "a" or time.sleep(60), oracle_timeout=0.1))
    assert ask.supervise(lambda: [ask("b"), ask("a")]) == [False, True]
    assert ask.unanswered == ["b"]


def test_ctrl_c_in_a_function_ends_the_questions():
    def oracle(text):
        raise KeyboardInterrupt

    run = Run(oracle=oracle)
    with pytest.raises(OutOfQuestions):
        MembershipOracle(run)("a")
    assert run.deadline.is_called_off


def test_a_later_deadline_lets_the_questions_go_on():
    ask = MembershipOracle(Run(oracle=str.isalpha))
    ask.deadline = Deadline(0)
    with pytest.raises(OutOfQuestions):
        ask("a")
    ask.deadline = Deadline()
    assert ask("a")
