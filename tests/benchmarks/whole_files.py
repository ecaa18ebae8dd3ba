"""Megabytes of JSON and SQL beside Lark's LALR and tree-sitter, and generation beside Grammarinator. In CPU time."""
# ruff: noqa: B023

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import lark

from meta import Grammar, generate
from meta.core.startup import allowance
from tests.benchmarks.harness import main, watched

JSON = r"""
start: value
value: object | array | STRING | NUMBER | "true" | "false" | "null"
array: "[" [value ("," value)*] "]"
object: "{" [pair ("," pair)*] "}"
pair: STRING ":" value
%import common.ESCAPED_STRING -> STRING
%import common.SIGNED_NUMBER -> NUMBER
%import common.WS
%ignore WS
"""
SQL = r"""
start: (statement ";")+
statement: select | insert | update
select: "select"i column ("," column)* "from"i table join* where? ("order"i "by"i name "desc"i?)? ("limit"i NUMBER)?
insert: "insert"i "into"i NAME "(" NAME ("," NAME)* ")" "values"i row ("," row)*
update: "update"i NAME "set"i NAME "=" sum ("," NAME "=" sum)* where?
column: sum ("as"i NAME)?
table: NAME ("as"i NAME)?
join: "left"i? "join"i table "on"i condition
where: "where"i condition
row: "(" sum ("," sum)* ")"
condition: condition "or"i conjunction | conjunction
conjunction: conjunction "and"i test | test
test: sum ("=" | "<" | ">=" | "<>" | "like"i) sum | sum "in"i "(" select ")" | sum "is"i "not"i? "null"i
sum: sum ("+" | "-") product | product
product: product ("*" | "/") atom | atom
atom: name | NUMBER | STRING | NAME "(" sum ")" | "(" sum ")"
name: NAME ("." NAME)?
NAME: /[A-Za-z_][A-Za-z_0-9]*/
NUMBER: /[0-9]+(\.[0-9]+)?/
STRING: /'([^']|'')*'/
%import common (WS, SQL_COMMENT)
%ignore WS
%ignore SQL_COMMENT
"""
WORDS = ["amount", "city", "created_at", "customer", "email", "orders", "price", "product_id", "score", "total"]


