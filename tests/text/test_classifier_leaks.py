"""Nothing leaks from a document into a saved model, or from one fold into another."""

import random
import zipfile
from pathlib import Path

import pytest

from meta import Corpus, Document, MetaError
from meta.text import MaximumEntropy, NaiveBayes


def labelled(rows):
    return Corpus(Document(text, metadata={"label": label}) for label, text in rows)


@pytest.mark.parametrize("copy", [str, str.upper, "{} forwarded".format])
def test_copies_stay_in_one_fold(copy):
    rng = random.Random(0)
    rows = [(rng.choice("xy"), " ".join(f"w{rng.randrange(900)}" for _ in range(15))) for _ in range(150)]
    copies = [
        (label, copy(text) + f" id{n}" * (copy not in (str, str.upper))) for n, (label, text) in enumerate(rows * 2)
    ]
    assert NaiveBayes().analyze(labelled(rows + copies), jobs=1).rows[0][1] < 0.65


def test_documents_that_share_only_a_template_are_no_copies():
    form = " ".join(f"field{n}" for n in range(40))
    rows = [(label, f"{form} {label} id{n}") for n, label in enumerate("xy" * 20)]
    assert NaiveBayes().analyze(labelled(rows), jobs=1).rows[0][1] == 1


def test_a_saved_model_lacks_the_words_of_a_single_document(tmp_path):
    rows = [("a", "my key is hunter2"), ("a", "My key is hunter2!"), ("a", "a key"), ("b", "a goal"), ("b", "my goal")]
    MaximumEntropy().train(labelled(rows)).save(tmp_path / "m.npz")
    stored = zipfile.ZipFile(tmp_path / "m.npz").read("model.json")
    assert b"key" in stored and b"hunter2" not in stored


def test_a_model_that_has_no_other_words_works_but_is_not_saved(tmp_path):
    model = MaximumEntropy().train(labelled([("a", "one"), ("b", "two")]))
    assert model.predict("two") == "b"
    with pytest.raises(MetaError, match="more documents"):
        model.save(tmp_path / "m.npz")


def test_copies_of_training_documents_are_left_out_of_a_test(meta):
    rng = random.Random(0)
    rows = [f"{rng.choice('xy')}\t{' '.join(f'w{rng.randrange(300)}' for _ in range(15))}" for _ in range(60)]
    Path("train.tsv").write_text("\n".join(["label\ttext", *rows[:40]]))
    Path("test.tsv").write_text("\n".join(["label\ttext", *rows[40:], *(f"{row} again" for row in rows[:7])]))
    result = meta("text", "classify", "train.tsv", "--test", "test.tsv", "--json")
    assert "copies of training documents: 7" in result.stderr
    assert '"documents": 20' in result.stdout
