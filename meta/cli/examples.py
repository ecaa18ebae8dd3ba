import click

from meta.cli.options import json_option


@click.command()
@click.argument("name", required=False)
@click.option("--path", "as_path", is_flag=True, help="Print where the file is, not what it holds.")
@json_option
def examples(name: str | None, as_path: bool, as_json: bool) -> None:
    """List the bundled samples, grammars and word lists, or print one.

    For example: meta examples arithmetic.txt | meta learn -
    """
    import meta_corpora
    from meta.cli.output import print_table
    from meta.core.errors import MetaError

    if name is None:
        print_table(["name", "description"], [example[:2] for example in meta_corpora.examples()], as_json)
        return
    try:
        path = meta_corpora.path(name)
    except LookupError as error:
        raise MetaError(str(error)) from None
    print(path if as_path else path.read_text(encoding="utf-8").removesuffix("\n"))
