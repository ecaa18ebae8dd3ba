"""`meta grammar train`: a probabilistic grammar from a treebank or from plain sentences."""

from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import (
    encoding_option,
    field_option,
    jobs_option,
    output_option,
    sample_format_option,
    seed_option,
    separator_option,
)

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar
    from meta.grammar.model.sample import Sample

_TREEBANK_EXTENSIONS = (".mrg", ".ptb", ".psd", ".tree", ".trees")


class _CommandWithSettings(click.Command):
    """Has an option for each setting of training. They are made only when needed, since pydantic is slow to load."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        from meta.grammar.parsing.training.settings import InsideOutsideSettings, TreebankSettings

        if __name__ not in ctx.meta:
            owners = {name: kind for kind in (TreebankSettings, InsideOutsideSettings) for name in kind.model_fields}
            ctx.meta[__name__] = [field_option(kind, name, set()) for name, kind in owners.items()]
        return [*super().get_params(ctx), *ctx.meta[__name__]]


@click.command(cls=_CommandWithSettings)
@click.argument("file")
@click.option(
    "--grammar", "grammar_files", multiple=True, metavar="GRAMMAR", help="Train its rules on plain sentences."
)
@click.option("--tokens", metavar="NAME", help="With --symbols: auto, words, chars or code.  [default: auto]")
@output_option("Save the grammar here, in the format of the extension.  [default: print it]")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Stop inside-outside after the iteration that passes this.",
)
@seed_option
@jobs_option
@sample_format_option
@separator_option
@encoding_option
def train(
    file: str,
    grammar_files: tuple[str, ...],
    tokens: str | None,
    output: str | None,
    time_limit: float | None,
    seed: int,
    jobs: int | None,
    format: str | None,
    separator: str | None,
    encoding: str | None,
    **options: Any,
) -> None:
    """Train a probabilistic grammar on FILE.

    FILE is a treebank in Penn brackets, or a folder of them. With --grammar or --symbols it holds plain sentences,
    and training is by inside-outside.
    """
    from meta.cli.grammar_argument import check_format, load_grammar
    from meta.cli.output import note, progress
    from meta.grammar.parsing.training.settings import InsideOutsideSettings, TreebankSettings

    settings = {name.removeprefix("setting_"): value for name, value in options.items() if value is not None}
    on_sentences = bool(grammar_files) or "symbols" in settings
    fitting = (InsideOutsideSettings if on_sentences else TreebankSettings).model_fields
    for_sentences = {"time_limit": time_limit, "format": format, "separator": separator}
    stray = [name for name in settings if name not in fitting]
    stray += [name for name, value in for_sentences.items() if value and not on_sentences]
    if stray:
        use = "a treebank, not with" if on_sentences else "plain sentences: add"
        raise click.UsageError(f"--{stray[0].replace('_', '-')} goes with {use} --grammar or --symbols.")
    if tokens and "symbols" not in settings:
        raise click.UsageError("--tokens goes with --symbols.")
    check_format(output)
    with progress("Training") as update:
        if on_sentences:
            from meta.grammar.parsing.training.sentences import train_on_sentences

            given = load_grammar(grammar_files, None, encoding) if grammar_files else None
            sample = _sentences(file, given, tokens or "auto", encoding, format=format, separator=separator)
            trained = train_on_sentences(
                sample, given, seed=seed, jobs=jobs, time_limit=time_limit, progress=update, **settings
            )
        else:
            trained = _train_on_treebank(file, encoding, seed=seed, progress=update, **settings)
    if output is None or output == "-":
        print(trained)
    else:
        trained.save(output)
    note(_account(trained))


def _sentences(file: str, grammar: "Grammar[Any] | None", tokens: str, encoding: str | None, **form: Any) -> "Sample":
    from meta.core.files import extension
    from meta.grammar.model.sample import Sample
    from meta.grammar.parsing.treebank import cleaned, read_treebank

    tokenizer = grammar.tokenizer if grammar else tokens
    if extension(file) in _TREEBANK_EXTENSIONS:
        return Sample([tree.leaves() for tree in map(cleaned, read_treebank(file, encoding)) if tree], tokens=tokenizer)
    return Sample.read(file, tokens=tokenizer, encoding=encoding, **form)


def _train_on_treebank(file: str, encoding: str | None, **settings: Any) -> "Grammar[Any]":
    from meta.core.errors import InputError
    from meta.grammar.parsing.training.trees import train_on_trees
    from meta.grammar.parsing.treebank import read_treebank

    try:
        trees = read_treebank(file, encoding)
    except InputError as error:
        hint = " For plain sentences, add --grammar FILE or --symbols N." * bool(error.line)
        raise type(error)("", None, error.problem, error.remedy + hint) from None
    return train_on_trees(trees, **settings)


def _account(grammar: "Grammar[Any]") -> str:
    facts = grammar.origin.account if grammar.origin else {}
    size = f"{len(grammar.rules):,} rules and {len(grammar.nonterminals):,} nonterminals"
    if "trees" in facts:
        return f"{size}, from {facts['trees']:,} trees."
    logs = facts["log_likelihoods"]
    lines = [
        f"{size}, from {facts['sentences']:,} sentences.",
        f"Log likelihood: {logs[0]:.2f} at first, {logs[-1]:.2f} at iteration {len(logs)}.",
        f"Stopped by {facts['stopped']}.",
    ]
    if facts["rejected"]:
        lines.append(f"Left out: {facts['rejected']:,} that the grammar rejects. `meta parse --rejected` lists them.")
    return "\n".join(lines)
