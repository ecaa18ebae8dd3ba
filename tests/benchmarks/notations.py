"""Other tools' grammars: META's verdicts beside those of ANTLR, the abnf package, llama.cpp and bison."""

import importlib
import re
import subprocess
import tempfile
from pathlib import Path
from random import Random

import meta_corpora
from meta import Grammar, MetaError, generate, near_misses
from meta.grammar.analysis.conflicts import lalr1_conflicts
from meta.grammar.transforms.cleanup import remove_useless
from tests.benchmarks.harness import main
from tests.benchmarks.llama import Llama
from tests.grammar.analysis.brute_force import random_grammar

JARS = ["antlr4", "antlr4-runtime", "antlr3-runtime", "stringtemplate4", "treelayout"]
ABNF_RULES = {
    "rfc3986": ["URI", "URI-reference"],
    "rfc5322": ["addr-spec", "mailbox", "date-time"],
    "rfc7231": ["HTTP-date"],
}
BY_HAND = r"""
root ::= (item ws){1,3} | "\u00e9\x41" [^\]a-c-] .?  # a comment
item ::= (
  "\"" ([^"\\\x00-\x1F] | "\\" ["nt])* "\"" |
  [-+]? [0-9]{2} [0-9]{0,2} ("," item){2,}
)
ws ::= | " " | "\n" [ \t]{0,4}
"""


def antlr_grammars(data):
    for row in (data / "antlr/index.tsv").read_text().splitlines()[1:]:
        path, start = row.split("\t")
        files = sorted(file for file in (data / "antlr" / path).parent.glob("examples/**/*") if file.is_file())
        yield data / "antlr" / path, start, [file.read_bytes().decode("utf-8-sig") for file in files]


def trial_texts(grammar, count=200, seed=0):
    """Sentences, near misses, and sentences with one character dropped, doubled or replaced."""
    random = Random(seed)
    sentences = generate(grammar, count, seed)
    texts = [str(sentence) for sentence in sentences + near_misses(grammar, count, seed, sentences=sentences)]
    alphabet = sorted(set("".join(texts)))
    for text in filter(None, map(str, sentences)):
        at = random.randrange(len(text))
        texts.append(text[:at] + random.choice(["", text[at] * 2, random.choice(alphabet)]) + text[at + 1 :])
    return [text for text in texts if not re.search("[\0\ud800-\udfff]", text)]


def compared(name, grammar, texts, theirs):
    ours = grammar.accepts_many(texts)
    differing = [text for text, one, other in zip(texts, ours, theirs, strict=True) if one != other]
    example = f", as on {min(differing, key=len)[:80]!r}" if differing else ""
    print(
        f"{name:34} {len(texts):5} texts, {sum(theirs):4} valid, {len(differing)} verdicts differ{example}", flush=True
    )
    return not differing


def examples(data):
    passed = total = 0
    for path, start, texts in antlr_grammars(data):
        grammar, total = Grammar.load(path, start=start), total + 1
        try:
            made = [str(s) for s in generate(grammar, 100) + generate(grammar, 10, length=(1, 400))]
        except MetaError as error:
            print(f"{path.name}: {error}")
            continue
        verdicts = grammar.accepts_many(texts), grammar.accepts_many(made, "earley")
        passed += all(map(all, verdicts))
        print(
            f"{path.name:28} {sum(verdicts[0])} of {len(texts)} examples, {sum(verdicts[1])} of {len(made)} generated"
        )
    print(f"{passed} of {total} grammars accept all")


def antlr_verdicts(path, start, texts):
    """From ANTLR's interpreter, as Debian installs it."""
    lexer = re.search(r"tokenVocab\s*=\s*(\w+)", path.read_text())
    files = [path, *([path.with_stem(lexer[1])] if lexer else [])]
    classpath = ":".join(f"/usr/share/java/{jar}.jar" for jar in JARS)
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", classpath, Path(__file__).with_name("Verdicts.java"), start]
    run = subprocess.run([*command, *files], input="\0".join(texts).encode(), capture_output=True, check=True)
    return [verdict == "1" for verdict in run.stdout.decode()]


