"""Choosing the curves to fit or plot, from results, files and DataFrames."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol, runtime_checkable

from velo import _native
from velo.dfr._arguments import Path, optional, several, warn
from velo.dfr._results import Estimate, Result, record_of


@runtime_checkable
class Table(Protocol):
    """A DataFrame with the columns r, failures and trials."""

    def to_csv(self) -> Any: ...  # noqa: ANN401


Source = Result | Estimate | Path | Table
Data = Source | Iterable[Source | Iterable[Source]]
Numbers = int | Iterable[int] | None
Names = str | Iterable[str] | None


class Chosen(NamedTuple):
    curves: list[_native.Curve]
    rare: list[_native.RareRecord]

    def joined(self) -> list[_native.Curve]:
        """The curves, each with its rare-event estimates."""
        return _native.join_curves(self.curves, self.rare)


def choose(
    data: Data, *, r: Numbers, t: Numbers, decoder: Names, iterations: Numbers, label: str | None
) -> Chosen:
    curves, rare = _read(data, [] if iterations is None else several("iterations", iterations))
    labels = sorted({one.label for one in curves} | {one.label for one in rare})
    names = [decoder] if isinstance(decoder, str) else None if decoder is None else list(decoder)
    weights = t if t is None or isinstance(t, range) else several("t", t)

    def is_chosen(one: _native.Curve | _native.RareRecord) -> bool:
        words = one.label.lower().replace(",", " ").split()
        is_named = names is None or any(str(name).lower() in words for name in names)
        return is_named and (weights is None or (one.t is not None and one.t in weights))

    curves, rare = list(filter(is_chosen, curves)), list(filter(is_chosen, rare))
    if not curves and not rare:
        raise ValueError(f"no curve has that decoder and t; the labels are {labels}")
    if label is not None:
        labels = sorted({one.label for one in curves} | {one.label for one in rare})
        # One label may be part of another, and can still be chosen alone.
        named = [label] if label in labels else [x for x in labels if label.lower() in x.lower()]
        if not named:
            raise ValueError(f"no curve has {label!r} in its label; the labels are {labels}")
        curves = [curve for curve in curves if curve.label in named]
        rare = [record for record in rare if record.label in named]
    if r is not None:
        wanted = r if isinstance(r, range) else several("r", r)
        curves = [one.only([n for n in one.block_sizes() if n in wanted]) for one in curves]
        curves = [curve for curve in curves if curve.block_sizes()]
        rare = [record for record in rare if record.r in wanted]
    if not curves and not rare:
        raise ValueError(f"there is no point at r = {r}")
    return Chosen(curves, rare)


def only_curve(curves: list[_native.Curve], advice: str) -> _native.Curve:
    if len(curves) > 1:
        labels = "".join(f"\n  {curve.label!r}" for curve in curves)
        raise ValueError(f"{advice}; there are:{labels}")
    return curves[0]


def fields_of(report: str) -> dict[str, Any]:
    """An object that the command prints, with tuples for its lists."""
    items = json.loads(report).items()
    return {name: tuple(value) if isinstance(value, list) else value for name, value in items}


def _about(curves: list[_native.Curve], curve: _native.Curve, doubts: list[str]) -> list[str]:
    return [f"{curve.label}: {doubt}" if len(curves) > 1 else doubt for doubt in doubts]


def warn_about(curves: list[_native.Curve]) -> None:
    warn(doubt for curve in curves for doubt in _about(curves, curve, curve.warnings()))


def fits_of(
    curves: list[_native.Curve], method: str | None, min_failures: int | None
) -> list[_native.Fit | None]:
    """Fits each curve that can be fitted, with warnings. It is an error if none can be."""
    least = optional("min_failures", min_failures, least=1, bits=64)
    fits: list[_native.Fit | None] = []
    errors, doubts = [], []
    for curve in curves:
        try:
            fit = _native.Fit(curve, method, least)
        except ValueError as error:
            fit = None
            errors.append(error)
        fits.append(fit)
        doubts += _about(curves, curve, fit.warnings() if fit else [str(errors[-1])])
    if not any(fits):
        raise errors[0]
    warn(doubts)
    return fits


def _read(data: Data, iterations: list[int]) -> Chosen:
    # What is in memory is written out, so that one reader merges and labels it as the command does.
    with tempfile.TemporaryDirectory() as folder:

        def plain(message: object) -> str:
            return str(message).replace(folder + os.sep, "")

        files = _files(data, pathlib.Path(folder))
        try:
            curves, rare, notes = _native.read_curves(files, iterations)
        except ValueError as error:
            raise ValueError(plain(error)) from None
    warn(map(plain, notes))
    return Chosen(curves, rare)


def _files(data: Data, folder: pathlib.Path) -> list[Path]:
    files: list[Path] = []
    records = []

    def write(name: str, text: str) -> None:
        (folder / name).write_bytes(text.encode())
        files.append(folder / name)

    for source in _sources(data):
        if isinstance(source, str | os.PathLike):
            files.append(source)
        elif isinstance(source, Table):
            write(f"table {len(files) + 1}", source.to_csv())
        else:
            records.append(record_of(source))
    if records:
        write("results", _native.join_records(records))
    return files


def _sources(data: object) -> Iterator[Source]:
    if isinstance(data, Result | Estimate | str | os.PathLike | Table):
        yield data
    elif isinstance(data, Iterable) and not isinstance(data, dict | bytes):
        for item in data:
            yield from _sources(item)
    else:
        raise TypeError(f"expected results, file names or DataFrames, not {type(data).__name__}")
