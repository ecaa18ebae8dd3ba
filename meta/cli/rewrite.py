import click

from meta.cli.options import encoding_option, json_option


@click.command()
@click.argument("rules")
@click.argument("file", required=False)
@click.option("-t", "--text", "texts", multiple=True, help="Rewrite this, not the lines of FILE. May be repeated.")
@click.option("--trace", is_flag=True, help="Show each step, on standard error.")
@click.option("--max-steps", type=click.IntRange(min=0), default=100_000, help="Give up on a line after so many steps.")
@encoding_option
@json_option
def rewrite(
    rules: str,
    file: str | None,
    texts: tuple[str, ...],
    trace: bool,
    max_steps: int,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Run a Markov algorithm on each line of FILE or of standard input.

    RULES has one `pattern -> replacement` a line; a dot before the replacement ends the run.
    """
    from meta.cli.output import note, print_json
    from meta.core.files import nfc, read_lines
    from meta.core.markov import MarkovAlgorithm

    if texts and file:
        raise click.UsageError("Give FILE or --text, not both.")
    algorithm = MarkovAlgorithm.load(rules, encoding)
    for text in texts or read_lines(file or "-", encoding):
        result, steps = nfc(text) if trace else algorithm.rewrite(text, max_steps), []
        for number, step in enumerate(algorithm.steps(text, max_steps) if trace else (), 1):
            if as_json:
                steps.append({"rule": str(step.rule), "position": step.position, "text": step.text})
            else:
                note(f"{number:>4}  {result or 'ε'} ⇒ {step.text or 'ε'}    by {step.rule}")
            result = step.text
        if as_json:
            print_json({"input": text, "output": result} | ({"steps": steps} if trace else {}))
        else:
            print(result, flush=trace)
