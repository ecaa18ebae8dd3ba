import click

from meta.cli.options import json_option


@click.command()
@click.argument("kind", required=False)
@json_option
def plugins(kind: str | None, as_json: bool) -> None:
    """List the installed strategies and commands.

    KIND narrows the list to one kind, such as learners. The status is 1 if a plugin is broken.
    """
    from meta.cli.output import print_table
    from meta.core import registry
    from meta.core.errors import MetaError

    installed = list(registry.plugins())
    chosen = [plugin for plugin in installed if kind in (None, plugin.kind)]
    if not chosen:
        kinds = ", ".join(dict.fromkeys(plugin.kind for plugin in installed))
        raise MetaError(f"there are no plugins of the kind {kind!r}", f"Choose from: {kinds}.")
    shown = len(registry.Plugin._fields) if as_json else -1
    print_table(registry.Plugin._fields[:shown], [plugin[:shown] for plugin in chosen], as_json)
    if any(plugin.broken for plugin in chosen):
        raise SystemExit(1)
