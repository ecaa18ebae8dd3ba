import os
import tracemalloc

import pytest

import meta_corpora
from meta import Corpus, Document, MetaError, Sample
from meta.core.documents import corpus as corpus_module
from meta.core.documents import plain


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "pets/a.txt": "Cats purr. Dogs bark.",
        "pets/old/b": "Fish swim.",
        "c.txt": "Hi",
        ".x": "",
    }.items():
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text(text)
    return tmp_path / "texts"


def test_subfolders_are_labels_and_links_do_not_loop(folder):
    (folder / "pets/loop").symlink_to(folder)
    assert [(document.url, document.label) for document in Corpus.read("texts")] == [
        ("texts/c.txt", None),
        ("texts/pets/a.txt", "pets"),
        ("texts/pets/old/b", "pets"),
    ]


def test_add_remove_and_get(folder):
    corpus = Corpus.read("texts")
    added = corpus.add("New")
    corpus.add(Document("Replaced", url="texts/c.txt"))
    corpus.remove("texts/pets/old/b")
    assert corpus.get(added.url).text == "New"
    assert corpus.get("texts/c.txt").text == "Replaced"
    assert [document.text for document in corpus] == ["Cats purr. Dogs bark.", "New", "Replaced"]
    corpus.remove(added)
    corpus.remove("texts/c.txt")
    assert corpus.count() == sum(corpus.map(lambda batch: len(list(batch)))) == 1
    with pytest.raises(MetaError, match="no document"):
        corpus.get("texts/c.txt")
    assert (folder / "c.txt").exists()


def test_filtering_leaves_the_original_alone(folder):
    corpus = Corpus.read("texts")
    assert corpus.filtered("casefold").get("texts/c.txt").tokens == [["hi"]]
    assert corpus.get("texts/c.txt").tokens is None


def test_a_problem_counts_once_however_often_the_corpus_is_read(folder):
    corpus = Corpus.read("texts", "missing.txt")
    assert corpus.count() == corpus.filtered("stem").count() == 3
    assert len(corpus.problems) == 1
    with pytest.raises(MetaError, match="no such file"):
        Corpus.read("missing.txt")


def test_sentences_make_a_sample(folder):
    sample = Sample(Corpus.read("texts/pets").filtered("casefold", "punctuation").sentences())
    assert list(map(str, sample.positive)) == ["cats purr", "dogs bark", "fish swim"]
    treebank = Corpus.read(meta_corpora.path("treebank-test.conllu"))
    assert [len(tags) for tags in treebank.sentences("upos")] == [len(words) for words in treebank.sentences()]
    assert {tags[-1] for tags in treebank.sentences("upos")} == {"PUNCT"}
    with pytest.raises(MetaError, match="plain text has no column"):
        list(Corpus.read("texts").sentences("upos"))


@pytest.mark.parametrize("unit", ["one two.\n\n", "one two ", "x"])
def test_a_long_text_streams_in_parts(tmp_path, monkeypatch, unit):
    monkeypatch.setattr(plain, "PART_SIZE", 10_000)
    (path := tmp_path / "long.txt").write_text(text := unit * (2_000_000 // len(unit)))
    corpus = Corpus.read(path)
    tracemalloc.start()
    whole_words = all(part.text.split()[:1] in ([], ["one"], ["two"]) for part in corpus)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert whole_words or unit == "x"
    assert peak < 500_000
    assert (corpus.count(), corpus.get(path).text) == (1, text)


def test_processes_give_the_same_results_and_problems(folder, monkeypatch):
    monkeypatch.setattr(corpus_module, "_BATCH_SIZE", 100)
    (folder / "bad.txt").write_bytes(b"\xff")
    corpus = Corpus.read("texts").filtered(lambda document: document.replace(text=document.text.upper()))
    results = list(corpus.map(lambda batch: (os.getpid(), [document.text for document in batch]), jobs=2))
    assert os.getpid() not in {process for process, _ in results}
    assert len(corpus.problems) == 1
    assert [text for _, texts in results for text in texts] == [document.text for document in corpus]
    (folder / "moved").mkdir()
    monkeypatch.chdir(folder / "moved")  # workers must not stay behind in the old folder
    assert sum(Corpus.read("..").map(lambda batch: len(list(batch)), jobs=2)) == 3
