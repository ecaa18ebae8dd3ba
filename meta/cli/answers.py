"""What `meta parse` finds out about a sentence, and how it prints that."""

import contextlib
import decimal
import io
import itertools
import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import click

from meta.cli.output import print_json, progress
from meta.core.errors import MetaError, UndecidedError, excerpt
from meta.core.jobs import map_ordered
from meta.core.reports import without_controls
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy, TraceStep
from meta.grammar.model.places import pointed_at
from meta.grammar.model.sentence import EMPTY
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.nodes import nodes_json, tree_nodes

Record = dict[str, Any]

_MAX_TREES = 1_000_000


class Input(NamedTuple):
    """A line with its number, or a whole file with its path."""

    place: int | str
    shown: str
    """What a filter prints."""
    sentence: str


@dataclass(frozen=True)
class Questions:
    count: bool = False
    probability: bool = False
    best: int = 1
    every_tree: bool = False
    trace: bool = False
    table: bool = False
    draw: str | None = None
    as_json: bool = False

    def check(self, grammar: Grammar[Any]) -> None:
        pictures = self.draw or self.table
        if self.as_json and pictures:
            raise click.UsageError("--json goes with neither --draw nor --table.")
        if self.table and self.draw in ("svg", "tex"):
            raise click.UsageError("The table is drawn as text or html.")
        if self.draw in ("svg", "html") and (self.trace or ((self.table or self.draw == "svg") and self._numbers)):
            raise click.UsageError("This picture has no room for counts, probabilities or a trace. Use --draw text.")
        if not grammar.is_context_free and (pictures or self._numbers or self.every_tree or self.best > 1):
            raise MetaError("only a context-free grammar has trees, counts and probabilities", "Use --trace.")
        if self.probability and not grammar.is_probabilistic:
            raise MetaError("this grammar has no probabilities", "Write them in, or run `meta grammar train` on it.")

    @property
    def _numbers(self) -> bool:
        return self.count or self.probability

    def print_answers(
        self, grammar: Grammar[Any], strategy: ParseStrategy, inputs: Iterable[Input], jobs: int | None
    ) -> set[bool | None]:
        """Returns the verdicts that came up. None is undecided."""
        sys.set_int_max_str_digits(0)
        verdicts = set()

        def records() -> Iterator[Record]:
            for record in map_ordered(
                lambda given: self._answer(grammar.parse(given.sentence, strategy), given), inputs, jobs
            ):
                verdicts.add(record["accepted"])
                yield record

        if self.draw in ("svg", "html"):
            print(self._picture(grammar, list(records())))
        elif sys.stdout.isatty():
            for record in records():
                self._print(grammar, record)
        else:
            with progress("Parsing") as update:
                for record in records():
                    self._print(grammar, record)
                    update(record.get("file") or f"line {record['line']}")
        return verdicts

    def _answer(self, parse: Parse, given: Input) -> Record:
        whole = isinstance(given.place, str)
        record: Record = {"file" if whole else "line": given.place, "sentence": given.sentence, "accepted": None}
        try:
            if self.trace:
                steps = record["trace"] = []
                steps += parse.trace()
            if parse.grammar.is_context_free:
                record |= self._trees(parse)
            record["accepted"] = parse.accepted
        except UndecidedError as error:
            return record | {"message": str(error)}
        if self.count:
            record["count"] = parse.count
        if self.probability:
            record |= {"log_probability": parse.log_probability, "best_log_probability": parse.best_log_probability}
        if rejection := parse.rejection:
            expected = [terminal.name for terminal in rejection.expected]
            record |= {"message": f"rejected: {rejection}", "position": rejection.position, "expected": expected}
            if rejection.offset is not None:
                record |= {"line": rejection.line} if whole else {}
                record |= {"column": rejection.column, "offset": rejection.offset}
        if self.as_json and "tree" in record:
            record["nodes"] = tree_nodes(parse, record["tree"]) if record["tree"] else None
        return record

    def _trees(self, parse: Parse) -> Record:
        if not self.best and not self.every_tree:
            return {"trees": []}
        wanted = parse.count if self.every_tree else self.best
        if wanted > _MAX_TREES and parse.count > _MAX_TREES:
            many = "endlessly many" if parse.count == math.inf else f"more than {_MAX_TREES:,}"
            raise MetaError(f"{excerpt(str(parse.sentence))} has {many} trees", "Ask for some with --best K.")
        if self.best == 1 and not self.every_tree:
            # The probability that is printed is that of the best derivation, which `tree` need not be.
            return {"tree": next(parse.trees(), None) if self.probability else parse.tree}
        wanted = int(min(wanted, _MAX_TREES))
        if self.probability:
            best = parse.best(wanted)
            return {"trees": [tree for tree, _ in best], "tree_log_probabilities": [score for _, score in best]}
        return {"trees": list(itertools.islice(parse.trees(), wanted))}

    def _print(self, grammar: Grammar[Any], record: Record) -> None:
        if self.as_json:
            print(_json(record))
            return
        mark = "%" if self.draw == "tex" else "#"
        if self.trace:
            _print_trace(record["trace"], grammar.sentence(record["sentence"]), f"{mark} " * (self.draw == "tex"))
        if self.table:
            from meta.grammar.drawing.table import cyk_table

            print(cyk_table(grammar, record["sentence"]))
        trees = _trees_of(record)
        if self._numbers or not trees or "trees" in record or "file" in record:
            print(f"{mark} {_caption(record)}")
        if "offset" in record and ("file" in record or sys.stdout.isatty()):
            print(*(f"{mark}   {line}" for line in pointed_at(record["sentence"], record["offset"])), sep="\n")
        scores = record.get("tree_log_probabilities", [record.get("best_log_probability")])
        for tree, score in zip(trees, itertools.chain(scores, itertools.repeat(None)), strict=False):
            if score is not None:
                print(f"{mark} this tree: {_probability(score)}")
            print(self._drawn(tree))

    def _drawn(self, tree: Tree) -> str:
        if self.draw is None:
            return str(tree)
        from meta.grammar.drawing.trees import tree_tex, tree_text

        return tree_tex(tree) if self.draw == "tex" else tree_text(tree)

    def _picture(self, grammar: Grammar[Any], records: list[Record]) -> str:
        from meta.grammar.drawing.table import cyk_table
        from meta.grammar.drawing.trees import tree_svg, trees_page

        trees: list[tuple[str, Tree | None]] = [
            (_caption(record) if self._numbers or not tree else record.get("file") or record["sentence"], tree)
            for record in records
            for tree in _trees_of(record) or [None]  # type: ignore[list-item]
        ]
        if self.table:
            if len(records) != 1:
                raise MetaError("a page holds the table of one sentence", "Give one, or use --draw text.")
            return cyk_table(grammar, records[0]["sentence"]).html()
        if self.draw == "html":
            return trees_page(trees)
        if len(trees) != 1:
            raise MetaError(f"an SVG file holds one tree, not {len(trees)}", "Use --draw html for several.")
        caption, tree = trees[0]
        if tree is None:
            click.echo(caption, err=True)
            sys.exit(UndecidedError.exit_code if records[0]["accepted"] is None else 1)
        return tree_svg(tree)


