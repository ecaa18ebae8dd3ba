"""Options that several of the inflection commands share."""

from collections.abc import Callable
from typing import Any

import click

from meta.cli.options import encoding_option, separator_option

language_option = click.option(
    "--language", default="hu", metavar="CODE|FILE", help="hu, hu-binary, mk, or a language file."
)
frequencies_option = click.option("--frequencies", metavar="FILE", help="A table of words and counts to weigh rows by.")
errors_option = click.option("--errors", is_flag=True, help="List the wrong answers instead, the most frequent first.")


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    described = "Such as form,lemma,tag; also frequency, and - to skip one.  [default: told from the table]"
    return click.option("--columns", metavar="NAMES", help=described)(encoding_option(separator_option(command)))