def antlr(data):
    agreed = []
    for path, start, texts in antlr_grammars(data):
        # Debian's version 4.7 does not know this option.
        if not any("caseInsensitive" in file.read_text() for file in path.parent.glob("*.g4")):
            grammar = Grammar.load(path, start=start)
            texts = [text for text in texts if len(text) < 20_000] + trial_texts(grammar)
            try:
                agreed.append(compared(path.name, grammar, texts, antlr_verdicts(path, start, texts)))
            except subprocess.CalledProcessError as error:
                print(f"{path.name:34} ANTLR cannot run it: {error.stderr.decode()[:100]!r}")
    print(f"{sum(agreed)} of {len(agreed)} grammars agree on every text")


def antlr_export(data):
    """ANTLR reads what META writes."""
    with tempfile.TemporaryDirectory() as folder:
        grammars = {name: Grammar.load(meta_corpora.path(f"{name}.cfg")) for name in ("large-c", "large-sql")}
        grammars["indirect left recursion"] = Grammar.from_text("S -> A 'a' | 'b'\nA -> O S 'c' | 'd'\nO -> 'o' |")
        grammars |= {
            name: Grammar.load(data / f"antlr/{name}.g4") for name in ("json/JSON", "pascal/pascal", "cmake/CMake")
        }
        for name, grammar in grammars.items():
            grammar.save(path := Path(folder, "Written.g4"))
            compared(name, grammar, texts := trial_texts(grammar), antlr_verdicts(path, "start", texts))


def abnf(data):
    import abnf

    def accepts(rule, text):
        try:
            return bool(rule.parse_all(text))
        except abnf.ParseError:
            return False

    for rfc, names in ABNF_RULES.items():
        rules = importlib.import_module(f"abnf.grammars.{rfc}").Rule
        source = rules.grammar if isinstance(rules.grammar, str) else "\n".join(rules.grammar)
        for name in names:
            grammar = Grammar.from_text(source, "abnf", start=name)
            texts = trial_texts(grammar, 300) + [str(s) for s in generate(grammar, 100, length=(20, 60))]
            compared(f"{rfc} {name}", grammar, texts, [accepts(rules(name), text) for text in texts])


def gbnf(data):
    """llama.cpp judges what META writes and reads back, and the GBNF files in the data folder."""
    sources = {name: Grammar.load(meta_corpora.path(f"{name}.cfg")) for name in ("large-c", "large-sql")}
    sources |= {
        name: Grammar.load(data / f"antlr/{name}.g4") for name in ("json/JSON", "dot/DOT", "sqlite/SQLiteParser")
    }
    sources["strings"] = Grammar.from_text("start: ESCAPED_STRING /<.*?>/\n%import common.ESCAPED_STRING", "lark")
    sources["repeats"] = Grammar.from_text("%class <A> '(?:[ab]{1,60}c){1,50}d{0,2500}'\nS -> <A>")
    written = {name: grammar.to_text("gbnf") for name, grammar in sources.items()}
    written |= {"by hand": BY_HAND, **{path.name: path.read_text() for path in sorted(data.glob("gbnf/*.gbnf"))}}
    judge = Llama()
    for name, text in written.items():
        grammar = Grammar.from_text(text, "gbnf")
        texts = trial_texts(grammar, 100)
        compared(name, grammar, texts, judge.verdicts(text, texts))
        if name in sources and not all(sources[name].accepts_many(texts[:100])):
            print("  the export has sentences that its source rejects")


def bison(data):
    """Whether a random grammar is LALR(1)."""
    same = total = 0
    for seed in range(400):
        grammar = remove_useless(random_grammar(seed))
        if not grammar.rules or len(grammar.starts) > 1:
            continue
        rules = "".join(f"{rule.left} : {' '.join(map(str, rule.tail))} ;\n" for rule in grammar.rules)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "g.y").write_text(f"%start {next(iter(grammar.starts))}\n%%\n{rules}")
            said = subprocess.run(["bison", "g.y"], cwd=folder, capture_output=True, text=True, check=True).stderr
        same, total = same + (("conflict" in said) == bool(lalr1_conflicts(grammar))), total + 1
    print(f"{same} of {total} verdicts agree")


if __name__ == "__main__":
    main(__doc__, examples, antlr, antlr_export, abnf, gbnf, bison)