def _json(record: Record) -> str:
    shown = {"tree": record.get("tree") and str(record["tree"]), "trees": list(map(str, record.get("trees", ())))}
    shown["trace"] = [step._asdict() for step in record.get("trace", ())]
    apart = ("nodes", "sentence") if "file" in record else ("nodes",)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        print_json({key: shown.get(key, value) for key, value in record.items() if key not in apart})
    line = printed.getvalue().rstrip()
    return f'{line[:-1]}, "nodes": {nodes_json(record["nodes"])}}}' if "nodes" in record else line


def _trees_of(record: Record) -> list[Tree]:
    return [tree for tree in record.get("trees", [record.get("tree")]) if tree]


def _caption(record: Record) -> str:
    facts = [record["message"]] if "message" in record else []
    if record["accepted"] and "count" in record:
        count = record["count"]
        facts.append(f"{'endlessly many' if count == math.inf else count} {'tree' if count == 1 else 'trees'}")
    if record["accepted"] and "log_probability" in record:
        facts.append(f"probability {_probability(record['log_probability'])}")
    if "file" in record:
        place = ":".join(without_controls(str(record[key])) for key in ("file", "line", "column") if key in record)
    else:
        place = f"line {record['line']}, {excerpt(record['sentence'] or EMPTY)}"
    return f"{place}: {', '.join(facts) or 'accepted'}"


def _probability(logarithm: float) -> str:
    """In decimals, which do not underflow."""
    context = decimal.Context(prec=8, Emin=decimal.MIN_EMIN)
    return f"{context.normalize(context.exp(decimal.Decimal(logarithm))):g}"


def _print_trace(steps: list[TraceStep], tokens: tuple[str, ...], margin: str) -> None:
    actions, states = (max((len(str(step[column])) for step in steps), default=0) for column in (0, 1))
    for action, state, position in steps:
        unread = "" if position is None else f"| {' '.join(tokens[position:])}"
        print(f"{margin}{action:{actions}}  {state:{states}}  {unread}".rstrip())
