"""Patterns from a column of typed values, with no negatives and no oracle, beside grex.

Recall is on 300 new values. Caught is the share of 300 values with a slip (a character dropped, added or replaced, so
that the kind's own pattern fails) that are rejected. A kind is right if both reach 0.95.
"""

import random
import re
import statistics
import string
import time

from meta import Grammar, Sample, generate
from tests.benchmarks.harness import main

NAMES = re.findall(r"\w+", "ana bo carl dee emil fay gus hana ivo jo kai lena milo nora otto pia quin rosa sam tove")
NAMES += ["ulla", "vik", "wen", "yara", "zed"]
WORDS = re.findall(r"\w+", "api blog cart docs edit feed help home img item list login news order page search shop")
WORDS += ["static", "tag", "user", "view"]
HEX, UPPER, DIGITS = "0123456789abcdef", string.ascii_uppercase, string.digits


def some(r, letters, least, most=None):
    return "".join(r.choices(letters, k=r.randint(least, most or least)))


def maybe(r, text, chance=0.3):
    return text if r.random() < chance else ""


def version(r):
    numbers = f"{r.randint(0, 12)}.{r.randint(0, 30)}.{r.randint(0, 15)}"
    return numbers + maybe(r, f"-{r.choice(['rc', 'beta'])}.{r.randint(1, 5)}")


def email(r):
    name = r.choice(NAMES) + maybe(r, "." + r.choice(NAMES), 0.5) + maybe(r, some(r, DIGITS, 1, 2))
    return f"{name}@{r.choice(WORDS)}.example.{r.choice(['com', 'org', 'net'])}"


def url(r):
    place = f"https://{r.choice(WORDS)}.example.org/" + "/".join(r.choices(WORDS, k=r.randint(1, 4)))
    query = "&".join(f"{r.choice(WORDS)}={r.randint(1, 999)}" for _ in range(r.randint(1, 3)))
    return place + maybe(r, "?" + query, 0.5)


def cron(r):
    return " ".join(r.choice(["*", "*", str(r.randint(1, n)), f"*/{r.randint(2, 6)}"]) for n in (59, 23, 28, 12, 6))


def ranges(r):
    def one():
        first = r.randint(1, 400)
        return f"{first}" + maybe(r, f"-{first + r.randint(1, 30)}", 0.5)

    return ",".join(one() for _ in range(r.randint(1, 5)))


def clock(r):
    return f"{r.randrange(24):02}:{r.randrange(60):02}:{r.randrange(60):02}"


def date(r):
    return f"{r.randint(1995, 2030)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}"


def stamp(r):
    return f"{date(r)}T{clock(r)}{maybe(r, '.' + some(r, DIGITS, 3), 0.5)}{r.choice(['Z', '+02:00', '-05:00'])}"


def isbn(r):
    start = f"{r.choice([978, 979])}-{r.randint(0, 4)}"
    length = r.randint(2, 5)
    return f"{start}-{some(r, DIGITS, length)}-{some(r, DIGITS, 8 - length)}-{r.randint(0, 9)}"


def duration(r):
    return maybe(r, f"{r.randint(1, 23)}h", 0.5) + maybe(r, f"{r.randint(1, 59)}m", 0.6) + f"{r.randint(0, 59)}s"


