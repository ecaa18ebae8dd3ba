import random

import pytest

from meta import MetaError
from meta_inflection import Inflector, evaluate


def test_general_rules_come_last_and_exceptions_stand_alone():
    rows = [(word, word + "s") for word in ("cat", "dog", "hen", "cow", "pig")]
    rows += [("box", "boxes"), ("tax", "taxes"), ("ox", "oxen")]
    lines = Inflector.train(rows, "rules", direction="inflect").rules().splitlines()[3:]
    assert [" ".join(line.split()) for line in lines] == [
        "[inflect]",
        "*x -> *xes # 2 of 3: box, tax",
        "* -> *s # 5 of 5: cat, dog, hen",
        "ox -> oxen",
    ]


def test_the_text_alone_gives_every_training_form_back(tmp_path):
    chance = random.Random(0)
    for _ in range(20):
        stems = {"".join(chance.choices("ab*#>-\\[ ", k=chance.randint(1, 4))).strip() or "a" for _ in range(30)}
        rows = [(stem, chance.choice(["{}#", "* {}", "{} -", "[{}", "x"]).format(stem), "T") for stem in sorted(stems)]
        trained = Inflector.train(rows, "rules")
        trained.save(tmp_path / "odd.rules")
        loaded = Inflector.load(tmp_path / "odd.rules")
        assert evaluate(loaded, rows).accuracy == evaluate(loaded, rows, "lemmatize").accuracy == 100
        assert loaded.rules().count("\n") == trained.rules().count("\n")


def test_rules_written_by_a_linguist(tmp_path):
    text = "[Inflect Ncnpny]\ndete->decata\n  po*e   ->  po*injata   # a note\n*ce -> *cata\n"
    (tmp_path / "own.rules").write_text(text)
    inflector = Inflector.load(tmp_path / "own.rules")
    assert inflector.inflect_many(["dete", "pole", "sonce", "oko"]) == ["decata", "polinjata", "soncata", "oko"]
    assert inflector.answers(["oko"])[0][0].confidence == 0
    inflector.save(tmp_path / "model")
    assert Inflector.load(tmp_path / "model").answers(["dete"]) == [[("decata", True, 1, ())]]


@pytest.mark.parametrize("line", ["*a -> b", "a b", "*a* -> *b*", "[decline N]", "-> x"])
def test_a_faulty_line_is_named(tmp_path, line):
    (tmp_path / "own.rules").write_text(f"* -> *s\n{line}\n")
    with pytest.raises(MetaError, match="line 2"):
        Inflector.load(tmp_path / "own.rules")
