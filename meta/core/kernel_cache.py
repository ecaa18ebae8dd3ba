"""Keeps compiled kernels on disk, in the folder that numba chooses.

numba's own files have no checksum, so a damaged one breaks every later run, and its index can mix up what two processes
save at once. Here each signature has a file to itself, and one that does not check out is compiled again.
"""

import contextlib
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):  # type: ignore[misc]
    """`sources` are the files whose change outdates the code."""

    def __init__(self, function: Callable[..., Any], sources: Iterable[str]) -> None:
        super().__init__(function)
        self._stem = f"{function.__module__}.{function.__qualname__}".replace("<locals>", "")
        self._stamp = b"".join([numba.__version__.encode(), *(Path(source).read_bytes() for source in sources)])

    def holds(self, signature: Any) -> bool:
        return self._read(signature) is not None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (payload := self._read(sig)) is None:
            return None
        # numba would first load its whole compiler, which takes longer than most jobs. Finished code needs only this.
        rtsys.initialize(target_context)
        return self._impl.rebuild(target_context, pickle.loads(payload))

    def save_overload(self, sig: Any, data: Any) -> None:
        if not self._impl.check_cachable(data):
            return
        payload, path = dumps(self._impl.reduce(data)), self._path(sig)
        unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            unfinished.write_bytes(self._checksum(payload) + payload)
            unfinished.replace(path)
        except OSError:  # with a full disk, the next run compiles again
            with contextlib.suppress(OSError):
                unfinished.unlink()

    def _read(self, signature: Any) -> bytes | None:
        try:
            stored = self._path(signature).read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return payload if checksum == self._checksum(payload) else None

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._stamp + payload).digest()

    def _path(self, signature: Any) -> Path:
        machine = cpu_target.target_context.codegen().magic_tuple()
        cells = [cell.cell_contents for cell in self._py_func.__closure__ or ()]
        key = f"{list(map(str, signature))} {machine} {sys.implementation.cache_tag}".encode() + dumps(cells)
        return Path(self.cache_path, f"{self._stem}.{hashlib.sha256(key).hexdigest()[:16]}.nbc")
