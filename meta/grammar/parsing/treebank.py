"""Treebanks in Penn brackets, with the clean-up that training and scoring customarily begin with."""

import re
from pathlib import Path
from typing import Any

from meta.core.arguments import public
from meta.core.errors import InputError
from meta.core.files import PathLike, read_text
from meta.grammar.model.tree import Tree, read_trees

TOP = "ROOT"
"""The label given to a top bracket that has none."""
_TRACE = "-NONE-"
_FUNCTION_TAGS = re.compile(r"(?<=.)(?:[-=][A-Z0-9]+)+$")


@public
def read_treebank(path: PathLike, encoding: str | None = None) -> list[Tree]:
    """The trees of a file, or of all the files under a folder, as they are written."""
    files: list[Any] = [path]
    if Path(path).is_dir():
        files = sorted(file for file in Path(path).rglob("*") if file.is_file() and not file.name.startswith("."))
    trees = [tree for file in files for tree in read_trees(read_text(file, encoding), file)]
    if not trees:
        raise InputError(path, None, "there are no trees in it", "Write them as (S (NP she) (VP runs)).")
    return trees


def category(label: str) -> str:
    """A label without its function tags and indices: NP for NP-SBJ-1."""
    return _FUNCTION_TAGS.sub("", label) if "-" in label or "=" in label else label


def cleaned(tree: Tree) -> Tree | None:
    """The tree without function tags, traces, and the nodes that held only traces. None if nothing is left."""

    def node(label: str, children: list[Tree | str | None]) -> Tree | None:
        kept = [child for child in children if child is not None]
        return None if label == _TRACE or (children and not kept) else Tree(category(label) or TOP, kept)

    return tree.fold(node)
