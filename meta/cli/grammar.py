from typing import TYPE_CHECKING, Any

import click

from meta.cli.diff import bound_option, diff
from meta.cli.grammar_argument import check_format, grammar_argument, print_grammar
from meta.cli.options import json_option, output_option
from meta.cli.train import train

if TYPE_CHECKING:
    from meta.grammar.analysis.check import Findings
    from meta.grammar.analysis.conflicts import Conflict
    from meta.grammar.model.grammar import Grammar

_CONFLICTS_SHOWN, _CHOICES_SHOWN = 8, 6
_WRITTEN = (".xml", ".txt", ".html", ".svg", ".dot")
"""The well-known extensions that are also those of formats for grammars."""


@click.group("grammar")
def grammar_commands() -> None:
    """Show, check, convert, compare and train grammars."""


grammar_commands.add_command(diff)
grammar_commands.add_command(train)


@grammar_commands.command()
@output_option(
    "Write to this file: .html for railroad diagrams, .svg or .dot for the minimal automaton.",
    extensions=_WRITTEN,
    any_name=True,
)
@json_option
@grammar_argument()
def show(grammar: "Grammar[Any]", output: str | None, as_json: bool) -> None:
    """Print a grammar's rules, and how it was learned."""
    from meta.cli.output import note, print_json

    if as_json:
        if output:
            raise click.UsageError("--json does not go with --output.")
        for rule in grammar.rules:
            sides = {"head": list(map(str, rule.head)), "tail": list(map(str, rule.tail))}
            print_json(sides | {"probability": getattr(rule, "probability", None)})
        return
    if output:
        _write(grammar, output, None)
    else:
        print_grammar(grammar)
    if origin := grammar.origin:
        facts = [f"{name} {value}" for name, value in origin.account.items() if isinstance(value, str | int | float)]
        note(f"Learned by {', '.join([origin.strategy, *facts])}.")


@grammar_commands.command()
@output_option(
    "Write to this file, in the format that its extension names.", in_place=True, extensions=_WRITTEN, any_name=True
)
@click.option("--to", "format", metavar="NAME", help="The format to write.  [default: the extension, or cfg]")
@click.option("--cnf", is_flag=True, help="Convert to Chomsky normal form, keeping probabilities.")
@click.option("--steps/--no-steps", default=None, help="Show the steps of --cnf.  [default: for up to 30 rules]")
@click.option("--clean", is_flag=True, help="Remove the rules that no sentence uses.")
@click.option("--tokens", metavar="NAME", help="Give the grammar another tokeniser, such as words or chars.")
@grammar_argument()
def convert(
    grammar: "Grammar[Any]",
    output: str | None,
    format: str | None,
    cnf: bool,
    steps: bool | None,
    clean: bool,
    tokens: str | None,
) -> None:
    """Write a grammar in another format, or in normal form. Steps go to standard error."""
    from meta.cli.output import note
    from meta.grammar.transforms.cleanup import remove_useless
    from meta.grammar.transforms.cnf import cnf_steps, to_cnf

    if steps and not cnf:
        raise click.UsageError("--steps goes with --cnf.")
    check_format(output, format)
    grammar = grammar.replace(tokenizer=tokens) if tokens else grammar
    grammar = remove_useless(grammar) if clean else grammar
    if cnf and (len(grammar.rules) <= 30 if steps is None else steps):
        for number, (title, changed) in enumerate(cnf_steps(grammar), 1):
            note(f"# {number}. {title}" + (": no change\n" if changed == grammar else f"\n{changed}\n"))
            grammar = changed
    elif cnf:
        grammar = to_cnf(grammar)
    _write(grammar, output, format)


def _write(grammar: "Grammar[Any]", output: str | None, format: str | None) -> None:
    if output is None or output == "-":
        print(grammar.to_text(format or "cfg"), end="", flush=True)
    else:
        grammar.save(output, format)


