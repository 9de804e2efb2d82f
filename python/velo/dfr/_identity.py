"""The name under which a Python decoder's results are kept.

Trials under one name are added up, so the name must change whenever the decoder may have. It ends
in a digest of the function's code and of the values that it refers to.
"""

from __future__ import annotations

import functools
import hashlib
import os
import site
import sys
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from velo.dfr._decoding import DecoderFunction

_PLAIN = (type(None), bool, int, float, complex, str, range, type(...))
_named: weakref.WeakValueDictionary[str, DecoderFunction] = weakref.WeakValueDictionary()


def identity(function: DecoderFunction) -> str:
    """Such as "mine 1f0c39a2b7d4". An attribute `velo_version` takes the place of the digest."""
    inner = function.func if isinstance(function, functools.partial) else function
    version = getattr(function, "velo_version", None)
    if version is None:
        version = _Digester(getattr(inner, "__module__", None)).digest(function)[:12]
    name = f"{getattr(inner, '__name__', type(inner).__name__)[:50]} {version}"
    with suppress(TypeError):
        _named[name] = function
    return name


def function_named(name: str | None) -> DecoderFunction | None:
    """The function of a result, if this process still has it and it has not changed."""
    function = _named.get(name or "")
    return function if function is not None and identity(function) == name else None


class _Digester:
    """Follows the user's code. That of a library counts by its name."""

    def __init__(self, home: str | None) -> None:
        self._home = home
        folders = [os.path.dirname(os.__file__), site.getusersitepackages()]
        self._libraries = tuple(folder + os.sep for folder in folders + site.getsitepackages())
        # Each object is kept, so that no other takes its id.
        self._seen: dict[int, tuple[object, str]] = {}

    def digest(self, value: object) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            parts = [type(value).__name__, *map(self.digest, self._parts(value))]
            self._seen[id(value)] = value, self.digest(repr(parts).encode())
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[object]:  # noqa: ANN401
        if type(value) in (tuple, list):
            return list(value)
        if isinstance(value, set | frozenset):
            return [*sorted(map(self.digest, value))]
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, FunctionType | type) and self._is_own(value.__module__):
            return self._definition(value)
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, property | functools.cached_property):
            return [getattr(value, "fget", None), getattr(value, "func", None)]
        if hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        if isinstance(value, FunctionType | type):
            return [value.__name__, *_enclosed(value)]
        # Any other object counts by what a pickle would hold of it.
        with suppress(Exception):
            return [list(p) if isinstance(p, Iterator) else p for p in value.__reduce_ex__(4)]
        return []

    def _definition(self, value: FunctionType | type) -> list[object]:
        if isinstance(value, type):
            members = sorted(vars(value).items())
            is_added = {name: name.startswith(("__", "_abc")) for name, _ in members}
            own = [(name, it) for name, it in members if name == "__call__" or not is_added[name]]
            return [value.__name__, value.__bases__, own]
        names = sorted(set(_names(value.__code__)))
        used = [(name, value.__globals__[name]) for name in names if name in value.__globals__]
        enclosed = _enclosed(value)
        for module in [it for _, it in used] + enclosed:
            if isinstance(module, ModuleType) and self._is_own(module.__name__):
                used += [(name, vars(module)[name]) for name in names if name in vars(module)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, used]

    def _is_own(self, name: str | None) -> bool:
        if name in (self._home, "__main__") or name not in sys.modules:
            return True
        file = getattr(sys.modules[name], "__file__", None)
        is_velo = name.partition(".")[0] == "velo"
        return isinstance(file, str) and not file.startswith(self._libraries) and not is_velo


def _enclosed(function: object) -> list[object]:
    values = []
    cells = function.__closure__ if isinstance(function, FunctionType) else None
    for cell in cells or ():
        with suppress(ValueError):
            values.append(cell.cell_contents)
    return values


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
