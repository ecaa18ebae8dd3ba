import click

from meta_inflection.cli import classes, experiments, models, segments


@click.group(commands=[*models.COMMANDS, segments.segment, *experiments.COMMANDS, classes.classes])
def inflect() -> None:
    """Learn from a table of word forms to inflect and lemmatise any word."""
