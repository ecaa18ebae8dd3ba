"""Classification and clustering beside scikit-learn, and counting 1 GB of text beside NLTK."""

import csv
import functools
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from sklearn import cluster, metrics, naive_bayes, svm, tree
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

from meta import Corpus, Document
from meta.text import DecisionTree, GaussianMixture, Hierarchical, KMeans, MaximumEntropy, NaiveBayes
from tests.benchmarks.harness import best_time, main, watched


def abstracts(data):
    with (data / "text/medical_tc_test.csv").open(encoding="utf-8", newline="") as stream:
        return [(text, label) for label, text in list(csv.reader(stream))[1:]]


def corpus_of(rows):
    return Corpus(Document(text, metadata={"label": label}) for text, label in rows)


def classification(data):
    """Every fifth row is scored. Times run from texts in memory to predicted labels."""
    rows = abstracts(data)
    training, (texts, labels) = [row for at, row in enumerate(rows) if at % 5 != 4], zip(*rows[4::5], strict=True)

    def peer(vectorizer, learner):
        return make_pipeline(vectorizer(), learner()).fit(*zip(*training, strict=True)).predict(texts)

    def plain_tree():
        return tree.DecisionTreeClassifier(random_state=0)

    def ours(classifier):
        return [prediction.label for prediction in classifier.train(corpus_of(training)).predict_many(texts)]

    for name, work in {
        "scikit-learn counts + MultinomialNB": lambda: peer(CountVectorizer, naive_bayes.MultinomialNB),
        "scikit-learn tf-idf + LinearSVC": lambda: peer(TfidfVectorizer, svm.LinearSVC),
        "scikit-learn counts + a decision tree": lambda: peer(CountVectorizer, plain_tree),
        "META naive-bayes": lambda: ours(NaiveBayes()),
        "META maximum-entropy": lambda: ours(MaximumEntropy()),
        "META decision-tree": lambda: ours(DecisionTree()),
    }.items():
        seconds, guesses = best_time(work, 5)
        print(f"{name:40} accuracy {metrics.accuracy_score(labels, guesses):.2%}  {seconds:.3f} s")


def clustering(data):
    rows = abstracts(data)
    texts, labels = zip(*rows, strict=True)

    def peer(seed):
        vectors = TfidfVectorizer(stop_words="english").fit_transform(texts)
        return cluster.KMeans(5, n_init=10, random_state=seed).fit_predict(vectors)

    def ours(clusterer, seed):
        return [number for _, number in clusterer.analyze(Corpus(texts), seed=seed).tables["members"].rows]

    for name, work in {
        "scikit-learn tf-idf + KMeans, 10 starts": peer,
        "META k-means": functools.partial(ours, KMeans()),
        "META gaussian-mixture": functools.partial(ours, GaussianMixture()),
        "META hierarchical": functools.partial(ours, Hierarchical()),
    }.items():
        seconds, found = zip(*(best_time(functools.partial(work, seed), 1) for seed in range(5)), strict=True)
        scores = [metrics.normalized_mutual_info_score(labels, clusters) for clusters in found]
        print(f"{name:40} NMI {sum(scores) / 5:.3f} ({min(scores):.3f} to {max(scores):.3f})  {min(seconds):.3f} s")


def write_text(data, path, size):
    """The abstracts over and over. In each copy 2,500 rare words are new, so that the vocabulary keeps growing."""
    text = "\n\n".join(text for text, _ in abstracts(data)) + "\n\n"
    rare = [word for word, _ in Counter(re.findall(r"\b[a-z]{5,}\b", text)).most_common()[-2500:]]
    parts = re.split(rf"\b(?=(?:{'|'.join(rare)})\b)", text)
    generator = random.Random(0)
    with path.open("w", encoding="utf-8") as stream:
        while stream.tell() < size:
            stream.write("".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=4)).join(parts))


def counting(data, size=10**9, peer_size=2 * 10**6):
    """Tokenise, fold case, drop stop words, stem and count. NLTK gets the first 2 MB."""
    from nltk.stem.snowball import SnowballStemmer
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    from meta.text import StopWords

    with tempfile.TemporaryDirectory() as folder:
        write_text(data, path := Path(folder, "large.txt"), size)
        with path.open(encoding="utf-8") as stream:
            sample = stream.read(peer_size)
        stop_words, tokenizer, stemmer = set(StopWords().words), NLTKWordTokenizer(), SnowballStemmer("english")

        def peer(stem):
            sentences = PunktSentenceTokenizer().tokenize(sample)
            words = (word.lower() for sentence in sentences for word in tokenizer.tokenize(sentence))
            return Counter(stem(word) for word in words if word not in stop_words)

        for name, stem in ("NLTK", stemmer.stem), ("NLTK with cached stems", functools.cache(stemmer.stem)):
            print(f"{name}: {peer_size / best_time(functools.partial(peer, stem), 1)[0] / 1e6:.2f} MB/s", flush=True)
        command = [sys.executable, "-m", "meta", "text", "frequencies", path, "-f", "stopwords", "-f", "stem"]
        seconds, cpu, memory, _ = watched(command)
        print(f"META: {path.stat().st_size / seconds / 1e6:.1f} MB/s, {seconds:.1f} s, {cpu / seconds:.2f} cores busy")
        print(f"Peak memory of all its processes together: {memory / 1e6:.0f} MB")


if __name__ == "__main__":
    main(__doc__, classification, clustering, counting)
