"""Libraries that few users need come as extras."""

import importlib
from types import ModuleType

from meta.core.errors import MetaError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MetaError(
            f"this needs {module}, which is not installed",
            remedy=f'Install META with its {extra} extra: pip install ".[{extra}]" in its folder.',
        ) from error
