"""The jobs of `commands`, as a user of another tool would script them: `python peers.py NAME [N]`.

A job imports only what it needs, and prints or saves about as much as META's command does.
"""

import sys
from pathlib import Path


def lines(name):
    return Path(name).read_text(encoding="utf-8").splitlines()


def _lark(name):
    from lark import Lark

    return Lark(Path(name).read_text(encoding="utf-8"))


def _accepts(parser, text):
    from lark import LarkError

    try:
        parser.parse(text)
    except LarkError:
        return False
    return True


def lark_trees():
    parser = _lark("english.lark")
    for line in lines("sentences.txt"):
        print(parser.parse(line))


def lark_verdicts():
    parser = _lark("english.lark")
    print(*(line for line in lines("lines.txt") if _accepts(parser, line)), sep="\n")


def lark_score():
    parser = _lark("english.lark")
    rows = [line.split("\t") for line in lines("sample.tsv")]
    print(sum(_accepts(parser, text) == (label == "yes") for text, label in rows))


def grammarinator_sentences(count):
    from grammarinator.runtime import RuleSize, simple_space_serializer
    from grammarinator.tool import DefaultGeneratorFactory, GeneratorTool

    sys.path.insert(0, "")
    factory = DefaultGeneratorFactory(__import__("EnglishGenerator").EnglishGenerator)
    tool = GeneratorTool(factory, "", limit=RuleSize(depth=12))
    for _ in range(count):
        print(simple_space_serializer(tool.generate()))


def nltk_rules():
    from nltk import CFG

    print(CFG.fromstring(lines("wide.cfg")))


def pyformlang_normal_form():
    from pyformlang.cfg import CFG

    Path("wide.txt").write_text(CFG.from_text("\n".join(lines("wide.cfg"))).to_normal_form().to_text())


def _nltk_treebank_grammar():
    from nltk import Nonterminal, Tree, induce_pcfg

    trees, rules = list(map(Tree.fromstring, lines("trees.mrg"))), []
    for tree in trees:
        tree.chomsky_normal_form(horzMarkov=2, vertMarkov=1)
        rules += tree.productions()
    return induce_pcfg(Nonterminal(trees[0].label()), rules), trees


def nltk_training():
    Path("bank.txt").write_text(str(_nltk_treebank_grammar()[0]))


def nltk_best_trees():
    from nltk import ViterbiParser

    grammar, trees = _nltk_treebank_grammar()
    parser = ViterbiParser(grammar)
    print(sum(next(parser.parse(tree.leaves())) == tree for tree in trees))


def drain():
    from drain3 import TemplateMiner
    from drain3.masking import MaskingInstruction
    from drain3.template_miner_config import TemplateMinerConfig

    config = TemplateMinerConfig()
    number = r"(?<![A-Za-z0-9])(0x[0-9a-fA-F]+|-?\d+(\.\d+)*)(?![A-Za-z0-9])"
    config.masking_instructions = [MaskingInstruction(number, "*")]
    return TemplateMiner(config=config)


def drain3_templates():
    miner = drain()
    for line in lines("server.log"):
        miner.add_log_message(line)
    print(*miner.drain.clusters, sep="\n")


def drain3_fields(log="server.log"):
    import json

    miner, texts = drain(), lines(log)
    own = [miner.add_log_message(line)["cluster_id"] for line in texts]
    for line, cluster in zip(texts, own, strict=True):
        template = miner.drain.id_to_cluster[cluster].get_template()
        values = miner.extract_parameters(template, " ".join(line.split()), exact_matching=False) or []
        print(json.dumps({"template": template, "fields": [value.value for value in values]}))


def grex_pattern():
    from grex import RegExpBuilder

    builder = RegExpBuilder.from_test_cases(lines("orders.txt"))
    print(builder.with_conversion_of_digits().with_conversion_of_repetitions().build())


def aalpy_automaton():
    from aalpy.learning_algs import run_RPNI

    rows = [line.split("\t") for line in lines("thirds.tsv")]
    print(run_RPNI([(tuple(text), label == "yes") for text, label in rows], "dfa", print_info=False))


def rapidfuzz_table():
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    words = lines("few.txt")
    for row in process.cdist(words, words, scorer=Levenshtein.distance, workers=-1).tolist():
        print("\t".join(map(str, row)))


def rapidfuzz_nearest():
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    words = lines("words.txt")
    for query in lines("queries.txt"):
        print(query, *process.extractOne(query, words, scorer=Levenshtein.distance))


def scipy_separability():
    import numpy as np
    from scipy.optimize import linprog

    table = np.loadtxt("points.csv", str, delimiter=",")
    points = np.c_[table[:, :-1].astype(float), np.ones(len(table))]
    for label in np.unique(table[:, -1]):
        signs = np.where(table[:, -1] == label, -1, 1)[:, None]
        print(
            label, linprog(np.zeros(points.shape[1]), signs * points, -np.ones(len(table)), bounds=(None, None)).success
        )


