"""Small samples, grammars and word lists that come with META. Each folder's `index.tsv` describes its files."""

from pathlib import Path
from typing import NamedTuple

_ROOT = Path(__file__).parent


class Example(NamedTuple):
    name: str
    description: str
    path: Path


def examples() -> list[Example]:
    return [
        Example(name, description, index.parent / name)
        for index in sorted(_ROOT.glob("*/index.tsv"))
        for name, description in (line.split("\t") for line in index.read_text(encoding="utf-8").splitlines())
    ]


def path(name: str) -> Path:
    """The file of that name. The extension may be left out."""
    everything = examples()
    found = [example for example in everything if name == example.name]
    found = found or [example for example in everything if name == example.path.stem]
    if len(found) != 1:
        choices = ", ".join(example.name for example in found or everything)
        raise LookupError(f"there is no single example named {name!r}. Choose from: {choices}.")
    return found[0].path
