"""Made-up logs in common formats. Each maker gives a line, the name of its kind, and some values that it has."""

import json
import random
import uuid
from datetime import datetime, timedelta

from tests.benchmarks.values import HEX, NAMES, WORDS, some

AGENTS = [
    "Mozilla/5.0 (X11; Linux x86_64; rv:{}.0) Gecko/20100101 Firefox/{}.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.{} Safari/537.36",
    "curl/8.{}.{}",
    "Mozilla/5.0 (compatible; SomeBot/{}.{}; +http://bot.example.org/)",
]


def address(r):
    return ".".join(str(r.randint(1, 254)) for _ in range(4))


def place(r):
    return "/" + "/".join(r.choices(WORDS, k=r.randint(1, 3)))


def message(r):
    kind, values = r.choice(
        [
            ("Accepted key for {} from {} port {}", [r.choice(NAMES), address(r), r.randrange(65536)]),
            ("cache miss for {} after {}", [uuid.UUID(int=r.getrandbits(128)), f"{r.randrange(900)}ms"]),
            ("Wrote {} bytes to {}", [r.randrange(10**6), place(r) + ".dat"]),
            ("moved {} from queue {} to worker {}", [r.choice(WORDS), r.choice(WORDS), r.choice(NAMES)]),
            ("login user={} token={} retries={}", [r.choice(NAMES), some(r, HEX[10:] + "xyz", 9), r.randrange(4)]),
            ("Worker started", []),
            ("Worker stopped", []),
        ]
    )
    return kind.format(*values), kind, list(map(str, values))


def headed(header):
    def make(r, time):
        text, kind, values = message(r)
        level, source = r.choice(["INFO", "INFO", "WARN", "ERROR"]), r.choice(["store", "gate", "queue"])
        facts = {"t": time, "level": level, "source": source, "pid": r.randint(100, 30000), "ms": r.randrange(1000)}
        return header(**facts) + text, kind, values

    return make


def access(r, time):
    method, path, client = r.choice(["GET", "GET", "POST"]), r.choice([place(r), place(r), "/"]), address(r)
    agent = r.choice(AGENTS).format(r.randint(1, 3), r.randint(1, 2))
    referrer, user = r.choice(["-", "https://example.org" + place(r)]), r.choice(["-", "-", r.choice(NAMES)])
    request = f'"{method} {path} HTTP/1.1" {r.choice([200, 304, 404])} {r.choice(["-", r.randrange(9999)])}'
    line = f'{client} - {user} [{time:%d/%b/%Y:%H:%M:%S} +0000] {request} "{referrer}" "{agent}"'
    return line, "request", [client, method, path, agent]


def structured(write):
    def make(r, time):
        kind, fields = r.choice(
            [
                ("request served", {"path": place(r), "status": r.choice([200, 404]), "user": r.choice(NAMES)}),
                ("cache is full", {"size": r.randrange(10**6)}),
                ("cache is empty", {"size": r.randrange(10)}),
                ("job failed", {"job": r.choice(WORDS), "error": " ".join(r.choices(WORDS, k=r.randint(2, 5)))}),
            ]
        )
        row = {"time": f"{time:%Y-%m-%dT%H:%M:%S}Z", "level": r.choice(["info", "warn"]), "msg": kind, **fields}
        return write(row), kind, [str(value) for value in [row["time"], *fields.values()]]

    return make


def logfmt(row):
    return " ".join(f'{key}="{value}"' if " " in str(value) else f"{key}={value}" for key, value in row.items())


FORMATS = {
    "syslog": headed(lambda t, source, pid, **_: f"{t:%b} {t.day:2} {t:%H:%M:%S} gate {source}d[{pid}]: "),
    "python": headed(lambda t, level, source, ms, **_: f"{t:%F %T},{ms:03} - app.{source} - {level} - "),
    "python default": headed(lambda level, source, **_: f"{level}:{source}:"),
    "log4j": headed(lambda t, level, source, pid, ms: f"{t:%F %T}.{ms:03} {level:5} [pool {pid}] org.ex.{source} - "),
    "brackets": headed(lambda t, level, source, **_: f"[{t:%FT%T}][{level:5}][{source:8}] "),
    "pipes": headed(lambda t, source, pid, ms, **_: f"{t:%Y%m%d}-{t.hour}:{t.minute}:{t.second}:{ms}|{source}|{pid}|"),
    "spaced pipes": headed(lambda t, level, source, ms, **_: f"{t:%F %T}.{ms:03} | {level:8} | {source}:run:{ms} - "),
    "tabs": headed(lambda t, level, source, **_: f"{t.timestamp():.3f}\t{level}\t{source}\t"),
    "padded": headed(lambda t, level, source, pid, ms: f"{t:%m-%d %T}.{ms:03} {pid:5} {pid:5} {level[0]} {source}: "),
    "glog": headed(lambda t, level, source, pid, ms: f"{level[0]}{t:%m%d %T}.{ms:06} {pid:7} {source}.go:{ms}] "),
    "twelve hours": headed(
        lambda t, level, **_: f"{t.month}/{t.day}/{t.year} {t.hour % 12 or 12}:{t:%M:%S %p} {level} "
    ),
    "labelled": headed(lambda t, source, pid, ms, **_: f"<{ms % 190}>1 {t:%FT%T}Z box {source} {pid} - - "),
    "uptime": headed(lambda t, ms, **_: f"[{t.timestamp() % 99999:5.0f}.{ms:06}] "),
    "bare": headed(lambda **_: ""),
    "access": access,
    "json": structured(lambda row: json.dumps(row, separators=(",", ":"))),
    "spaced json": structured(json.dumps),
    "logfmt": structured(logfmt),
}
FIRST_DAY, ANOTHER_DAY = datetime(2026, 3, 12, 10, 10), datetime(2027, 11, 1, 23, 55)


def made_up(format, count, start=FIRST_DAY, seed=0):
    r = random.Random(seed)
    return [FORMATS[format](r, start + timedelta(seconds=3 * at)) for at in range(count)]
