"""Mangled C++ names as a person would write them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache

MAX_NAME = 4000  # characters; demanglers recurse, and libstdc++'s refuses far shorter names

_STATIC_PREFIX = r"__nv_static_(\d{1,4})_"
_FILE_NAMESPACE = r"\b_INTERNAL_\w+::"
_ANONYMOUS_NAMESPACE = r"\b_GLOBAL__N_\w+"


def demangle(text: str) -> str:
    """`text` with every mangled name replaced. What cannot be read stays as it is."""
    if "_Z" not in text and "__nv_static_" not in text:
        return text
    return re.sub(r"[A-Za-z0-9_]+", lambda word: _word(word[0]), text)


def _word(word: str) -> str:
    # Under -rdc, nvcc puts the file's identity and its length before a name with internal linkage.
    if prefix := re.match(_STATIC_PREFIX, word):
        word = word[prefix.end() + int(prefix[1]) + 1 :] or word
    name = word.removeprefix("__device_stub_")
    return (name.startswith("_Z") and len(name) <= MAX_NAME and _name(name)) or word


@lru_cache(maxsize=1024)
def _name(name: str) -> str | None:
    native = _native_demangler()
    readable = (native and native(name)) or _python_demangler(name)
    return readable and re.sub(_ANONYMOUS_NAMESPACE, "(anonymous namespace)", re.sub(_FILE_NAMESPACE, "", readable))


@cache
def _native_demangler() -> Callable[[str], str | None] | None:
    """libstdc++'s demangler, which also knows lambdas and local names."""
    try:
        import ctypes

        library = ctypes.CDLL("libstdc++.so.6")
        convert, free = library["__cxa_demangle"], library["free"]
    except (ImportError, OSError, AttributeError):
        return None
    convert.restype = ctypes.c_void_p
    free.argtypes, free.restype = [ctypes.c_void_p], None

    def native(name: str) -> str | None:
        if not (address := convert(name.encode(), None, None, None)):
            return None
        readable = ctypes.string_at(address).decode(errors="replace")
        free(address)
        return readable

    return native


def _python_demangler(name: str) -> str | None:
    try:
        from itanium_demangler import parse

        tree = parse(name)
        return None if tree is None else str(tree)
    except Exception:  # it raises many kinds of error for what it does not support
        return None