def json_text(size):
    random = Random(0)

    def record():
        tags = random.sample(WORDS, random.randrange(4))
        place = {"x": round(random.uniform(-90, 90), 4), "y": None, "note": " ".join(tags) + '"é'}
        return {"id": random.randrange(10**6), "name": random.choice(WORDS), "ok": True, "tags": tags, "place": place}

    return json.dumps([record() for _ in range(min(size, 2_000_000) // 125)] * max(size // 2_000_000, 1))


def sql_text(size):
    random = Random(0)

    def statement():
        a, b, c, d, e = random.sample(WORDS, 5)
        n, m = random.randrange(1000), round(random.uniform(0, 99), 2)
        return random.choice(
            [
                f"SELECT t.{a}, max({b}) AS {c}, ({d} + {n}) * {m} FROM {e} AS t LEFT JOIN {a} ON t.{b} = {a}.{c}\n"
                f"  WHERE {d} >= {m} AND {b} LIKE '%{e}%' OR {c} IS NOT NULL ORDER BY {a} DESC LIMIT {n};",
                f"INSERT INTO {a} ({b}, {c}, {d}) VALUES ({n}, 'it''s {e}', {m}), ({n + 1}, '{a}', {m} / 2);",
                f"-- {e}\nUPDATE {a} SET {b} = {b} - {n} WHERE {c} IN (SELECT {d} FROM {e} WHERE {a} <> '{b}');",
            ]
        )

    return "\n".join([statement() for _ in range(min(size, 2_000_000) // 150)] * max(size // 2_000_000, 1))


def cpu_time(work, repeats=3):
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        assert work()
        seconds.append(time.process_time() - began)
    return min(seconds)


def visited(tree):
    """Makes an object of every node and token."""
    pending = [tree]
    for node in pending:
        if not isinstance(node, str):
            pending += node.children
    return len(pending)


def parsing(data):
    import tree_sitter
    import tree_sitter_json
    import tree_sitter_sql

    allowance.seconds = allowance.first_run_seconds = 0
    for name, source, antlr, sitter, text in (
        ("JSON", JSON, "json/JSON.g4", tree_sitter_json, json_text(2_000_000)),
        ("SQL", SQL, "sqlite/SQLiteParser.g4", tree_sitter_sql, sql_text(2_000_000)),
    ):
        theirs, compiled = lark.Lark(source, parser="lalr"), tree_sitter.Parser(tree_sitter.Language(sitter.language()))
        lalr = cpu_time(lambda: theirs.parse(text), 1)
        sitting = cpu_time(lambda: not compiled.parse(text.encode()).root_node.has_error)
        print(f"{name}, {len(text) / 1e6:.1f} MB: Lark's LALR {lalr:.3f} s, tree-sitter {sitting:.3f} s")
        for label, grammar in (
            ("Lark's", Grammar.from_text(source, "lark")),
            (antlr, Grammar.load(data / "antlr" / antlr)),
        ):
            first = cpu_time(lambda: grammar.accepts(text), 1)
            verdict, tree = cpu_time(lambda: grammar.accepts(text)), cpu_time(lambda: grammar.parse(text).tree)
            whole = cpu_time(lambda: visited(grammar.parse(text).tree), 2)
            print(
                f"  {label:24} first {first:.3f} s; verdict {verdict:.3f} s ({sitting / verdict:.1f} x tree-sitter);"
                f" tree {tree:.3f} s ({sitting / tree:.1f} x tree-sitter, {lalr / tree:.0f} x Lark);"
                f" all visited {whole:.3f} s ({lalr / whole:.1f} x Lark)"
            )


def scaling(data):
    """The whole command."""
    with tempfile.TemporaryDirectory() as folder:
        (lalr := Path(folder, "sql.lark")).write_text(SQL)
        for grammar, make in (data / "antlr/json/JSON.g4", json_text), (lalr, sql_text):
            for size in 10**7, 10**8:
                (path := Path(folder, "input")).write_text(make(size))
                use = watched([sys.executable, "-m", "meta", "parse", grammar, "--whole", path, "--accepted"])
                print(f"{grammar.name}, {path.stat().st_size >> 20} MB: {use.cpu_seconds:.1f} s, {use.memory >> 20} MB")


def generation(data):
    """Texts of about the same length from JSON.g4. Both tools' tables are built beforehand."""
    from grammarinator.runtime import RuleSize, simple_space_serializer
    from grammarinator.tool import DefaultGeneratorFactory, GeneratorTool

    path = data / "antlr/json/JSON.g4"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "grammarinator.process", path, "-o", folder], check=True)
        sys.path.insert(0, folder)
        factory = DefaultGeneratorFactory(__import__("JSONGenerator").JSONGenerator)
    tool = GeneratorTool(factory, "", rule="json", limit=RuleSize(depth=30), serializer=simple_space_serializer)
    theirs = []
    seconds = cpu_time(lambda: theirs.extend(simple_space_serializer(tool.generate()) for _ in range(5000)) or True, 1)
    rate = sum(map(len, theirs)) / seconds
    print(
        f"Grammarinator: {rate / 1e6:.2f} MB/s, {5000 / seconds:.0f} texts/s of {rate * seconds / 5000:.0f} characters"
    )
    grammar = Grammar.load(path)
    generate(grammar, 100, length=(500, 1500))
    for count, length in (100_000, None), (10_000, (500, 1500)):
        ours = []
        seconds = cpu_time(lambda: ours.extend(generate(grammar, count, length=length)) or True, 1)
        size = sum(len(sentence.text) for sentence in ours)
        print(
            f"META, length {length}: {size / seconds / 1e6:.2f} MB/s ({size / seconds / rate:.0f} x),"
            f" {count / seconds:.0f} texts/s of {size / count:.0f} characters"
        )


if __name__ == "__main__":
    main(__doc__, parsing, scaling, generation)
