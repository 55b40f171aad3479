"""The folder in which compiled kernels are kept between starts."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from locuslab import folders

_ENGINE = Path(__file__).parents[1]
_NUMBA_SETTINGS = "NUMBA_BOUNDSCHECK", "NUMBA_OPT"  # they change the machine code


def _processor() -> str:
    """The processor's name and features, as far as this system and this version of llvmlite tell them."""
    description = ""
    with suppress(ImportError, AttributeError, RuntimeError):
        from llvmlite import binding

        description = binding.get_host_cpu_name()
        description += binding.get_host_cpu_features().flatten()
    return description


@cache
def folder() -> Path:
    """A writable folder whose name is a digest of all that the machine code depends on.

    That includes the processor, since a home folder may be shared by different machines.
    """
    versions = [sys.version, metadata.version("numba"), metadata.version("llvmlite")]
    settings = [os.environ.get(name) for name in _NUMBA_SETTINGS]
    digest = hashlib.sha256(repr([versions, settings, _processor()]).encode())
    for source in sorted([*(_ENGINE / "kernels").rglob("*.py"), *(_ENGINE / "jit").rglob("*.py")]):
        digest.update(source.read_bytes())
    return folders.cache(f"kernels-{digest.hexdigest()[:16]}")
