import json
import random
from pathlib import Path

import pytest

from meta import MetaError
from meta_inflection import Entry, Inflector, evaluate
from meta_inflection.analysis.lexicon import TreebankLexicon
from meta_inflection.analysis.precedents import Precedents
from tests.inflection.tables import form, stems, table

VERBS = "habl cant mir tom llam pas llev dej trabaj estudi compr bail com beb aprend vend corr".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def verbs():
    endings = {"V;1;SG": "o o", "V;3;SG": "a e", "V;3;PL": "an en", "V;PST": "ó ió", "V;IPFV;1": "aba ía"}
    endings["V;IPFV;3"] = endings["V;IPFV;1"]
    rows = [
        (stem + ("ar", "er")[at > 11], stem + both.split()[at > 11], tag)
        for at, stem in enumerate(VERBS)
        for tag, both in endings.items()
    ]
    return Inflector.train(rows, "transducer", direction="lemmatize")


def test_all_readings_of_known_and_new_forms(verbs):
    assert verbs.analyze("hablaba") == [("hablar", "V;IPFV;1", True, 0.5), ("hablar", "V;IPFV;3", True, 0.5)]
    assert [reading[:3] for reading in verbs.analyze("caminaba")[:2]] == [
        ("caminar", "V;IPFV;1", False),
        ("caminar", "V;IPFV;3", False),
    ]
    assert verbs.analyze("caminan", "V;3;PL")[0][:2] == ("caminar", "V;3;PL")


def test_a_word_without_ground_is_left_alone(verbs, tmp_path):
    verbs.save(tmp_path / "model")
    for model in verbs, Inflector.load(tmp_path / "model"):
        found = model.lemmatize_sentences(["Juan caminó con los niños, 3 veces y la habló"])
        assert found[0][1:] == ["caminar", "con", "los", "niños", ",", "3", "veces", "y", "la", "hablar"]
    assert verbs.analyze("niños") == [("niños", "", False, 0)]


def test_precedents_need_the_whole_change_and_a_lemmas_letters():
    rows = [("hablar", "habla"), ("comer", "como"), ("comer", "comí"), ("vender", "venden")]
    allow = Precedents([Entry(*row) for row in rows]).allow
    assert allow("camina", "caminar") and allow("bebo", "beber")
    assert not allow("maría", "maríar") and not allow("con", "coner")


def treebank(path, nouns, seed):
    """A word in -lar is a plural after ni, and a verb after to. Only names keep their capital."""
    chance, lines = random.Random(seed), []
    for _ in range(150):
        noun, other, name = chance.choices(nouns, k=3)
        plural = [("ni", "ni", "DET"), (form(noun, "PL"), noun, "NOUN")]
        verb = [("to", "to", "PART"), (form(other, "PL"), form(other, "PL")[:-1], "VERB")]
        words = [(name.title(), name, "NOUN"), *chance.choice([plural + verb, verb + plural])]
        words.append((name.title(), name.title(), "PROPN"))
        lines += ["\t".join([str(at), *word, *"______"]) for at, word in enumerate(words, 1)] + [""]
    Path(path).write_text("\n".join(lines), encoding="utf-8")
    return path


def test_the_sentence_chooses_among_readings(meta):
    train, test = treebank("train.conllu", stems(600), 0), treebank("test.conllu", stems(40, seed=1), 1)
    Inflector.train(train, "rules", direction="lemmatize").save("model")
    inflector = Inflector.load("model")
    assert evaluate(inflector, test, "lemmatize", tagged=False).accuracy > 90  # words alone can reach 67
    readings = inflector.analyze_sentences(["Tomal ni rakorlar to rakorlar Tomal"])[0]
    assert [found[0][:2] for found in readings[::2]] == [("tomal", "NOUN"), ("rakor", "NOUN"), ("rakorla", "VERB")]
    assert meta("inflect", "lemmatize", "model", train).stdout.strip() == Path(train).read_text("utf-8").strip()
    assert "rakorla\tVERB" in meta("inflect", "lemmatize", "model", "--running-text", input="Tomal to rakorlar.").stdout
    assert inflector.lemmatize_sentences([[], ["x" * 300, "\0"]]) == [[], ["x" * 300, "\0"]]
    with pytest.raises(MetaError, match="not one string"):
        inflector.lemmatize_sentences("Tomal ni rakorlar")


def test_a_stored_model_of_a_treebank_answers_as_it_did():
    inflector = Inflector.load(Path(__file__).parent / "stored" / "treebank.inflector")
    found = inflector.lemmatize_sentences(["Tomal ni rakorlar to rakorlar Tomal"])
    assert found == [["tomal", "ni", "rakor", "to", "rakorla", "Tomal"]]


def test_the_command_gives_tags(meta):
    Inflector.train([*table(stems(20)), ("gomar", "xyz", "N;PL"), ("gomar", "xyz", "N;DU")], "rules").save("model")
    assert json.loads(meta("inflect", "lemmatize", "model", "-w", "tomalda", "--json").stdout)["tag"] == "N;SG;LOC"
    lines = meta("inflect", "lemmatize", "model", "-w", "xyz", "--all").stdout.splitlines()
    assert [line.split("\t")[1:3] for line in lines] == [["gomar", "N;PL"], ["gomar", "N;DU"]]


def test_a_word_with_a_zero_width_non_joiner_is_analysed():
    lexicon = TreebankLexicon([Entry(stem, f"{stem}\u200cha", "NOUN") for stem in stems(5)])
    assert "tomal" in [candidate.lemma for candidate in lexicon.candidates("tomal\u200cha", [])]
