"""The commands beside their Python twins and their peers, on generated inputs of three sizes.

All are timed as whole processes. The command also prints its result, which the twin only computes.
"""

import contextlib
import itertools
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import meta_corpora
from meta import Grammar, Tree, generate, near_misses, to_cnf
from tests.benchmarks.harness import main, watched
from tests.benchmarks.made_up_logs import made_up

SCALES = {"small": 0.01, "usual": 1, "ten times": 10}
PATIENCE = 20
"""The seconds after which a peer is given up."""
SYLLABLES = [onset + vowel + end for onset in "bdfgklmnprstv" for vowel in "aáeéioöu" for end in ("", "l", "sz")]
ROLES = "nsubj", "obj", "obl", "root", "amod", "det", "nmod", "advmod", "case", "punct"

PARSING = "from meta import Grammar; g = Grammar.load('english.cfg'); s = open('sentences.txt').read().splitlines(); "
HUNGARIAN = "from meta_phonetic import Alphabet; a = Alphabet.builtin('hu'); "
TAGGER = "from meta_tagging import Tagger; "


def meta(*names):
    return f"from meta import {', '.join(names)}; "


def loaded(file, *names):
    return meta("Grammar", *names) + f"g = Grammar.load('{file}'); "


def learned(file, strategy="auto"):
    return meta("Grammar", "Sample") + f"Grammar.learn(Sample.read('{file}'), '{strategy}')"


def corpus(name):
    return meta("Corpus") + f"from meta.text import {name}; " * bool(name) + "c = Corpus.read('documents.tsv'); "


