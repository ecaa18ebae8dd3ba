"""The parts of a stored model. A file may be damaged or made to do harm, so each part is checked as it is taken.

The checks raise `ValueError`, which `loading_model` reports as a damaged file.
"""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pydantic import Field, TypeAdapter, ValidationError

from meta_inflection.entries import MAX_WORD_LENGTH

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]
Word: TypeAlias = Annotated[str, Field(max_length=MAX_WORD_LENGTH, pattern=r"^[^\x00\t\n\r]+$")]
Text: TypeAlias = Annotated[str, Field(max_length=1 << 20)]
"""Any string that can be printed: measuring it refuses lone surrogates."""

MAX_MAGNITUDE = 1e15
"""Sums of products of two such numbers stay finite in single precision."""

_adapter = functools.cache(TypeAdapter)


def checked_record(value: object, kind: Any) -> Any:
    """JSON values as an instance of the type `kind`."""
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")) from None


def checked_array(
    arrays: Arrays,
    name: str,
    dtype: DTypeLike,
    shape: Sequence[int | None],
    least: float = -MAX_MAGNITUDE,
    most: float = MAX_MAGNITUDE,
) -> Array:
    """The array of that name, with numbers of the same kind as `dtype`. None in the shape is any size but 0."""
    array = arrays[name]
    fits = (size > 0 if wanted is None else size == wanted for size, wanted in zip(array.shape, shape, strict=True))
    if array.dtype.kind != np.dtype(dtype).kind or not array.itemsize or array.ndim != len(shape) or not all(fits):
        raise ValueError(f"{name} has the type {array.dtype} and the shape {array.shape}")
    if array.size and array.dtype.kind != "U" and not least <= array.min().item() <= array.max().item() <= most:
        raise ValueError(f"{name} has numbers out of range")
    return np.ascontiguousarray(array, dtype)


def checked_rows(arrays: Arrays, name: str, rows: int) -> NDArray[np.int32]:
    """Numbers of rows in a table of that many, in rising order."""
    numbers = checked_array(arrays, name, np.int32, [min(len(arrays[name]), rows)], 0, rows - 1)
    if (np.diff(numbers) <= 0).any():
        raise ValueError(f"{name} is out of order")
    return numbers


def joined(parts: Mapping[Any, Arrays]) -> dict[str, Array]:
    """The arrays of several parts, each named after its part."""
    return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}


def parted(arrays: Arrays) -> dict[str, Arrays]:
    """The inverse of `joined`. A part that it does not know has no arrays."""
    parts: dict[str, Any] = defaultdict(dict)
    for full_name, array in arrays.items():
        part, _, name = full_name.partition(".")
        parts[part][name] = array
    return parts
