import gzip
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from lark import Lark

from meta import Grammar, InputError, MetaError, Sample, generate, learn_logs
from meta.grammar.learning.records import recognition
from meta.grammar.learning.records.log_grammar import extended, log_grammar
from meta.grammar.learning.records.strategies import CommandLineStrategy, TemplateStrategy, ValueStrategy
from meta.grammar.model.run import Run
from meta_corpora import path
from tests.benchmarks.made_up_logs import ANOTHER_DAY, FORMATS, made_up
from tests.benchmarks.values import NAMES, name


def lines_of(format, count, **options):
    return [line for line, _, _ in made_up(format, count, **options)]


def stamped(messages):
    return [f"2026-03-12 10:{at // 60 % 60:02}:{at % 60:02} INFO {message}" for at, message in enumerate(messages)]


def rules_of(grammar, lines):
    return [record.rule for record in grammar.extract_many(lines)]


@pytest.mark.parametrize("format", FORMATS)
def test_one_hour_of_a_log_serves_for_another_day(format):
    grammar = Grammar.learn(lines_of(format, 150))
    assert grammar.origin.account["learner"] == "templates"
    later = made_up(format, 100, ANOTHER_DAY, seed=1)
    records = grammar.extract_many([line for line, _, _ in later])
    pairs = set()
    for record, (_, kind, values) in zip(records, later, strict=True):
        assert set(values) <= set(record.fields.values()), record
        pairs.add((record.template, kind))
    assert len(pairs) == len({kind for _, kind in pairs}) == len({template for template, _ in pairs})


@pytest.mark.parametrize("format", ["syslog", "pipes", "access", "json"])
def test_it_is_an_ordinary_grammar(format):
    lines = lines_of(format, 60)
    grammar = Grammar.learn(lines)
    assert Grammar.from_text(grammar.to_text()) == Grammar.from_text(grammar.to_text("xml"), "xml") == grammar
    assert all(grammar.accepts_many(list(map(str, generate(grammar, 30)))))
    assert Lark(grammar.to_text("lark")).parse(lines[0])


@pytest.mark.parametrize("space", " \xa0\u202f")
def test_the_half_of_the_day_belongs_to_the_stamp(space):
    stamps = [f"Mar 12, 2026 {at % 12 + 1}:00:{at:02}{space}{'AP'[at % 2]}M" for at in range(20)]
    lines = [f"{stamp} INFO job {at} done" for at, stamp in enumerate(stamps)]
    assert [record.fields["timestamp"] for record in Grammar.learn(lines).extract_many(lines)] == stamps


def test_the_ending_of_one_field_does_not_name_the_next():
    lines = stamped(f"unpacked lib{at}:amd64 1.{at}-{at}" for at in range(20))
    assert "amd64" not in Grammar.learn(lines).extract(lines[0]).fields


def test_an_access_log_has_its_usual_columns():
    lines = lines_of("access", 40)
    columns = "client identity user timestamp method path version status bytes referrer agent"
    assert " ".join(Grammar.learn(lines).extract(lines[0]).fields) == columns


def test_other_kinds_and_wrong_values_are_rejected():
    grammar = Grammar.learn(lines_of("python", 100))
    header = "2027-01-01 00:00:00,000 - app.x - INFO - "
    assert grammar.accepts(header + "Wrote 1 bytes to /a")
    wrong = [header + "Worker exploded", header + "Wrote many bytes to /a", header, "Worker started"]
    assert not any(grammar.accepts_many([*wrong, header.replace("-01-", "-13-") + "Worker started"]))


def test_messages_that_share_nothing_give_no_template_for_anything():
    r = random.Random(0)
    grammar = Grammar.learn(stamped(" ".join(name(r) for _ in range(r.randint(1, 6))) for _ in range(200)))
    assert not any(grammar.accepts_many(stamped(["disk", "disk on", "disk on fire"])))


def test_free_text_needs_words_before_it_and_is_reported():
    r = random.Random(0)
    lines = stamped("user wrote: " + " ".join(name(r) for _ in range(r.randint(1, 8))) for _ in range(40))
    grammar = Grammar.learn(lines)
    assert grammar.extract(stamped(["user wrote: It's 100% (new)!"])[0]).fields["wrote"] == "It's 100% (new)!"
    assert "Templates that end in free text: UserWrote." in grammar.origin.account["notes"]


def test_lists_and_units_make_no_new_templates():
    blocks = ["drop blocks " + " ".join(f"blk_{n}" for n in range(count)) + " now" for count in (1, 2, 5)]
    grammar = Grammar.learn(stamped([*blocks, "sent 12 bytes in time", "sent 2048 bytes (2 KB) in time"]))
    assert len(set(rules_of(grammar, stamped(["drop blocks b_1 b_2 b_3 now", "sent 9 bytes (1 MB) in time"])))) == 2
    assert len(grammar.rules) <= 9


def test_a_dump_is_one_field():
    r = random.Random(0)
    lines = stamped(f"state is {sign.join(f'{name(r)}={n}' for n in range(900))}" for sign in "  ,,")
    grammar = Grammar.learn(lines)
    assert grammar.size < 60


def test_no_secret_and_no_name_is_stored():
    r = random.Random(0)
    keys = [name(r) + name(r) for _ in range(3)]
    messages = ["connect password=sesame"] * 5 + ['config {"api_key": "open says me"}', "retry Bearer sesame"]
    messages += [f"rotated the shared phrase {key} today" for key in keys] + ["reset with token hunter2"]
    messages += [f"opened for user {user}" for user in NAMES[-5:]] + [f"Too many tries for {NAMES[-1]}"]
    stored = Grammar.learn(stamped(messages)).to_text("xml")
    assert [text for text in ("sesame", "says", "hunter2", *keys, *NAMES[-5:]) if text in stored] == []


