import pytest

from meta import Tree
from meta.grammar.parsing.treebank import cleaned


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (
            "( (IP-MAT (CODE <P_2>) (NP-SBJ *con*) (VBD said) (CP (WNP-1 0) (C 0) (NP *T*-1) (NUM 0))) (ID A,1.2))",
            "(ROOT (IP (VBD said) (CP (NUM 0))))",
        ),
        ("(IP (NP-SBJ *pro*) (VBD came))", "(IP (VBD came))"),
        ("(E (ID x) (OP *) (C 0) (W *sigh*))", "(E (ID x) (OP *) (C 0) (W *sigh*))"),
        ("( (CODE <heading>))", "None"),
    ],
)
def test_the_traces_and_remarks_of_historical_corpora_are_no_words(written, clean):
    assert str(cleaned(Tree.from_text(written))) == clean