# A pattern is wider than its maker, so that only a slip that anyone would call one counts.
KINDS = {
    "date": (r"\d{4}-\d\d-\d\d", date),
    "ipv4": (r"\d{1,3}(\.\d{1,3}){3}", lambda r: ".".join(str(r.randint(0, 255)) for _ in range(4))),
    "uuid": (
        r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        lambda r: "-".join(some(r, HEX, n) for n in (8, 4, 4, 4, 12)),
    ),
    "address": (r"0x[0-9a-f]{8}", lambda r: "0x" + some(r, HEX, 8)),
    "version": (r"\d+\.\d+\.\d+(-[\w.-]+)?", version),
    "email": (r"[\w.+-]+@[\w-]+(\.[\w-]+)+", email),
    "order": (
        r"[A-Z]{3}-\d{4}-\d{6}",
        lambda r: f"{r.choice(['ORD', 'RET'])}-{r.randint(2019, 2027)}-{some(r, DIGITS, 6)}",
    ),
    "price": (r"\$\d{1,3}(,\d{3})*\.\d\d|\$\d+\.\d\d", lambda r: f"${10 ** r.uniform(0, 6.5):,.2f}"),
    "phone": (
        r"\(\d{3}\) \d{3}-\d{4}|\d{3}-\d{3}-\d{4}",
        lambda r: r.choice(["({}) 555-01{}", "{}-555-01{}"]).format(r.randint(201, 989), some(r, DIGITS, 2)),
    ),
    "url": (r"https?://[\w.-]+(/[^\s]*)?", url),
    "cron": (r"((\*(/\d+)?|\d+(-\d+)?) ){4}(\*(/\d+)?|\d+(-\d+)?)", cron),
    "ranges": (r"\d+(-\d+)?(, ?\d+(-\d+)?)*", ranges),
}
MORE_KINDS = {
    "mac": (r"[0-9a-f]{2}(:[0-9a-f]{2}){5}", lambda r: ":".join(some(r, HEX, 2) for _ in range(6))),
    "stamp": (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)", stamp),
    "colour": (r"#([0-9A-F]{3}){1,2}", lambda r: "#" + some(r, HEX.upper(), r.choice([3, 6, 6]))),
    "postcode": (
        r"[A-Z]{1,2}\d{1,2} \d[A-Z]{2}",
        lambda r: f"{some(r, UPPER, 1, 2)}{r.randint(1, 29)} {r.randint(0, 9)}{some(r, UPPER, 2)}",
    ),
    "place": (r"-?\d+\.\d+, -?\d+\.\d+", lambda r: f"{r.uniform(-90, 90):.4f}, {r.uniform(-180, 180):.4f}"),
    "duration": (r"(\d+h)?(\d+m)?\d+s", duration),
    "path": (
        r"(/[\w.-]+)+",
        lambda r: "/" + "/".join(r.choices(WORDS, k=r.randint(1, 5))) + maybe(r, r.choice([".py", ".txt"]), 0.6),
    ),
    "size": (
        r"\d+(\.\d+)? [KMG]B",
        lambda r: f"{r.randint(1, 999)}{maybe(r, f'.{r.randint(1, 9)}', 0.5)} {r.choice('KMG')}B",
    ),
    "iban": (
        r"[A-Z]{2}\d\d( \d{4}){4} \d\d",
        lambda r: f"DE{some(r, DIGITS, 2)} {' '.join(some(r, DIGITS, n) for n in (4, 4, 4, 4, 2))}",
    ),
    "name": (
        r"[A-Z][a-z]*, [A-Z]\.( [A-Z]\.)?",
        lambda r: f"{r.choice(NAMES).title()}, {r.choice(UPPER)}.{maybe(r, f' {r.choice(UPPER)}.', 0.4)}",
    ),
    "us date": (r"\d\d?/\d\d?/\d{4}", lambda r: f"{r.randint(1, 12)}/{r.randint(1, 28)}/{r.randint(1990, 2030)}"),
    "settings": (
        r"\w+=\w+(;\w+=\w+)*",
        lambda r: ";".join(f"{r.choice(WORDS)}={r.randint(0, 99)}" for _ in range(r.randint(1, 4))),
    ),
}
LATER_KINDS = {
    "isbn": (r"97[89]-\d-\d{2,5}-\d{3,6}-\d", isbn),
    "plate": (r"[A-Z]{2}\d\d ?[A-Z]{3}", lambda r: f"{some(r, UPPER, 2)}{some(r, DIGITS, 2)} {some(r, UPPER, 3)}"),
    "network": (
        r"\d{1,3}(\.\d{1,3}){3}/\d\d?",
        lambda r: f"10.{r.randint(0, 255)}.{r.randint(0, 255)}.0/{r.randint(8, 30)}",
    ),
    "percent": (r"[-+]?\d+(\.\d+)?%", lambda r: f"{r.uniform(-40, 120):+.1f}%"),
    "science": (r"-?\d\.\d+e[-+]\d+", lambda r: f"{r.choice([-1, 1]) * 10 ** r.uniform(-20, 20):.3e}"),
    "cells": (
        r"[A-Z]+\d+(:[A-Z]+\d+)?",
        lambda r: ":".join(f"{some(r, UPPER, 1, 2)}{r.randint(1, 500)}" for _ in range(r.randint(1, 2))),
    ),
    "clock": (r"\d\d?:\d\d [AP]M", lambda r: f"{r.randint(1, 12)}:{r.randrange(60):02} {r.choice('AP')}M"),
    "ticket": (r"[A-Z]+-\d+", lambda r: f"{r.choice(WORDS).upper()}-{int(10 ** r.uniform(0, 4))}"),
    "image": (
        r"[\w.-]+/[\w.-]+(:[\w.-]+)?",
        lambda r: (
            f"{r.choice(NAMES)}/{r.choice(WORDS)}"
            + maybe(r, ":" + r.choice(["latest", f"{r.randint(0, 9)}.{r.randint(0, 20)}"]), 0.7)
        ),
    ),
    "colour call": (
        r"rgb\(\d{1,3}, ?\d{1,3}, ?\d{1,3}\)",
        lambda r: "rgb({}, {}, {})".format(*(r.randint(0, 255) for _ in range(3))),
    ),
    "zip": (r"\d{5}(-\d{4})?", lambda r: some(r, DIGITS, 5) + maybe(r, "-" + some(r, DIGITS, 4), 0.4)),
    "key": (r"[A-Za-z0-9+/]{22}==", lambda r: some(r, string.ascii_letters + DIGITS + "+/", 22) + "=="),
}
"""These were written before the method was tuned, and first run after."""


