"""How large and dense source code is."""

import ast


def measure(paths):
    """Syntax nodes, lines that have any, and numbers other than 0, 1 and 2."""
    nodes = lines = numbers = 0
    for path in paths:
        tree = ast.parse(path.read_text(encoding="utf-8"))
        placed = [node for node in ast.walk(tree) if hasattr(node, "lineno")]
        values = [node.value for node in placed if isinstance(node, ast.Constant)]
        nodes += len(placed)
        lines += len({node.lineno for node in placed})
        numbers += sum(type(value) in (int, float) and value not in (0, 1, 2) for value in values)
    return nodes, lines, numbers
