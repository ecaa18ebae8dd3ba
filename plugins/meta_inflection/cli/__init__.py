import click

from meta_inflection.cli import classes, experiments, models


@click.group(commands=[*models.COMMANDS, experiments.separability, experiments.experiment, classes.classes])
def inflect() -> None:
    """Learn from a table of word forms to inflect and lemmatise any word."""