def morfessor_morphemes():
    import morfessor

    morfessor.utils.show_progress_bar = False
    model, words = morfessor.BaselineModel(), lines("words.txt")
    model.load_data([(1, word) for word in words])
    model.train_batch()
    for word in words:
        print(*model.segment(word))


def crf_features(words):
    padded = ["<s>", "<s>", *words, "</s>", "</s>"]
    return [
        [
            *("w=" + word, "p1=" + word[:1], "p2=" + word[:2], "p3=" + word[:3]),
            *("s1=" + word[-1:], "s2=" + word[-2:], "s3=" + word[-3:], f"d={any(map(str.isdigit, word))}"),
            *("-2=" + far_left, "-1=" + left, "+1=" + right, "+2=" + far_right, "-s=" + left[-2:], "+s=" + right[-2:]),
        ]
        for far_left, left, word, right, far_right in zip(*(padded[at:] for at in range(5)), strict=False)
    ]


def _tagged(name):
    for block in Path(name).read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines()]
        yield [row[1] for row in rows], [row[3] for row in rows]


def _crf_tagger():
    from pycrfsuite import Tagger

    tagger = Tagger()
    tagger.open("tagger.crfsuite")
    return lambda words: tagger.tag(crf_features(words))


def crfsuite_training():
    from pycrfsuite import Trainer

    trainer = Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 100}, verbose=False)
    for words, tags in _tagged("train.conllu"):
        trainer.append(crf_features(words), tags)
    trainer.train("tagger.crfsuite")


def crfsuite_tags():
    tag = _crf_tagger()
    for words in map(str.split, lines("test.txt")):
        print("".join(map("{}\t{}\n".format, words, tag(words))))


def crfsuite_score():
    tag = _crf_tagger()
    print(sum(sum(map(str.__eq__, tag(words), tags)) for words, tags in _tagged("test.conllu")))


def _documents():
    return zip(*(line.split("\t") for line in lines("documents.tsv")[1:]), strict=True)


def _nltk_words():
    from nltk import wordpunct_tokenize

    return [wordpunct_tokenize(text.lower()) for text in list(_documents())[1]]


def nltk_sentences():
    from nltk import PunktSentenceTokenizer, wordpunct_tokenize

    splitter = PunktSentenceTokenizer()
    for text in list(_documents())[1]:
        for sentence in splitter.tokenize(text):
            print(" ".join(wordpunct_tokenize(sentence)))


def nltk_frequencies():
    from nltk import FreqDist

    print(FreqDist(word for words in _nltk_words() for word in words).most_common(20))


def nltk_concordance():
    from nltk import Text

    Text(word for words in _nltk_words() for word in words).concordance("the", lines=sys.maxsize)


def nltk_collocations():
    from nltk import BigramAssocMeasures, BigramCollocationFinder

    finder = BigramCollocationFinder.from_documents(_nltk_words())
    finder.apply_freq_filter(2)
    finder.apply_word_filter(lambda word: not word.isalnum())
    print(finder.nbest(BigramAssocMeasures.likelihood_ratio, 20))


def _vectors():
    from sklearn.feature_extraction.text import TfidfVectorizer

    labels, texts = _documents()
    vectorizer = TfidfVectorizer()
    return vectorizer.fit_transform(texts), labels, vectorizer


def sklearn_keywords():
    from sklearn.feature_selection import chi2

    vectors, labels, vectorizer = _vectors()
    words = vectorizer.get_feature_names_out()
    for label in set(labels):
        print(label, words[chi2(vectors, [one == label for one in labels])[0].argsort()[-10:]])


def sklearn_neighbours():
    from sklearn.neighbors import NearestNeighbors

    print(NearestNeighbors(n_neighbors=3, metric="cosine", n_jobs=-1).fit(_vectors()[0]).kneighbors())


def sklearn_classifier():
    import pickle

    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.svm import LinearSVC

    vectors, labels, vectorizer = _vectors()
    print(cross_val_score(LinearSVC(), vectors, labels, cv=KFold(5)))
    Path("topics.pickle").write_bytes(pickle.dumps((vectorizer, LinearSVC().fit(vectors, labels))))


def sklearn_labels():
    import pickle

    vectorizer, classifier = pickle.loads(Path("topics.pickle").read_bytes())
    print(*classifier.predict(vectorizer.transform(list(_documents())[1])), sep="\n")


def sklearn_clusters():
    from sklearn.cluster import KMeans

    print(KMeans(5, n_init=10, random_state=0).fit_predict(_vectors()[0]))


if __name__ == "__main__":
    name, *numbers = sys.argv[1:]
    globals()[name](*map(int, numbers))
