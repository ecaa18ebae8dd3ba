"""Small grammars with right answers, one for each kind of fault that users report in other tools."""

import json
import math
from pathlib import Path

import pytest

from meta import Grammar, MetaError, Tree, generate, to_cnf
from meta.grammar.analysis.listing import all_sentences
from meta.grammar.model.parser import parsers
from meta.grammar.transforms.cnf import is_cnf

ALL = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
CASES = {case["name"]: case for case in ALL if "error" not in case}
FAULTS = {case["name"]: case for case in ALL if "error" in case}
CONTEXT_FREE = [name for name in CASES if name != "three-equal-runs"]
PARSERS = ["auto", "automaton", "bottom-up", "cyk", "earley", "search", "top-down"]
FITTING = [
    (name, parser)
    for name, case in CASES.items()
    for parser in PARSERS
    if not parsers.get(parser).objection(Grammar.from_text(case["grammar"]))
]


def verdicts(case):
    """What each sentence that the case names must get."""
    named = [*case.get("accept", []), *case.get("best_probability", {}), *case.get("total_probability", {})]
    counted = {sentence: count != 0 for sentence, count in case.get("count", {}).items()}
    return dict.fromkeys(named, True) | dict.fromkeys(case.get("reject", []), False) | counted


def check_totals(grammar, case, parser="auto"):
    assert grammar.accepts_many(list(verdicts(case)), parser) == list(verdicts(case).values())
    for sentence, total in case.get("total_probability", {}).items():
        assert math.exp(grammar.parse(sentence, parser).log_probability) == pytest.approx(total, rel=1e-9)


def check_everything(grammar, case, parser="auto"):
    check_totals(grammar, case, parser)
    for sentence, accepted in verdicts(case).items():
        parse = grammar.parse(sentence, parser)
        assert parse.accepted is accepted
        assert (parse.rejection is None) is accepted
        if grammar.is_context_free:
            assert Tree.from_text(str(parse.tree)).leaves() == sentence.split() if accepted else parse.tree is None
    for sentence, count in case.get("count", {}).items():
        assert grammar.parse(sentence, parser).count == (math.inf if count == "inf" else count)
    for sentence, best in case.get("best_probability", {}).items():
        assert math.exp(grammar.parse(sentence, parser).best_log_probability) == pytest.approx(best, rel=1e-9)
    for sentence, tree in case.get("best_tree", {}).items():
        assert str(grammar.parse(sentence, parser).tree) == tree


@pytest.mark.parametrize(("name", "parser"), FITTING)
def test_through_every_parser_that_fits(name, parser):
    check_everything(Grammar.from_text(CASES[name]["grammar"]), CASES[name], parser)


def test_every_parser_fits_some_cases():
    assert all(sum(parser == used for _, used in FITTING) >= 5 for parser in PARSERS)


@pytest.mark.parametrize("name", CONTEXT_FREE)
def test_through_normal_form_and_saving(name, tmp_path):
    converted = to_cnf(Grammar.from_text(CASES[name]["grammar"]))
    assert is_cnf(converted)
    check_totals(converted, CASES[name])
    for file in tmp_path / "g.xml", tmp_path / "g.cfg":
        converted.save(file)
        check_totals(Grammar.load(file), CASES[name])


@pytest.mark.parametrize("extension", ["jff", "gr"])
def test_awkward_terminals_are_kept_or_refused_by_narrower_formats(extension, tmp_path):
    case, file = CASES["quotes-and-markup-in-terminals"], tmp_path / f"g.{extension}"
    try:
        Grammar.from_text(case["grammar"]).save(file)
    except MetaError:
        assert not file.exists()
    else:
        check_totals(Grammar.load(file), case)


def test_generation_reaches_the_short_sentences():
    case = CASES["generate-recursion-first"]
    grammar = Grammar.from_text(case["grammar"])
    assert sorted(map(str, all_sentences(grammar, 3))) == sorted(case["accept"])
    assert all(grammar.accepts_many(generate(grammar, 20)))


def test_generation_from_an_empty_language_says_so():
    with pytest.raises(MetaError, match="language is empty"):
        generate(Grammar.from_text(CASES["empty-language"]["grammar"]), 1)


@pytest.mark.parametrize("extension", ["xml", "cfg"])
@pytest.mark.parametrize("name", CASES)
def test_through_saving(name, extension, tmp_path):
    Grammar.from_text(CASES[name]["grammar"]).save(tmp_path / f"g.{extension}")
    check_everything(Grammar.load(tmp_path / f"g.{extension}"), CASES[name])


@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_named(name):
    with pytest.raises(MetaError, match=FAULTS[name]["error"]):
        Grammar.from_text(FAULTS[name]["grammar"])