# A job is a command, what its usual input is, and its twin. {n} is the number in the second. Some use earlier output.
GRAMMAR_JOBS = [
    ("parse english.cfg sentences.txt", "2,000 sentences", PARSING + "[p.tree for p in g.parse_many(s)]"),
    ("parse english.cfg lines.txt --accepted", "50,000 lines",
     loaded("english.cfg") + "g.accepts_many(open('lines.txt').read().splitlines())"),
    ("generate english.cfg -n {n}", "5,000 sentences", loaded("english.cfg", "generate") + "generate(g, {n})"),
    ("generate english.cfg -n {n} --near-misses", "2,000 strings",
     loaded("english.cfg", "near_misses") + "near_misses(g, {n})"),
    ("evaluate english.cfg sample.tsv", "4,000 examples",
     loaded("english.cfg", "Sample", "evaluate") + "evaluate(g, Sample.read('sample.tsv'))"),
    ("evaluate normal.xml --target english.cfg --size {n}", "600 sentences",
     loaded("normal.xml", "evaluate_against") + "evaluate_against(g, Grammar.load('english.cfg'), {n})"),
    ("grammar show wide.cfg", "1,000 rules", loaded("wide.cfg") + "g.to_text()"),
    ("grammar convert wide.cfg --cnf -o wide.xml", "1,000 rules",
     loaded("wide.cfg", "to_cnf") + "to_cnf(g).save('wide.xml')"),
    ("grammar check wide.cfg", "1,000 rules", loaded("wide.cfg", "check") + "check(g)"),
    ("grammar diff wide.cfg wide.xml", "1,000 rules", loaded("wide.cfg", "diff") + "diff(g, Grammar.load('wide.xml'))"),
    ("grammar train trees.mrg -o bank.xml", "500 trees",
     meta("read_treebank", "train_on_trees") + "train_on_trees(read_treebank('trees.mrg')).save('bank.xml')"),
    ("evaluate bank.xml --trees trees.mrg", "500 trees",
     loaded("bank.xml", "read_treebank", "score_trees") + "score_trees(g, read_treebank('trees.mrg'))"),
    ("grammar train sentences.txt --grammar english.cfg", "2,000 sentences",
     PARSING + meta("train_on_sentences") + "train_on_sentences(s, g)"),
    ("compare english.cfg -l rpni --seeds 1 --size {n}", "300 sentences",
     meta("compare") + "compare(['english.cfg'], ['rpni'], seeds=1, size={n})"),
]  # fmt: skip
LEARNING_JOBS = [
    ("learn server.log -o log.xml", "20,000 lines", meta("learn_logs") + "learn_logs('server.log').save('log.xml')"),
    ("extract log.xml server.log --json", "20,000 lines",
     loaded("log.xml") + "list(g.extract_many(open('server.log').read().splitlines()))"),
    ("learn orders.txt", "2,000 values", learned("orders.txt")),
    ("learn thirds.tsv --strategy rpni", "4,000 examples", learned("thirds.tsv", "rpni")),
]  # fmt: skip
WORD_JOBS = [
    ("rewrite increment.markov numbers.txt", "5,000 lines",
     meta("MarkovAlgorithm as M") + "M.load('increment.markov').rewrite_many(open('numbers.txt').read().split())"),
    ("distance all few.txt", "100,000 pairs",
     meta("LevenshteinDistance as L") + "L().all_pairs(open('few.txt').read().split())"),
    ("distance nearest words.txt < queries.txt", "20,000 words, 300 queries",
     meta("LevenshteinDistance as L")
     + "L().nearest_many(open('queries.txt').read().split(), open('words.txt').read().split())"),
    ("phonetic encode < words.txt", "20,000 words",
     "from meta_phonetic import WordEncoding; WordEncoding().encode(open('words.txt').read().split())"),
    ("linsep points.csv", "5,000 points",
     "from meta_linsep import *; ClassSeparability(*read_points('points.csv')).against_rest"),
    ("inflect segment words.txt", "20,000 words",
     "from meta_inflection import Segmenter as S; S.train('words.txt').segment_many(open('words.txt').read().split())"),
]  # fmt: skip
TAGGING_JOBS = [
    ("tag train train.conllu -o tagger.npz", "10,000 words",
     TAGGER + "Tagger.train('train.conllu').save('tagger.npz')"),
    ("tag apply tagger.npz test.txt", "50,000 words", TAGGER + "Tagger.load('tagger.npz').tag_many(open('test.txt'))"),
    ("tag evaluate tagger.npz test.conllu", "50,000 words",
     TAGGER + "Tagger.load('tagger.npz').evaluate('test.conllu')"),
    ("tag compare train.conllu train.conllu", "10,000 words",
     "from meta_tagging import compare_labellings; compare_labellings('train.conllu', 'train.conllu')"),
]  # fmt: skip
TEXT_JOBS = [
    (f"text {command} documents.tsv", "2,000 documents", corpus(name) + twin)
    for command, name, twin in [
        ("documents", "", "list(c)"),
        ("sentences", "", "list(c.sentences())"),
        ("frequencies", "Frequencies", "Frequencies().analyze(c)"),
        ("analyze", "Frequencies", "Frequencies().analyze(c)"),
        ("keywords", "Keywords", "Keywords().analyze(c)"),
        ("concordance --word the", "Concordance", "Concordance(word='the').analyze(c)"),
        ("collocations", "Collocations", "Collocations().analyze(c)"),
        ("similar-words --word the", "SimilarWords", "SimilarWords(word='the').analyze(c)"),
        ("similarity", "Similarity", "Similarity().analyze(c)"),
        ("classify -o topics.npz", "MaximumEntropy as M", "M().analyze(c); M().train(c).save('topics.npz')"),
        ("predict topics.npz", "ClassifierModel", "ClassifierModel.load('topics.npz').predict_many(c)"),
        ("cluster", "KMeans", "KMeans().analyze(c)"),
    ]
]
JOBS_OF_ONE_SIZE = [
    ("examples", "", "import meta_corpora; list(meta_corpora.examples())"),
    ("plugins", "", "from meta.core.registry import plugins; list(plugins())"),
    ("distance between alma almát", "", meta("LevenshteinDistance as L") + "L().alignment('alma', 'almát')"),
    ("distance apply '*(a/á)(-/t)' alma", "", meta("Transformation as T") + "T.parse('*(a/á)(-/t)').apply('alma')"),
    ("phonetic alphabet", "", HUNGARIAN + "a.coordinates(1)"),
    ("phonetic distances", "", HUNGARIAN + "a.distance_matrix()"),
    ("phonetic language", "", HUNGARIAN),
    ("phonetic page -o page.html", "",
     HUNGARIAN + "from meta_phonetic.charts import alphabet_page; alphabet_page(a).save('page.html')"),
]  # fmt: skip
PEERS = {
    "parse english.cfg sentences": "lark_trees",
    "parse english.cfg lines": "lark_verdicts",
    "generate english.cfg -n {n}$": "grammarinator_sentences {n}",
    "evaluate english": "lark_score",
    "grammar show": "nltk_rules",
    "grammar convert": "pyformlang_normal_form",
    "grammar train trees": "nltk_training",
    "evaluate bank": "nltk_best_trees",
    "learn server": "drain3_templates",
    "extract": "drain3_fields",
    "learn orders": "grex_pattern",
    "learn thirds": "aalpy_automaton",
    "distance all": "rapidfuzz_table",
    "distance nearest": "rapidfuzz_nearest",
    "linsep": "scipy_separability",
    "inflect segment": "morfessor_morphemes",
    "tag train": "crfsuite_training",
    "tag apply": "crfsuite_tags",
    "tag evaluate": "crfsuite_score",
    "text sentences": "nltk_sentences",
    "text frequencies": "nltk_frequencies",
    "text concordance": "nltk_concordance",
    "text collocations": "nltk_collocations",
    "text keywords": "sklearn_keywords",
    "text similarity": "sklearn_neighbours",
    "text classify": "sklearn_classifier",
    "text predict": "sklearn_labels",
    "text cluster": "sklearn_clusters",
}
"""The function in `peers` for each command that begins so."""


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def made_up_words(chance, count):
    return ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(count)]


