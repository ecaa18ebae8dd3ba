import random
import re

import pytest

from meta import MetaError
from meta.core.transformation import Transformation


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [
        ("kar", "kart", "*(-/t)"),
        ("bot", "botot", "*(-/o)(-/t)"),
        ("szeretet", "szeretetet", "*(-/e)(-/t)"),
        ("alma", "almát", "*(a/á)(-/t)"),
        ("kéz", "kezet", "*(é/e)*(-/e)(-/t)"),
        ("forgalom", "forgalmat", "*(o/m)(m/a)(-/t)"),
        ("kő", "követ", "*(ő/ö)(-/v)(-/e)(-/t)"),
        ("sulat", "sumulat", "*(-/m)(-/u)*{3}"),
        ("a-", "a*", r"*(\-/\*)"),
    ],
)
def test_the_notation_of_table_4_2(source, target, text):
    assert str(Transformation.between(source, target)) == text


def test_any_pair_comes_back_through_its_text():
    chance = random.Random(0)
    for _ in range(1500):
        source, target = ("".join(chance.choices("aab*(-/)\\{1}\n", k=chance.randrange(8))) for _ in "st")
        made = Transformation.between(source, target)
        assert Transformation.parse(str(made)) == made
        assert made.apply(source) == target


def test_stars_end_where_a_greedy_pattern_ends_them():
    chance = random.Random(1)
    for _ in range(2000):
        parts = chance.choices(["*", "(a/x)", "(b/-)", "(-/y)", "*{2}"], k=chance.randrange(6))
        word = "".join(chance.choices("ab", k=chance.randrange(8)))
        patterns = {"*": "(.+)", "*{2}": "(..)", "(a/x)": "(a)", "(b/-)": "(b)", "(-/y)": "()"}
        match = re.fullmatch("".join(map(patterns.get, parts)), word)
        pieces = zip(parts, match.groups(), strict=True) if match else ()
        expected = "".join(kept if part[0] == "*" else part[3].strip("-") for part, kept in pieces)
        assert Transformation.parse("".join(parts)).apply(word) == (expected if match else None)


def test_bad_text_names_the_place():
    with pytest.raises(MetaError, match="from letter 2"):
        Transformation.parse("*(ab/c)")
