import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linprog

from meta import MetaError, UndecidedError
from meta_linsep import ClassSeparability, read_points, separable

XOR = [[0, 0], [1, 1]], [[0, 1], [1, 0]]


def by_full_program(a, b):
    rows = np.vstack([np.column_stack([a, np.ones(len(a))]), -np.column_stack([b, np.ones(len(b))])])
    result = linprog(np.zeros(rows.shape[1]), A_ub=-rows, b_ub=-np.ones(len(rows)), bounds=(None, None))
    assert result.status in (0, 2)
    return result.status == 0


def checked(a, b):
    result = separable(a, b)
    if result:
        assert (a @ result.normal + result.offset > 0).all() and (b @ result.normal + result.offset < 0).all()
    else:
        for points, weights in zip((a, b), result.weights, strict=True):
            assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
            assert (np.abs(weights @ points - result.point) <= 1e-9 * np.abs(np.vstack([a, b])).max(axis=0)).all()
    return bool(result)


def point_sets(kind, chance):
    dimensions = chance.integers(1, 9)
    a, b = (chance.normal(size=(chance.integers(1, chance.choice([6, 40, 400])), dimensions)) for _ in "ab")
    b += chance.normal(size=dimensions) * chance.choice([0.5, 2, 4])
    if kind == "touching":
        a, b = (a * 4).round(), (b * 4).round()
        b[0] = (a[0] + a[-1]) / 2
    if kind == "duplicated":
        a, b = np.repeat(a.round(), 3, axis=0), np.repeat(b.round(), 2, axis=0)
        a, b = np.hstack([a, a]), np.hstack([b, b])
    return a, b


@pytest.mark.parametrize("kind", ["random", "touching", "duplicated", "scaled"])
def test_verdicts_agree_with_a_full_program(kind):
    chance, verdicts = np.random.default_rng(0), set()
    for _ in range(60):
        a, b = point_sets(kind, chance)
        expected = by_full_program(a, b)
        if kind == "scaled":
            scale = 10.0 ** chance.integers(-12, 12, a.shape[1])
            a, b = (a + 1e5) * scale, (b + 1e5) * scale
        assert checked(a, b) == expected
        verdicts.add(expected)
    assert verdicts == ({False} if kind == "touching" else {False, True})


@pytest.mark.parametrize("gap", [1e-3, 1e-7, 1e-9, 1e-11, -1e-9])
def test_a_thin_slanted_gap(gap):
    chance = np.random.default_rng(1)
    for dimensions in 2, 5, 12:
        a, b = chance.random((2, 500, dimensions))
        a[:100, 0] = b[:100, 0] = 0
        a[:, 0], b[:, 0] = a[:, 0] + gap, -b[:, 0]
        turn = np.linalg.qr(chance.normal(size=(dimensions, dimensions)))[0]
        assert checked(a @ turn, b @ turn) == (gap > 0)


def test_one_point_among_many_decides_and_a_far_one_does_not():
    a, b = np.random.default_rng(2).random((2, 5000, 3))
    a, b = a[a.sum(axis=1) > 1.5], b[b.sum(axis=1) < 1.5]
    assert checked(np.vstack([a, [1e13, 1e13, 1e13]]), b)
    a[1234] = b.mean(axis=0)
    assert not checked(a, b)


def test_figure_3_1():
    assert separable([1], [2]) and not separable([1, 3], [2])


def test_a_solver_failure_is_not_a_verdict(monkeypatch):
    monkeypatch.setattr("scipy.optimize.linprog", lambda *_, **__: SimpleNamespace(status=4))
    with pytest.raises(UndecidedError):
        separable(*XOR)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([], "first set is empty"),
        ([[1, 2], [3]], "row 2 of the first set has 1"),
        ([[1, 2], [3, np.nan]], "row 2 of the first set holds NaN"),
        ([[1, 2], [3, 4], ["x", 1]], "row 3 of the first set holds something"),
        ([[1, 2, 3]], "second set has 2 numbers"),
    ],
)
def test_bad_points_are_named(points, message):
    with pytest.raises(MetaError, match=message):
        separable(points, [[0, 0]])


def test_many_classes():
    result = ClassSeparability([0, 1, 2, 3, 5, 6, 5.5], "aabbccd")
    assert (result.inseparable_pairs, result.pairs, result.ratio) == (1, 6, 1 / 6)
    assert not result.matrix[2, 3] and not result.matrix.diagonal().any()
    assert result.against_rest == [True, False, False, False]
    assert [label.get_text() for label in result.picture().axes[0].get_yticklabels()] == list("abcd")


@pytest.mark.parametrize(
    "text",
    ["1.5,2,a\n3,4,b\n", "My points\n\nCLASS;x;y\na;1,5;2\n\nb;3;4\n", "x\tkind\ty\r\n1.5\ta\t2\r\n3\tb\t4e0\r\n"],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "points.csv").write_text(text)
    points, labels = read_points(tmp_path / "points.csv")
    assert (points.tolist(), labels) == ([[1.5, 2], [3, 4]], ["a", "b"])


def test_thousands_and_a_column_of_names(tmp_path, caplog):
    (tmp_path / "points.tsv").write_text("name\tx\tclass\np\t1,250.5\ta\nq\t2\tb\nr\t3\tb\ns\t4\tb\n")
    assert read_points(tmp_path / "points.tsv")[0].ravel().tolist() == [1250.5, 2, 3, 4]
    assert "column 1 holds only text" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,a\n3,b\n5,6,b\n", "line 2: the row has 2 cells"),
        ("NaN,2,a\n3,4,b\n5,6,b\n", "line 1: 'NaN'"),
        ("1,2,a\n3,4,b\n5,6,b\n7,x,b\n", "line 4: 'x'"),
        ("1,2,0\n3,4,1\n", "--label-column"),
        ("1,2,a\n3,4,a\n", "not 1"),
    ],
)
def test_bad_tables_get_their_line(meta, text, message):
    result = meta("linsep", "-", input=text)
    assert result.exit_code == 2 and message in result.stderr


def test_the_status_is_the_verdict(meta):
    result = meta(
        "linsep", "-", "--label-column", "3", "--json", "--plot", "x.svg", input="0,0,0\n1,1,0\n0,1,1\n1,0,1\n"
    )
    assert result.exit_code == 1 and json.loads(result.stdout)["point"] == pytest.approx([0.5, 0.5])
    assert Path("x.svg").exists()
    assert meta("linsep", "-", input="0,a\n1,b\n2,c\n").exit_code == 0
