"""Templates of real logs, and the speed of learning and extracting, beside Drain3.

The data folder has `logs/NAME.log.gz` and `logs/NAME.csv.gz` (Content, EventTemplate), from Loghub-2k.
"""

import csv
import gzip
import random
import re
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.harness import main, watched
from tests.benchmarks.peers import drain

LONG = 500_000


def by_meta(train, test):
    """The template of each test line, or None."""
    from meta import Grammar

    return [record.template for record in Grammar.learn(train).extract_many(test)]


def by_drain(train, test):
    miner = drain()
    own = [miner.add_log_message(line)["cluster_id"] for line in train]
    found = map(miner.drain.id_to_cluster.get, own) if test is train else (miner.match(line, "always") for line in test)
    return [cluster and cluster.get_template() for cluster in found]


def plain(template):
    """Whether `blk_<*>` or `<*>`, and how a run of variables is cut up, are matters of taste."""
    return re.sub(r"<\*>( <\*>)+", "<*>", " ".join("<*>" if "<*>" in word else word for word in template.split()))


def accuracies(guesses, truths):
    guessed, true = defaultdict(set), defaultdict(set)
    for at, (guess, truth) in enumerate(zip(guesses, truths, strict=True)):
        guessed[guess].add(at)
        true[truth].add(at)
    grouped = [lines for guess, lines in guessed.items() if guess and lines == true[truths[min(lines)]]]
    worded = {plain(g) for g, lines in guessed.items() if g and {plain(truths[at]) for at in lines} == {plain(g)}}
    return {
        "GA": sum(map(len, grouped)) / len(truths),
        "PA": statistics.mean(plain(guess or "") == plain(truth) for guess, truth in zip(guesses, truths, strict=True)),
        "FGA": 2 * len(grouped) / (len(guessed) + len(true)),
        "FTA": 2 * len(worded) / (len(guessed) + len(true)),
    }


def lines_of(log):
    return gzip.decompress(log.read_bytes()).decode().splitlines()


def scores(log, system):
    with gzip.open(log.with_name(log.name.replace(".log", ".csv")), "rt", encoding="utf-8-sig", newline="") as table:
        messages, truths = zip(*((row["Content"], row["EventTemplate"]) for row in csv.DictReader(table)), strict=True)
    lines, half = lines_of(log), len(truths) // 2
    figures = accuracies(system(messages, messages), truths)
    figures["lines"] = accuracies(system(lines, lines), truths)["GA"]
    seen = Counter(truths[:half])
    later = list(zip(system(lines[:half], lines[half:]), truths[half:], strict=True))
    known = [bool(template) for template, truth in later if seen[truth] >= 3]
    new = [not template for template, truth in later if not seen[truth]]
    return figures | {name: statistics.mean(rights) for name, rights in (("known", known), ("new", new)) if rights}


def templates(data):
    for system in by_meta, by_drain:
        columns = defaultdict(list)
        for log in sorted((data / "logs").glob("*.log.gz")):
            figures = scores(log, system)
            print(system.__name__[3:], log.name, *(f"{name} {value:.3f}" for name, value in figures.items()))
            for name, value in figures.items():
                columns[name].append(value)
        print("mean", *(f"{name} {statistics.mean(values):.3f}" for name, values in columns.items()), flush=True)


def lengthened(lines):
    """Lines drawn at random. Past the time stamp, digits are drawn anew from the fourth of a number on."""
    r = random.Random(0)
    for line in r.choices(lines, k=LONG):
        yield line[:16] + re.sub(r"(?<=\d{3})\d\d", lambda _: f"{r.randrange(100):02}", line[16:]) + "\n"


def speed(data):
    meta = str(Path(sys.executable).with_name("meta"))
    peer = [
        sys.executable,
        "-c",
        f"import sys; from {drain.__module__} import drain3_fields as run; run(sys.argv[1])",
    ]
    with tempfile.TemporaryDirectory() as folder:
        log, grammar = Path(folder, "a.log"), Path(folder, "g.xml")
        for name in "HDFS", "Mac":
            lines = lines_of(data / "logs" / f"{name}.log.gz")
            for count, text in (len(lines), [line + "\n" for line in lines]), (LONG, lengthened(lines)):
                log.write_text("".join(text), encoding="utf-8")
                commands = {
                    "learn": [meta, "learn", log, "-o", grammar],
                    "extract": [meta, "extract", grammar, log, "--json"],
                }
                for title, command in (*commands.items(), ("Drain3", [*peer, log])):
                    use = watched(command)
                    use = watched(command) if use.compiled else use
                    took = f"{use.seconds:.2f} s, CPU {use.cpu_seconds:.2f} s, {use.memory >> 20} MB"
                    print(f"{name} {count} {title}: {took}", flush=True)


if __name__ == "__main__":
    main(__doc__, templates, speed)