def slips(r, pattern, make):
    while True:
        value = make(r)
        at, letter = r.randrange(len(value)), r.choice(value + "xQ7 -.,:/")
        text = value[:at] + r.choice(["", letter, letter + value[at]]) + value[at + 1 :]
        if text and text == text.strip() and not re.fullmatch(pattern, text):
            yield text


def by_meta(examples):
    return Grammar.learn(Sample(examples), jobs=1, time_limit=5).accepts_many


def by_grex(examples):
    from grex import RegExpBuilder

    pattern = RegExpBuilder.from_test_cases(examples).with_conversion_of_digits().with_conversion_of_words().build()
    return lambda texts: [re.fullmatch(pattern, text) for text in texts]


def scored(kind, examples, seed, learn=by_meta):
    """Recall, the share of slips that is caught, and CPU seconds."""
    pattern, make = kind
    r, began = random.Random(seed), time.process_time()
    accepts = learn([make(r) for _ in range(examples)])
    seconds = time.process_time() - began
    recall = statistics.mean(map(bool, accepts([make(r) for _ in range(300)])))
    wrong = [text for text, _ in zip(slips(r, pattern, make), range(300), strict=False)]
    return recall, statistics.mean(not verdict for verdict in accepts(wrong)), seconds


def values(data):
    for title, kinds in ("first", KINDS), ("more", MORE_KINDS), ("later", LATER_KINDS):
        for examples in 20, 10:
            for learn in by_meta, by_grex:
                scores = {
                    name: [scored(kind, examples, f"{name}{n}", learn) for n in range(5)]
                    for name, kind in kinds.items()
                }
                right = {name: sum(min(score[:2]) >= 0.95 for score in own) for name, own in scores.items()}
                slowest = max(score[2] for own in scores.values() for score in own)
                missed = ", ".join(f"{name} {5 - count}" for name, count in right.items() if count < 5)
                print(f"{title}, {examples} examples, {learn.__name__[3:]}: {sum(right.values()) / 5} right")
                print(f"  slowest {slowest:.2f} s; missed in five draws: {missed}", flush=True)


def name(r):
    return "".join(r.choice("bcdfgklmnprstv") + r.choice("aeiou") for _ in range(r.randint(2, 4)))


def path(r):
    parts = (r.choice([name(r), name(r), r.randrange(9999), f"{name(r)}-{name(r)}"]) for _ in range(r.randint(1, 4)))
    return "".join(f"/{part}" for part in parts) + maybe(r, r.choice([".html", ".png", ".js"]), 0.5)


def rich_url(r):
    host = f"{maybe(r, f'{name(r)}.')}{name(r)}.{r.choice(['com', 'org'])}{maybe(r, f':{r.randrange(9000)}')}"
    query = "&".join(f"{name(r)}={r.choice([name(r), r.randrange(999)])}" for _ in range(r.randint(1, 3)))
    return f"{r.choice(['http', 'https'])}://{host}{maybe(r, path(r), 0.7)}{maybe(r, f'?{query}')}"


def setting(r):
    return ".".join(name(r) for _ in range(r.randint(1, 3))) + f"={r.choice([r.randrange(999), name(r), path(r)])}"


def command(r):
    options = " --force", " -v", f" --env={name(r)}", f" --retries {r.randint(1, 9)}", f" -o {path(r)}"
    return f"{r.choice(['deploy', 'sync'])}{''.join(r.sample(options, r.randint(0, 3)))} {name(r)}"


NAME, PART = "[a-z]+", "(?:[a-z]+|[0-9]+)"
PATH = rf"(?:/{PART}(?:-{PART})*)+(?:\.{NAME})?"
LINES = {
    "url": (rf"https?://(?:{NAME}\.)+{NAME}(?::\d+)?(?:{PATH})?(?:\?{NAME}={PART}(?:&{NAME}={PART})*)?", rich_url),
    "setting": (rf"{NAME}(?:\.{NAME})*=(?:{PART}|{PATH})", setting),
    "path": (PATH, path),
    "command": (rf"(?:deploy|sync)(?: --force| -v| --env={NAME}| --retries \d+| -o {PATH})* {NAME}", command),
}


def validator_scores(kind, seed):
    """Precision on what the grammar of fifty lines generates, and recall."""
    pattern, make = LINES[kind]
    r = random.Random(seed)
    grammar = Grammar.learn([make(r) for _ in range(50)], jobs=1)
    precision = statistics.mean(bool(re.fullmatch(pattern, str(line))) for line in generate(grammar, 300))
    return precision, statistics.mean(grammar.accepts_many([make(r) for _ in range(300)]))


def validators(data):
    for kind in LINES:
        precisions, recalls = zip(*(validator_scores(kind, seed) for seed in range(10, 15)), strict=True)
        print(f"{kind}: precision {statistics.mean(precisions):.3f}, recall {statistics.mean(recalls):.3f}")


if __name__ == "__main__":
    main(__doc__, values, validators)
