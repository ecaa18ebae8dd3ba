"""Stored models: those of earlier versions answer as they did, and damaged ones are refused or still answer.

The files in `stored` are never made again. A new kind of model gets a new file.
"""

import io
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from meta import MetaError
from meta_inflection import Inflector, WordClassifier
from meta_inflection.classes.methods import class_strategies
from meta_inflection.strategy import inflectors

STORED = Path(__file__).parent / "stored"
ANSWERS, CLASSES = (json.loads((STORED / name).read_text("utf-8")) for name in ("answers.json", "classes.json"))
MODELS = sorted(path.name for path in STORED.glob("*.model"))
VALUES = [None, True, -1, 0, 10**30, 1e308, float("nan"), "", "x", "\0", "\ud800", "x" * 5000, [], [[]], {}, {"x": 1}]


@pytest.mark.parametrize("name", ANSWERS)
def test_an_inflector_answers_as_it_did(name):
    inflector = Inflector.load(STORED / name)
    for direction, word, tag, expected in ANSWERS[name]:
        found = inflector.answers([(word, tag)], direction, 3)[0][: len(expected)]
        assert [answer.word for answer in found] == list(expected)
        assert [answer.confidence for answer in found] == pytest.approx(list(expected.values()), abs=1e-3)


@pytest.mark.parametrize("name", CLASSES)
def test_a_word_classifier_answers_as_it_did(name):
    found = WordClassifier.load(STORED / name).classify_many(word for word, _, _ in CLASSES[name])
    assert found == [(label, pytest.approx(score, abs=1e-3)) for _, label, score in CLASSES[name]]


def test_every_strategy_has_a_stored_model():
    for registry, names in (inflectors, ANSWERS), (class_strategies, CLASSES):
        stored = {unpacked(name)[0]["record"]["strategy"] for name in names if name in MODELS}
        assert stored == {name for name, kind in registry.working() if kind.__module__.startswith("meta_inflection")}


def unpacked(name):
    with np.load(STORED / name) as archive:
        members = dict(archive)
    return json.loads(members.pop("model.json")), members


def pack(path, header, arrays):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps(header))
        for name, array in arrays.items():
            content = io.BytesIO(array if isinstance(array, bytes) else b"")
            if not isinstance(array, bytes):
                np.save(content, array)
            archive.writestr(f"{name}.npy", content.getvalue())
    return path


def declared(dtype, shape):
    """An array's header without its data."""
    content = io.BytesIO()
    np.lib.format.write_array_header_1_0(content, {"descr": dtype, "fortran_order": False, "shape": shape})
    return content.getvalue()


def damaged_array(array, chance):
    def spoiled(places):
        copy = array.copy()
        if array.dtype.kind == "U":
            copy.view(np.int32)[0] = -1
        else:
            limits = np.finfo(array.dtype) if array.dtype.kind == "f" else np.iinfo(array.dtype)
            extremes = [np.nan, np.inf, min(1e14, float(limits.max)), -5e4] if array.dtype.kind == "f" else [100]
            copy.reshape(-1)[places] = chance.choice([limits.min, limits.max, -1, 0, *extremes])
        return copy

    return chance.choice(
        [
            lambda: spoiled(slice(None)),
            lambda: spoiled(slice(chance.randrange(7), None, 7)),
            lambda: spoiled(slice(-1, None)),
            lambda: chance.choice([array[:0], array[1:], array[..., :1], array[::-1], array.T, array[None]]),
            lambda: np.concatenate([array, array], axis=-1),
            lambda: array.astype(chance.choice([object, str, array.dtype.newbyteorder()])),
            lambda: np.ones(chance.choice([(), array.shape]), chance.choice(["?", "u8", "i8", "f8", "c8", "M8[s]"])),
            lambda: declared(*chance.choice([("<f4", (1 << 50,)), ("<i4", (1 << 40, 0)), ("<U0", (1 << 40,))])),
        ]
    )()


def damage_record(node, chance):
    key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if isinstance(node[key], dict | list) and node[key] and chance.random() < 0.85:
        damage_record(node[key], chance)
    elif chance.random() < 0.2:
        del node[key]
    else:
        node[key] = chance.choice(VALUES)


def use(path, name):
    """The words and scores of a model's answers."""
    if name in CLASSES:
        return WordClassifier.load(path).classify_many(word for word, _, _ in CLASSES[name])
    inflector, found = Inflector.load(path), []
    for direction in dict.fromkeys(row[0] for row in ANSWERS[name]):
        rows = [row[1:3] for row in ANSWERS[name] if row[0] == direction][:4]
        found += [answer[:3:2] for answers in inflector.answers(rows, direction, 3) for answer in answers]
    return found


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MODELS)
def test_a_damaged_model_is_refused_or_answers(name, tmp_path, seeds=range(25)):
    (header, arrays), refused = unpacked(name), 0
    for seed in seeds:
        chance, copy, parts = random.Random(f"{name} {seed}"), json.loads(json.dumps(header)), dict(arrays)
        if parts and seed % 2:
            member = chance.choice(list(parts))
            array = parts.pop(member)
            if chance.random() < 0.9:
                parts[member] = damaged_array(array, chance)
        else:
            damage_record(copy["record"], chance)
        try:
            found = use(pack(tmp_path / "model", copy, parts), name)
        except MetaError:
            refused += 1
        else:
            assert all(isinstance(word.encode(), bytes) and 0 <= score <= 1.001 for word, score in found), seed
    assert refused


@pytest.mark.parametrize(
    ("name", "member", "change"),
    [
        ("transducer.model", "inflect.0.slots", lambda slots: np.append(slots[:-1], np.int32(2**31 - 1))),
        ("transducer.model", "inflect.0.hidden", lambda hidden: hidden[:-1]),
        ("transducer.model", "inflect.0.outputs", lambda outputs: outputs[:, :8]),
        ("transducer.model", "inflect.0.scales", lambda scales: scales * np.nan),
        ("transducer.model", "inflect.kept", lambda kept: kept.repeat(1000)),
        ("kstar.model", "inflect.0.labels", lambda labels: labels - 1),
        ("nearest.model", "labels", lambda labels: labels << 40),
        ("maxent.model", "weights", lambda weights: weights[:, :0]),
    ],
)
def test_what_would_leave_an_array_or_fill_the_memory_is_refused_on_loading(name, member, change, tmp_path):
    header, arrays = unpacked(name)
    path = pack(tmp_path / "model", header, arrays | {member: change(arrays[member])})
    with pytest.raises(MetaError, match="not a whole"):
        (WordClassifier if name in CLASSES else Inflector).load(path)


def test_a_network_that_would_copy_past_the_end_of_the_word_has_no_answer(tmp_path):
    header, arrays = unpacked("transducer.model")
    for network in "inflect.0", "inflect.1":
        arrays[f"{network}.scales"][:] = 5e4
        arrays[f"{network}.outputs"][:] = -5e4
    answer = Inflector.load(pack(tmp_path / "model", header, arrays)).answers([("küsetel", "N;PL")])[0][0]
    assert answer[:3] == ("küsetel", False, 0)
