"""Grammars that version 0.1.0 learned, trained or converted open whole, and answer as they did.

There is one for each tokeniser of that version. The files in `stored` are never made again.
"""

import json
from pathlib import Path

import pytest

from meta import Grammar

STORED = Path(__file__).parent / "stored"
RECORDS = json.loads((STORED / "answers.json").read_text("utf-8"))


@pytest.mark.parametrize("name", RECORDS)
def test_a_grammar_answers_as_it_did(name):
    grammar = Grammar.load(STORED / f"{name}.xml")
    for text, expected in RECORDS[name]["answers"].items():
        parse = grammar.parse(text)
        assert list(grammar.sentence(text)) == expected["tokens"]
        assert (parse.accepted, parse.count) == (expected["trees"] > 0, expected["trees"])
        if "tree" in expected:
            assert str(parse.tree) == expected["tree"]
        if "log_probability" in expected:
            assert parse.log_probability == pytest.approx(expected["log_probability"])


@pytest.mark.parametrize("name", RECORDS)
def test_a_grammar_opens_whole_and_can_be_saved_again(name, tmp_path):
    grammar = Grammar.load(STORED / f"{name}.xml")
    assert len(grammar.rules) == RECORDS[name]["rules"]
    assert (grammar.origin and grammar.origin.strategy) == RECORDS[name]["strategy"]
    grammar.save(tmp_path / "again.xml")
    again = Grammar.load(tmp_path / "again.xml")
    assert (again, again.origin) == (grammar, grammar.origin)
