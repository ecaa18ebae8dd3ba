"""Treebanks in Penn brackets, with the clean-up that training and scoring customarily begin with."""

import re
from collections.abc import Sequence
from pathlib import Path

from meta.core.arguments import public
from meta.core.errors import InputError
from meta.core.files import PathLike, files_in, read_text
from meta.grammar.model.tree import Tree, read_trees

TOP = "ROOT"
"""The label given to a top bracket that has none."""
_TRACE = "-NONE-"
_BARE_TRACE = re.compile(r"\*(?:T|ICH|CL|PRO|pro|con|exp|arb)\*(?:-\d+)*")
_EMPTY_WORD = re.compile(r"0|\*(?:\w+\*)?(?:-\d+)*")
_REMARKS = ("ID", "CODE", "METADATA")
_FUNCTION_TAGS = re.compile(r"(?<=.)(?:[-=][A-Z0-9]+)+$")


@public
def read_treebank(path: PathLike, encoding: str | None = None) -> list[Tree]:
    """The trees of a file, or of all the files under a folder, as they are written."""
    files: Sequence[PathLike] = files_in(path) if Path(path).is_dir() else [path]
    trees = [tree for file in files for tree in read_trees(read_text(file, encoding), file)]
    if not trees:
        raise InputError(path, None, "there are no trees in it", "Write them as (S (NP she) (VP runs)).")
    return trees


def category(label: str) -> str:
    """A label without its function tags and indices: NP for NP-SBJ-1."""
    return _FUNCTION_TAGS.sub("", label) if "-" in label or "=" in label else label


def cleaned(tree: Tree) -> Tree | None:
    """The tree without function tags, traces, and the nodes that held only traces. None if nothing is left.

    The historical Penn corpora have no -NONE-, so their traces stand as words, and their nodes include remarks.
    """
    remarks = [child for child in tree.children if isinstance(child, Tree) and child.label in _REMARKS]
    is_historical = bool(remarks) and not tree.label

    def is_empty(word: str, label: str) -> bool:
        if is_historical:
            return bool(_EMPTY_WORD.fullmatch(word)) and not label.startswith("NUM")
        return word.startswith("*") and bool(_BARE_TRACE.fullmatch(word))

    def node(label: str, children: list[Tree | str | None]) -> Tree | None:
        kept = [child for child in children if isinstance(child, Tree) or (child and not is_empty(child, label))]
        if label == _TRACE or (is_historical and label in _REMARKS) or (children and not kept):
            return None
        return Tree(category(label) or TOP, kept)

    return tree.fold(node)