def zipf(chance, words):
    """A function that draws so many of the words, the early ones far more often."""
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return lambda count: chance.choices(words, cum_weights=weights, k=count)


def grammar_inputs(chance, scaled):
    text = Path(shutil.copy(meta_corpora.path("large-english.cfg"), "english.cfg")).read_text(encoding="utf-8")
    english = Grammar.from_text(text)
    to_cnf(english).save("normal.xml")
    english.save("english.lark")
    english.save("English.g4")
    subprocess.run(
        [sys.executable, "-m", "grammarinator.process", "English.g4", "-o", "."], check=True, stderr=subprocess.DEVNULL
    )
    sentences = generate(english, scaled(2000), seed=0, length=(3, 25))
    write("sentences.txt", sentences)
    write("lines.txt", sentences * 25)
    misses = near_misses(english, scaled(2000))
    write("sample.tsv", [f"{sentence}\tyes" for sentence in sentences] + [f"{miss}\tno" for miss in misses if miss])

    def tagged(label, children):
        return Tree(
            label, [Tree(child[:2].upper(), [child]) if isinstance(child, str) else child for child in children]
        )

    write("trees.mrg", [parse.tree.fold(tagged) for parse in english.parse_many(sentences[: scaled(500)])])
    # Each statement has a keyword, and lists of its own kind.
    statements = (
        f"S -> 'do{n}' L{n} ';' | 'if{n}' I{n} S\nL{n} -> I{n} | I{n} ',' L{n} |\n"
        f"I{n} -> 'x' | 'name{n}' | '(' L{n} ')' | '-' I{n} | '[' S ']'"
        for n in range(scaled(100))
    )
    write("wide.cfg", statements)


def learning_inputs(chance, scaled):
    write("server.log", (line for line, *_ in made_up("log4j", scaled(20_000), seed=7)))
    write("orders.txt", (f"PO-{chance.randint(2000, 2030)}/{chance.randrange(10**5):05}" for _ in range(scaled(2000))))
    numbers = chance.sample(range(20 * scaled(4000)), scaled(4000))
    write("thirds.tsv", (f"{number:b}\t{'no' if number % 3 else 'yes'}" for number in numbers))


def word_inputs(chance, scaled):
    shutil.copy(meta_corpora.path("increment.markov"), ".")
    write("numbers.txt", (f"{chance.getrandbits(16):b}" for _ in range(scaled(5000))))
    for name, count in ("words.txt", scaled(20_000)), ("few.txt", int(scaled(100_000) ** 0.5)), ("queries.txt", 300):
        write(name, made_up_words(chance, count))
    centres = [[chance.gauss(0, 1.5) for _ in range(20)] for _ in range(10)]
    rows = ([*(f"{chance.gauss(mean):.4f}" for mean in centres[n % 10]), f"c{n % 10}"] for n in range(scaled(5000)))
    write("points.csv", map(",".join, rows))


