"""The taggers beside python-crfsuite and NLTK's HMM, and the six-way comparison of the Persian paper."""

import functools
import itertools
import statistics
import tempfile
from pathlib import Path
from unittest import mock

import pycrfsuite
from nltk.tag import HiddenMarkovModelTagger

from meta.cli.output import print_table
from meta.core.conllu import read_conllu
from meta_tagging import Tagger, compare_labellings, gradients
from meta_tagging.comparison import ComparisonRow
from tests.benchmarks.harness import best_time, main
from tests.benchmarks.peers import crf_features

PERSIAN = "text/fa_perdt-ud-dev.conllu", "text/fa_perdt-ud-test.conllu"
HUNGARIAN = "text/hu_szeged-ud-train.conllu", "text/hu_szeged-ud-dev.conllu"


def crfsuite(sentences, column, folder):
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 100}, verbose=False)
    for sentence in sentences:
        trainer.append(crf_features(sentence.column("form")), sentence.column(column))
    trainer.train(path := str(Path(folder, "peer.crfsuite")))
    tagger = pycrfsuite.Tagger()
    tagger.open(path)
    return lambda batch: [tagger.tag(crf_features(words)) for words in batch]


def nltk_hmm(sentences, column, folder):
    pairs = [list(zip(sentence.column("form"), sentence.column(column), strict=True)) for sentence in sentences]
    tagger = HiddenMarkovModelTagger.train(pairs)
    return lambda batch: [[tag for _, tag in tagger.tag(words)] for words in batch]


def ours(strategy, sentences, column, folder):
    return functools.partial(Tagger.train(sentences, column, strategy).tag_many, jobs=1)


def side_by_side(data, files):
    """From words alone, on one core. Feature extraction is in the times."""
    training, test = (list(read_conllu(data / name)) for name in files)
    words = [sentence.column("form") for sentence in test]
    systems = {"python-crfsuite": crfsuite, "NLTK HMM": nltk_hmm}
    systems |= {f"META {name}": functools.partial(ours, name) for name in ("crf", "hmm", "fuzzy")}
    for column, (name, train) in itertools.product(("upos", "deprel"), systems.items()):
        with tempfile.TemporaryDirectory() as folder:
            training_seconds, tag = best_time(functools.partial(train, training, column, folder), 1)
            seconds, tags = best_time(functools.partial(tag, words), 1 if train is nltk_hmm else 15)
        truth = [tag for sentence in test for tag in sentence.column(column)]
        right = sum(a == b for a, b in zip(itertools.chain(*tags), truth, strict=True))
        figures = f"{right / len(truth):.2%}  {len(truth) / seconds:9,.0f} words/s  trained in {training_seconds:.2f} s"
        print(f"{column:7} {name:16} {figures}", flush=True)


def rates(data):
    """How the CRF's defaults were chosen: each training file's last fifth is held out from the rest."""
    treebanks = [list(read_conllu(data / training)) for training, _ in (PERSIAN, HUNGARIAN)]
    for rate, iterations, l1, l2 in itertools.product((0.05, 0.15, 0.4), (4, 6, 10), (0.1, 0.3, 0.6), (0.2, 0.7)):
        accuracies = []
        for sentences, column in itertools.product(treebanks, ("upos", "deprel")):
            cut = len(sentences) * 4 // 5
            with mock.patch.object(gradients, "RATE", rate):
                tagger = Tagger.train(sentences[:cut], column, l1=l1, l2=l2, iterations=iterations)
            accuracies.append(tagger.evaluate(sentences[cut:]).accuracy)
        print(f"{rate=} {iterations=} {l1=} {l2=}: {statistics.mean(accuracies):.2%}", flush=True)


def persian(data):
    side_by_side(data, PERSIAN)


def hungarian(data):
    side_by_side(data, HUNGARIAN)


def labellings(data):
    for lexicon in True, False:
        print("Words weighed by", "counts and letters" if lexicon else "letters alone")
        print_table(ComparisonRow._fields, compare_labellings(*(data / name for name in PERSIAN), lexicon=lexicon))


if __name__ == "__main__":
    main(__doc__, rates, persian, hungarian, labellings)