@grammar_commands.command()
@bound_option
@click.option("--strict", is_flag=True, help="Exit with 1 on a useless symbol, an empty language or an ambiguity.")
@click.option(
    "--show",
    "shown",
    multiple=True,
    type=click.Choice(["first-follow", "ll1", "lalr1", "conflicts"], case_sensitive=False),
    help="Also print the FIRST and FOLLOW sets, a parser's table, or all conflicts instead of the first few.",
)
@json_option
@grammar_argument()
def check(grammar: "Grammar[Any]", max_length: int | None, strict: bool, shown: tuple[str, ...], as_json: bool) -> None:
    """Find a grammar's class, useless symbols, a shortest ambiguous sentence, and whether it is LL(1) or LALR(1)."""
    import dataclasses

    from meta.cli.output import print_json, progress
    from meta.core.errors import UndecidedError
    from meta.grammar.analysis.check import check
    from meta.grammar.analysis.tables import first_and_follow, lalr1_table, ll1_table
    from meta.grammar.model.sentence import Sentence

    with progress("Checking"):
        findings = check(grammar, max_length)
        makers = {"first-follow": first_and_follow, "ll1": ll1_table, "lalr1": lalr1_table}
        tables = {name: makers[name](grammar) for name in shown if name in makers}
    if as_json:
        record = {field.name: getattr(findings, field.name) for field in dataclasses.fields(findings)}
        texts = {name: list(map(str, value)) for name, value in record.items() if type(value) is tuple}
        for name, conflicts in ("ll1", findings.ll1_conflicts), ("lalr1", findings.lalr1_conflicts):
            record[name] = None if conflicts is None else not conflicts
            record[f"{name}_conflicts"] = conflicts and list(map(_conflict_record, conflicts))
        record |= {"tables": {name: table._asdict() for name, table in tables.items()}} if tables else {}
        print_json(record | texts | {name: str(value) for name, value in record.items() if isinstance(value, Sentence)})
    else:
        for label, text in _account(grammar, findings) + _parser_account(grammar, findings, "conflicts" in shown):
            print(f"{label:<13}{text}")
        for table in tables.values():
            print(f"\n{table}")
    if strict and not findings.faultless:
        raise SystemExit(1)
    reached = findings.unambiguous_up_to
    if max_length is not None and findings.ambiguous is None and reached is not None and reached < max_length:
        raise UndecidedError(f"sentences of more than {reached} tokens were too many to examine")


def _account(grammar: "Grammar[Any]", findings: "Findings") -> list[tuple[str, str]]:
    import itertools

    size = f"rules {len(grammar.rules)}, nonterminals {len(grammar.nonterminals)}, terminals {len(grammar.terminals)}"
    longest = "" if findings.longest_length is None else f", up to length {findings.longest_length}"
    lines = [("class", findings.chomsky_class), ("size", size), ("language", findings.language + longest)]
    if findings.shortest is not None:
        lines.append(("shortest", str(findings.shortest) or "ε"))
    for label, symbols, meaning in (
        ("useless", findings.undefined, "without rules"),
        ("useless", findings.unproductive, "unproductive"),
        ("useless", findings.unreachable, "unreachable"),
        ("unreadable", findings.unreadable, "the tokeniser never yields"),
    ):
        if symbols:
            lines.append((label, f"{meaning}: {' '.join(map(str, symbols))}"))
    if grammar.is_context_free and not findings.useless:
        lines.append(("useless", "none"))
    if findings.ambiguous is not None:
        lines.append(("ambiguous", str(findings.ambiguous) or "ε"))
        lines += [("", str(tree)) for tree in itertools.islice(grammar.parse(findings.ambiguous).trees(), 2)]
        if len(findings.ambiguous) > (findings.unambiguous_up_to or 0) + 1:
            lines.append(("", f"A shorter one may exist, of more than {findings.unambiguous_up_to} tokens."))
    elif (reached := findings.unambiguous_up_to) is not None and findings.language != "empty":
        whole = findings.longest_length is not None and findings.longest_length <= reached
        lines.append(("ambiguous", "no" if whole else f"not up to length {reached}"))
    return lines


def _parser_account(grammar: "Grammar[Any]", findings: "Findings", in_full: bool) -> list[tuple[str, str]]:
    from meta.core.reports import without_controls

    if not grammar.is_context_free:
        return []
    lines = [("normal form", " and ".join(findings.normal_forms) or "no")]
    for label, conflicts in ("LL(1)", findings.ll1_conflicts), ("LALR(1)", findings.lalr1_conflicts):
        if not conflicts:
            lines.append((label, "undecided: its automaton is too large" if conflicts is None else "yes"))
            continue
        lines.append((label, f"no: {len(conflicts):,} {'conflict' if len(conflicts) == 1 else 'conflicts'}"))
        for conflict in conflicts if in_full else conflicts[:_CONFLICTS_SHOWN]:
            choices = conflict.choices if in_full else conflict.choices[:_CHOICES_SHOWN]
            lines.append(("", without_controls(str(conflict))))
            lines += [("", f"  {choice}") for choice in (*choices, *["…"] * (choices != conflict.choices))]
        if not in_full and conflicts[_CONFLICTS_SHOWN:]:
            lines.append(("", "For the others, give --show conflicts."))
    return lines


def _conflict_record(conflict: "Conflict") -> dict[str, Any]:
    return vars(conflict) | {
        "lookaheads": [symbol.name for symbol in conflict.lookaheads],
        "sentence": str(conflict.sentence),
    }