def tagging_inputs(chance, scaled):
    drawers = [zipf(chance, made_up_words(chance, 3000)) for _ in range(16)]

    def sentence():
        tags = itertools.accumulate(chance.choices((1, 2, 5), k=20), lambda tag, step: (tag + step) % 16)
        return [(drawers[tag](1)[0], tag) for tag in tags]

    def conllu(words):
        rows = ((n, word, tag, ROLES[(tag + n // 9) % 10]) for n, (word, tag) in enumerate(words, 1))
        return "".join("{}\t{}\t_\tT{}\t_\t_\t0\t{}\t_\t_\n".format(*row) for row in rows)

    write("train.conllu", (conllu(sentence()) for _ in range(scaled(500))))
    test = [sentence() for _ in range(scaled(2500))]
    write("test.conllu", map(conllu, test))
    write("test.txt", (" ".join(word for word, _ in words) for words in test))


def text_inputs(chance, scaled):
    common = zipf(chance, [*made_up_words(chance, 50), "the", *made_up_words(chance, 30_000)])
    topics = [zipf(chance, made_up_words(chance, 3000)) for _ in range(5)]

    def document(topic):
        return " ".join(" ".join(common(13) + topics[topic](2)).capitalize() + "." for _ in range(10))

    write("documents.tsv", ["label\ttext", *(f"topic{n % 5}\t{document(n % 5)}" for n in range(scaled(2000)))])


def quickest(arguments, stdin, statuses=(0,), patience=None):
    """A short run is noisy, and a first one may compile, so those are repeated."""
    uses = [watched([sys.executable, *arguments], stdin, statuses, patience)]
    while uses[-1] and (uses[-1].compiled or (uses[-1].seconds < 1 and len(uses) < 3)):
        uses.append(watched([sys.executable, *arguments], stdin, statuses, patience))
    return uses[-1] and min(uses)


def peer_of(command):
    return next((peer for start, peer in PEERS.items() if f"{command}$".startswith(start)), None)


def measured(job, scale, peer):
    """The use of the command, of its twin, and of the peer if there is one that ends in time."""
    command, usual, twin = job
    n = max(1, round(scale * int(usual.partition(" ")[0].replace(",", "") or 0)))
    command, _, stdin = command.format(n=n).partition(" < ")
    script = Path(__file__).with_name("peers.py")
    return (
        quickest(["-m", "meta", *shlex.split(command)], stdin, (0, 1)),
        quickest(["-c", twin.format(n=n)], stdin),
        peer and quickest(["-P", script, *peer.format(n=n).split()], stdin, patience=PATIENCE),
    )


def print_row(job, folders):
    """The seconds of command / twin / peer at each size, and their peak memory at the last."""
    peer = still_able = peer_of(job[0])
    cells = []
    for scale, folder in folders.items():
        with contextlib.chdir(folder):
            uses = measured(job, scale, still_able)
        still_able = uses[2] and peer
        cells.append(" / ".join(f"{use.seconds:.2f}" if use else f">{PATIENCE}" for use in uses[: 3 if peer else 2]))
    memory = " / ".join(f"{use.memory / 1e6:.0f}" for use in uses if use)
    print(f"| `{job[0]}` | {job[1]} | {(peer or '').partition('_')[0]} | {' | '.join(cells)} | {memory} |", flush=True)


def table(jobs, inputs=None):
    scales = SCALES if inputs else {"small": SCALES["small"]}
    print(f"| Command | Usual input | Peer | {' | '.join(scales)} | MB |")
    with tempfile.TemporaryDirectory() as root:
        folders = {scale: Path(root, name) for name, scale in scales.items()}
        for scale, folder in folders.items():
            folder.mkdir()
            if inputs:
                with contextlib.chdir(folder):
                    inputs(random.Random(0), lambda usual, scale=scale: round(scale * usual))
        for job in jobs:
            print_row(job, folders)


def grammars(data):
    table(GRAMMAR_JOBS, grammar_inputs)


def learning(data):
    table(LEARNING_JOBS, learning_inputs)


def words(data):
    table(WORD_JOBS, word_inputs)


def tagging(data):
    table(TAGGING_JOBS, tagging_inputs)


def text(data):
    table(TEXT_JOBS, text_inputs)


def of_one_size(data):
    table(JOBS_OF_ONE_SIZE)


if __name__ == "__main__":
    main(__doc__, grammars, learning, words, tagging, text, of_one_size)
