import click

from meta_inflection.cli import classes, experiments, lemmas, models, segments


@click.group(commands=[*models.COMMANDS, lemmas.lemmatize, segments.segment, *experiments.COMMANDS, classes.classes])
def inflect() -> None:
    """Learn from a table of word forms to inflect and lemmatise any word."""
