"""One small table for each kind of fault that users report in other inflectors."""

import json
from pathlib import Path

import pytest

from meta.core.files import nfc
from meta_inflection import Inflector

CASES = json.loads((Path(__file__).parent / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    (tmp_path / "table.tsv").write_bytes(case["train"].encode())
    Inflector.train(tmp_path / "table.tsv").save(tmp_path / "model")
    inflector = Inflector.load(tmp_path / "model")
    for lemma, tag, form in case["expect"]:
        right = {nfc(row[2]) for row in case["expect"] if row[:2] == [lemma, tag]}
        assert inflector.inflect(lemma, tag) in right
        assert set(inflector.forms(lemma, tag)[: len(right)]) == right
        if (nfc(lemma), nfc(form)) in {entry[:2] for entry in inflector.entries}:
            assert nfc(lemma) in inflector.lemmas(form)
