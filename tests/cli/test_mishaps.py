"""What the surroundings do to a running command: nothing is lost, and no traceback appears."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals")
GRAMMAR = "S -> 'é' S | 'b'\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    Path("g.cfg").write_text(GRAMMAR, encoding="utf-8")
    Path("out.txt").write_text("old\n")


def shell(line):
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("meta --help > /dev/full", 2),
        ("meta generate g.cfg > /dev/full", 2),
        ("meta generate missing.cfg 2> /dev/full", 2),
        ("ulimit -f 1; meta generate g.cfg -n 1000 -o out.txt", 2),
        ("meta generate g.cfg -n 99999999 | head -n 1", 141),
        ("meta generate g.cfg >&-", 0),
        ("meta parse g.cfg <&-", 2),
        ("LC_ALL=C meta generate g.cfg | LC_ALL=C meta parse g.cfg", 0),
    ],
)
def test_broken_streams_and_full_disks(line, status):
    assert shell(line).returncode == status
    assert (sorted(path.name for path in Path().iterdir()), Path("out.txt").read_text()) == (
        ["g.cfg", "out.txt"],
        "old\n",
    )


def test_a_terminal_is_shown_control_characters_and_a_pipe_gets_them():
    Path("red.cfg").write_text("S -> '\x1b[31m'")
    screen, terminal = os.openpty()
    subprocess.run(["meta", "generate", "red.cfg", "-n", "1"], stdout=terminal, check=True)
    assert os.read(screen, 100) == b"\\x1b[31m\r\n"
    assert shell("meta generate red.cfg -n 1").stdout == "\x1b[31m\n"
    os.close(screen), os.close(terminal)


def test_naming_standard_output_does_not_replace_the_file_behind_it():
    shell("meta generate g.cfg -n 1 --length 1 -o /dev/stdout >> out.txt")
    assert Path("out.txt").read_text() == "old\nb\n"


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_save_that_is_cut_short_keeps_the_old_file(blow, status):
    command = ["meta", "generate", "g.cfg", "-n", "99999999", "-o", "out.txt"]

    def heed_ctrl_c():  # a job in the background inherits ignoring it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def is_writing():
        try:
            return any(path.stat().st_size for path in Path().glob(".meta-*"))
        except FileNotFoundError:  # the empty file that tried whether the folder can be written
            return False

    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as process:
        while process.poll() is None and not is_writing():
            time.sleep(0.02)
        process.send_signal(blow)
        assert b"Traceback" not in process.communicate()[1]
    assert (process.returncode, Path("out.txt").read_text()) == (status, "old\n")


@pytest.mark.parametrize(
    "line",
    ["generate g.cfg -o ./g.cfg", "parse g.cfg out.txt -o out.txt", "tag train g.cfg -o g.cfg",
     "compare out.txt --csv out.txt"],
)  # fmt: skip
def test_an_output_never_replaces_an_input(meta, line):
    result = meta(*line.split())
    assert (result.exit_code, "also an input" in result.stderr) == (2, True)
    assert (Path("g.cfg").read_text(encoding="utf-8"), Path("out.txt").read_text()) == (GRAMMAR, "old\n")


@pytest.mark.parametrize(
    "line",
    ["learn s.tsv --strategy rpni -o o.xml.gz", "grammar convert o.cfg --cnf -o o.cfg", "grammar show g.cfg -o o.html",
     "parse g.cfg -s b -o o.svg", "phonetic alphabet --plot o.svg", "inflect train s.tsv --strategy rules -o o.model"],
)  # fmt: skip
def test_every_kind_of_file_is_whole_on_disk_before_it_replaces_the_old(meta, monkeypatch, line):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    Path("s.tsv").write_text("ab\tyes\nba\tno\n")
    (old := Path(line.split()[-1])).write_text("S -> 'a' S |")
    monkeypatch.setattr(os, "fsync", interrupt)
    assert (meta(*line.split()).exit_code, old.read_text(), list(Path().glob(".meta-*"))) == (130, "S -> 'a' S |", [])


def test_a_grammar_may_be_converted_in_place(meta):
    assert meta("grammar", "convert", "g.cfg", "--tokens", "chars", "-o", "g.cfg").exit_code == 0
    assert Path("g.cfg").read_text(encoding="utf-8") == f"#%tokens chars\n{GRAMMAR}"


def test_a_comparison_needs_no_home(meta, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", "/dev/null")
    result = meta("compare", "g.cfg", "-l", "rpni", "--seeds", 1, "--size", 10, "--jobs", 1)
    assert (result.exit_code, "rpni" in result.stdout) == (0, True)
