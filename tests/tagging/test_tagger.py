import json
import pickle
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import meta_corpora
from meta import MetaError
from meta.core.conllu import parse_conllu, read_conllu
from meta.core.saving import loading_model, save_model
from meta_tagging import Learned, Tagger, TagStrategy, compare_labellings, tagger

TRAIN, TEST = (meta_corpora.path(f"treebank-{part}.conllu") for part in ("train", "test"))
WORDS = [sentence.column("form") for sentence in read_conllu(TEST)]
STRATEGIES = ["crf", "hmm", "fuzzy"]
STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("column", "floor"), [("upos", 0.9), ("deprel", 0.7), ("lemma", 0.9), ("feats", 0.9), ("head", 0.55)]
)
def test_any_column_is_learned(strategy, column, floor):
    assert Tagger.train(TRAIN, column, strategy).evaluate(TEST).accuracy > floor


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_batches_saving_and_pickling_change_nothing(strategy, tmp_path, monkeypatch):
    trained = Tagger.train(TRAIN, "deprel", strategy)
    sentences = [[], *WORDS[:5], [], ["", "\0", "😀" * 300], []]
    expected = [trained.tag(words) for words in sentences]
    assert list(map(len, expected)) == list(map(len, sentences))
    trained.save(tmp_path / "tagger.npz")
    assert Tagger.load(tmp_path / "tagger.npz").tag_many(sentences) == expected
    monkeypatch.setattr(tagger, "_MAX_WORDS_AT_A_TIME", 10)
    assert pickle.loads(pickle.dumps(trained)).tag_many(iter(sentences), jobs=2) == expected


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_pairs_text_and_decomposed_letters(strategy):
    trained = Tagger.train([[("kér", "V"), ("ker", "N")], [("ker", "N"), ("kér", "V")]] * 5, strategy=strategy)
    assert trained.tag([unicodedata.normalize("NFD", "kér"), "ker"]) == trained.tag("kér ker") == ["V", "N"]
    assert Tagger.train([[("a", "X")]], strategy=strategy).tag("b c") == ["X", "X"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_word_types_are_used_when_they_are_input(strategy):
    lines = [
        f"1\tduck\t_\t{kind}\t_\t_\t0\t{role}\t_\t_" for kind, role in [("N", "obj"), ("N", "obj"), ("V", "root")] * 10
    ]
    trained = Tagger.train(parse_conllu(lines), "deprel", strategy, types="upos")
    assert trained.tag_many([["duck"], ["duck"], ["new"]], [["N"], ["V"], ["V"]]) == [["obj"], ["root"], ["root"]]
    assert trained.tag(["duck"], ["UNSEEN"]) in (["obj"], ["root"])
    with pytest.raises(MetaError, match="needs each word's upos"):
        trained.tag(["she"])
    with pytest.raises(MetaError, match="do not match"):
        trained.tag(["she"], [])


def test_scores_agree_with_scikit_learn():
    trained = Tagger.train(TRAIN, "deprel", "hmm", labelling="unigram")
    truth = [tag for sentence in read_conllu(TEST) for tag in sentence.column("deprel")]
    guesses = [tag for tags in trained.tag_many(WORDS) for tag in tags]
    evaluation = trained.evaluate(TEST)
    assert evaluation.accuracy == metrics.accuracy_score(truth, guesses) < 1
    labels, support, *shares = zip(*evaluation.by_role(), strict=True)
    expected = metrics.precision_recall_fscore_support(truth, guesses, labels=labels, average=None, zero_division=0)
    assert np.array([*shares, support]) == pytest.approx(np.array(expected))


def test_the_comparison_averages_recall_over_roles():
    rows = compare_labellings(TRAIN, TEST)
    scores = Tagger.train(TRAIN, "deprel", "hmm", types="upos", labelling="unigram").evaluate(TEST).by_role()
    assert len({row[:2] for row in rows}) == 6
    assert rows[0].independent == pytest.approx(
        np.mean([score.recall for score in scores if score.label in ("nsubj", "obj", "obl", "root")])
    )


def test_an_outsiders_strategy():
    class Commonest(TagStrategy):
        def fit(self, training):
            return Learned({}, {})

        def decoder(self, learned):
            return lambda batch: np.zeros_like(batch.tokens)

    assert Tagger.train([[("a", "X"), ("b", "Y"), ("c", "Y")]], strategy=Commonest()).tag(["a"]) == ["Y"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_taggers_of_the_first_version_tag_as_they_did(strategy):
    for line in (STORED / f"{strategy}.txt").read_text(encoding="utf-8").splitlines():
        words, tags = map(str.split, line.split("\t"))
        assert Tagger.load(STORED / f"{strategy}.npz").tag(words) == tags


@pytest.mark.parametrize("array", ["weights_tags", "weights_rows"])
def test_indices_out_of_range_never_reach_compiled_code(array, tmp_path):
    with loading_model(STORED / "crf.npz", "tagger", 1) as (record, arrays):
        arrays[array][-1] += 5000
    save_model(tmp_path / "bad.npz", "tagger", 1, record, arrays)
    with pytest.raises(MetaError, match="not a whole tagger"):
        Tagger.load(tmp_path / "bad.npz")


def test_the_command_line(meta):
    assert meta("tag", "train", TRAIN, "-o", "roles.npz", "--column", "DEPREL", "--types", "upos").exit_code == 0
    tagged = meta("tag", "apply", "roles.npz", TEST).stdout
    for line, original in zip(tagged.splitlines(), TEST.read_text(encoding="utf-8").splitlines(), strict=True):
        assert line.split("\t")[:7] == original.split("\t")[:7]
    Path("tagged.conllu").write_text(tagged, encoding="utf-8")
    assert json.loads(meta("tag", "evaluate", "roles.npz", "tagged.conllu", "--json").stdout)["accuracy"] == 1
    assert "--column upos" in meta("tag", "apply", "roles.npz", input="She sings.").stderr
    meta("tag", "train", TRAIN, "-o", "types.npz", "--strategy", "hmm", "--labelling", "bigram")
    typed = meta("tag", "apply", "types.npz", input="She sings.\n\n").stdout
    assert json.loads(meta("tag", "apply", "roles.npz", "--json", input=typed).stdout) == {
        "words": ["She", "sings", "."],
        "tags": ["nsubj", "root", "punct"],
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([TRAIN, "--column", "xpos"], "the column xpos is empty"),
        ([TRAIN, "--column", "role"], "no column named 'role'"),
        ([TRAIN, "--types", "upos"], "is the tagger's input"),
        ([meta_corpora.path("topics.tsv")], "line 1: expected the 10 columns"),
        (["-"], "there are no sentences"),
    ],
)
def test_bad_training_input_gets_a_message_and_writes_nothing(meta, arguments, message):
    result = meta("tag", "train", *arguments, "-o", "tagger.npz", input="")
    assert (result.exit_code, Path("tagger.npz").exists()) == (2, False)
    assert message in result.stderr
