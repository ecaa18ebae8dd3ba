import click

from meta_inflection.cli import classes, experiments, lemmas, models, segments, sheets


@click.group(
    commands=[
        *models.COMMANDS,
        lemmas.lemmatize,
        sheets.complete,
        segments.segment,
        *experiments.COMMANDS,
        classes.classes,
    ]
)
def inflect() -> None:
    """Learn from a table of word forms to inflect and lemmatise any word."""
