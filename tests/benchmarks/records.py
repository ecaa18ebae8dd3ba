"""Validators from fifty raw lines, without an oracle. Each kind of line has a maker and a regular expression."""

import random
import re
import statistics
import time
import uuid

from meta import Grammar, Sample, generate
from tests.benchmarks.harness import main

NAME, NUMBER = "[a-z]+", "[0-9]+"
PART = f"(?:{NAME}|{NUMBER})"
PATH = rf"(?:/{PART}(?:-{PART})*)+(?:\.{NAME})?"
CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]"
DAY, MONTH = "(?:0[1-9]|[12][0-9]|3[01])", "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
ADDRESS = rf"{NUMBER}(?:\.{NUMBER}){{3}}"


def name(r):
    return "".join(r.choice("bcdfgklmnprstv") + r.choice("aeiou") for _ in range(r.randint(2, 4)))


def maybe(r, text, chance=0.3):
    return text * (r.random() < chance)


def path(r):
    parts = (r.choice([name(r), name(r), r.randrange(9999), f"{name(r)}-{name(r)}"]) for _ in range(r.randint(1, 4)))
    return "".join(f"/{part}" for part in parts) + maybe(r, r.choice([".html", ".png", ".js"]), 0.5)


def clock(r):
    return f"{r.randrange(24):02}:{r.randrange(60):02}:{r.randrange(60):02}"


def address(r):
    return ".".join(str(r.randint(1, 254)) for _ in range(4))


def url(r):
    host = f"{maybe(r, f'{name(r)}.')}{name(r)}.{r.choice(['com', 'org'])}{maybe(r, f':{r.randrange(9000)}')}"
    query = "&".join(f"{name(r)}={r.choice([name(r), r.randrange(999)])}" for _ in range(r.randint(1, 3)))
    return f"{r.choice(['http', 'https'])}://{host}{maybe(r, path(r), 0.7)}{maybe(r, f'?{query}')}"


def web_log(r):
    when = f"{r.randint(1, 28):02}/{r.choice(['Mar', 'Apr'])}/2026:{clock(r)} +0000"
    request = f'"{r.choice(["GET", "POST"])} {path(r)} HTTP/1.1" {r.choice([200, 302, 404])} {r.randrange(99999)}'
    return f"{address(r)} - {maybe(r, name(r)) or '-'} [{when}] {request}"


def system_log(r):
    messages = f"Accepted key for {name(r)} from {address(r)}", f"({name(r)}) CMD ({path(r)})", f"Started {name(r)}."
    return (
        f"{r.choice(['Jan', 'Feb'])} {r.randint(1, 28):2} {clock(r)} init[{r.randrange(30000)}]: {r.choice(messages)}"
    )


def command(r):
    options = " --force", " -v", f" --env={name(r)}", f" --retries {r.randint(1, 9)}", f" -o {path(r)}"
    return f"{r.choice(['deploy', 'sync'])}{''.join(r.sample(options, r.randint(0, 3)))} {name(r)}"


KINDS = {
    "url": (
        url,
        rf"https?://(?:{NAME}\.)+{NAME}(?::{NUMBER})?(?:{PATH})?(?:\?{NAME}={PART}(?:&{NAME}={PART})*)?",
    ),
    "web log": (
        web_log,
        rf"{ADDRESS} - (?:-|{NAME}) \[{DAY}/{MONTH}/\d{{4}}:{CLOCK} \+\d{{4}}\] "
        r'"(?:GET|POST) /\S* HTTP/1\.1" \d{3} \d+',
    ),
    "system log": (
        system_log,
        rf"{MONTH} +\d+ {CLOCK} init\[\d+\]: "
        rf"(?:Accepted key for {NAME} from {ADDRESS}|\({NAME}\) CMD \({PATH}\)|Started {NAME}\.)",
    ),
    "setting": (
        lambda r: (
            ".".join(name(r) for _ in range(r.randint(1, 3))) + f"={r.choice([r.randrange(999), name(r), path(r)])}"
        ),
        rf"{NAME}(?:\.{NAME})*=(?:{PART}|{PATH})",
    ),
    "command": (command, rf"(?:deploy|sync)(?: --force| -v| --env={NAME}| --retries \d+| -o {PATH})* {NAME}"),
    "path": (path, PATH),
    "date": (
        lambda r: f"{r.randint(1, 28):02}/{r.randint(1, 12):02}/{r.randint(1990, 2030)}",
        rf"{DAY}/(?:0[1-9]|1[0-2])/\d{{4}}",
    ),
    "uuid": (lambda r: str(uuid.UUID(int=r.getrandbits(128))), "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    "mac": (lambda r: ":".join(f"{r.getrandbits(8):02x}" for _ in range(6)), "[0-9a-f]{2}(?::[0-9a-f]{2}){5}"),
}


def scored(kind, seed, count=50):
    """The grammar, its precision on what it generates, and its recall on new lines."""
    make, pattern = KINDS[kind]
    chance = random.Random(seed)
    grammar = Grammar.learn(Sample([make(chance) for _ in range(count)]), jobs=1, time_limit=20)
    precision = statistics.mean(bool(re.fullmatch(pattern, str(line))) for line in generate(grammar, 300))
    return grammar, precision, statistics.mean(grammar.accepts_many([make(chance) for _ in range(300)]))


def validators(data):
    for kind in KINDS:
        began = time.process_time()
        _, precisions, recalls = zip(*(scored(kind, seed) for seed in range(10, 15)), strict=True)
        means = statistics.mean(precisions), statistics.mean(recalls), (time.process_time() - began) / 5
        print("{:11} precision {:.3f}  recall {:.3f}  {:.1f} s".format(kind, *means), flush=True)


if __name__ == "__main__":
    main(__doc__, validators)