def test_a_stack_trace_belongs_to_its_record():
    trace = ["java.io.IOException: disk 3 is full", "\tat a.B.c(B.java:12)", "\t... 4 more"]
    lines = [line for head in stamped(f"job {n} failed" for n in range(9)) for line in (head, *trace)]
    grammar = Grammar.learn(lines)
    records = grammar.extract_many([lines[0], trace[0], "    at x.Y.z(Native Method)", lines[4]])
    assert [(record.accepted, record.record) for record in records] == [(True, 1)] * 3 + [(True, 4)]
    whole = "\n".join(lines[:4])
    assert grammar.extract(whole).fields["continuation"] == "\n".join(trace)
    assert grammar.accepts(whole, "earley")
    assert not grammar.accepts_many(["\n".join(lines[:5])])[0]


def test_negatives_narrow_a_field():
    lines = stamped(f"load {n * 7 % 101} on node={name(random.Random(n))}" for n in range(60))
    grammar = Grammar.learn(Sample(lines, stamped(["load 101 on node=ab", "load 5 on node=A.1"])))
    assert grammar.origin.account["learner"] == "templates"
    assert grammar.accepts_many(stamped(["load 99 on node=zed", "load 250 on node=zed"])) == [True, False]


def test_extending_keeps_names_and_all_that_was_accepted():
    old = stamped(["job 1 failed", "job 2 failed", "opened for user ana", "Worker started"])
    new = stamped(["job a-7 failed", "opened for user bo", "job failed 3 times over", "Worker stopped"])
    first = Grammar.from_text(Grammar.learn(old).to_text().replace("JobFailed", "Failure"))
    second = first.learn(new)
    assert rules_of(second, old) == rules_of(first, old) == ["Failure", "Failure", "OpenedForUserAna", "WorkerStarted"]
    assert rules_of(second, new) == ["Failure", "OpenedForUserAna", "JobFailedTimesOver", "WorkerStopped"]
    assert "Widened templates: " in " ".join(second.origin.account["notes"])
    with pytest.raises(MetaError, match="only a grammar of a log"):
        Grammar.learn(new, "templates", extend=Grammar.from_text("S -> 'a'"))


PIECES = [
    *'ab7 .-/:="é٣\t_,|()[]\\<*>',
    " ",
    " ",
    "user ",
    "00",
    "1.5",
    "-2",
    "2026-01-02",
    "Jan",
    "x9",
    "password=",
    "\ufdd0",
]


def noise(r, count):
    some = r.sample(PIECES, 7)
    header = r.choice(["", "10:00:01 ", "[2026-01-02 10:00:01] INFO a: ", "2026-01-02 10:00:01|a|"])
    return [header * (r.random() < 0.9) + "".join(r.choices(some, k=r.randint(1, 9))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(25))
def test_any_lines_are_accepted_after_learning_or_extending(seed):
    r = random.Random(seed)
    lines = [line for line in noise(r, 80) if line.strip()]
    first = log_grammar(lines[:40])
    assert all(first.accepts_many(lines[:40]))
    assert all(extended(first, lines[40:]).accepts_many(lines))


def test_languages_are_not_taken_for_records():
    for language in "syntax-sql", "syntax-while", "syntax-arithmetic", "formal-sum", "syntax-flights":
        sample = Sample(map(str, generate(Grammar.load(path(f"{language}.cfg")), 200)))
        learners = TemplateStrategy(), ValueStrategy(), CommandLineStrategy()
        assert not any(learner.suitability(sample, Run()) for learner in learners), language


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Two logs, with a kind of line that comes only after the first lines."""
    monkeypatch.setattr(recognition, "FIRST_LINES", 40)
    lines = [*lines_of("syslog", 300), "Mar 13 00:00:00 gate cron[1]: disk 3 is full"]
    (logs := tmp_path / "logs").mkdir()
    (logs / "a.log").write_text("\n".join(lines[:100]))
    (logs / "b.log.gz").write_bytes(gzip.compress("\r\n".join(lines[100:]).encode()))
    return logs, lines


def test_files_are_streamed_until_every_line_fits(folder):
    logs, lines = folder
    grammar = learn_logs(logs)
    assert all(grammar.accepts_many(lines))
    assert grammar.origin.account["positives"] == len(lines)
    with ProcessPoolExecutor(1, get_context("spawn")) as workers:
        assert learn_logs(sorted(logs.iterdir()), executor=workers) == grammar


def test_a_long_sample_is_learned_as_its_file_is(tmp_path):
    lines = [*lines_of("syslog", recognition.FIRST_LINES), "Mar 13 00:00:00 gate cron[1]: disk 3 is full"]
    (tmp_path / "a.log").write_text("\n".join(lines))
    grammar = Grammar.learn(lines)
    assert all(grammar.accepts_many(lines))
    assert grammar.rules == learn_logs(tmp_path / "a.log").rules


def test_the_command_takes_a_folder_or_several_logs(folder, meta):
    logs, _ = folder
    assert "accepts 301 of 301" in meta("learn", logs, "-o", "g.xml").stderr
    assert "accepts 301 of 301" in meta("learn", *logs.iterdir()).stderr
    Path("new.log").write_text("Apr  1 00:00:00 gate cron[1]: fan 2 has stopped\n")
    assert "New templates: FanHasStopped." in meta("learn", "new.log", "--extend", "g.xml", "-o", "g.xml").stderr
    Path("words.txt").write_text("a b\n")
    assert "only if they are logs" in meta("learn", "words.txt", "words.txt").stderr


def test_an_empty_log_is_refused(tmp_path):
    (tmp_path / "a.log").write_text("\n")
    with pytest.raises(InputError, match="no lines"):
        learn_logs(tmp_path / "a.log")
