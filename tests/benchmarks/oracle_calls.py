"""Answers a second from each kind of oracle, beside a plain loop. Needs luac (Debian's lua5.4) and lupa."""

import subprocess
import sys
import tempfile
from pathlib import Path

from meta import CommandOracle, MembershipOracle, Run, ServerOracle
from tests.benchmarks.harness import best_time, main

SERVER = """
while true do
  local length = io.read("l")
  if not length then break end
  print(load(io.read(tonumber(length)), "", "t") and "valid" or "invalid")
  io.stdout:flush()
end
"""


def texts(count):
    return [f"local x{number} = f({number}, {'y' * (number % 2)})" for number in range(count)]


def plain_command(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_text(text)
        return subprocess.run(["luac", "-p", path], capture_output=True).returncode == 0


def calls(data):
    import lupa

    function = lupa.LuaRuntime().eval("function(text) return load(text, '', 't') ~= nil end")

    def through_meta(oracle, jobs):
        return lambda batch: list(MembershipOracle(Run(oracle=oracle, jobs=jobs)).each(batch))

    ways = [
        ("luac -p, a loop of subprocess.run", 1000, lambda batch: list(map(plain_command, batch))),
        *((f"--oracle, jobs={jobs}", 1000, through_meta(CommandOracle("luac -p {}"), jobs)) for jobs in (1, 2)),
        *((f"--oracle-server, jobs={n}", 20_000, through_meta(ServerOracle(["lua", "-e", SERVER]), n)) for n in (1, 2)),
        ("lupa, a plain loop", 100_000, lambda batch: list(map(function, batch))),
        ("--oracle-function", 100_000, through_meta(function, 1)),
    ]
    for name, count, answer in ways:
        batch = texts(count)
        seconds, answers = best_time(lambda: answer(batch))  # noqa: B023
        if answers != [number % 2 == 1 for number in range(count)]:
            sys.exit(f"{name} gave wrong answers")
        print(f"{name:40}{count / seconds:10,.0f}")


if __name__ == "__main__":
    main(__doc__, calls)
