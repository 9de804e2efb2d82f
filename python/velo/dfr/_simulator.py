"""Single keys and errors: drawing them, decoding them, and explaining their failures."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
from collections.abc import Iterable
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from velo import _native
from velo.dfr._arguments import Path, whole
from velo.dfr._arrays import ArrayLike, Counters, Positions, counters_from, np, positions_from, rows
from velo.dfr._decoding import driver
from velo.dfr._identity import function_named
from velo.dfr._instances import (
    Diagnosis,
    Instances,
    NearCodeword,
    Outcomes,
    Step,
    Trace,
    instances_of,
)
from velo.dfr._point import DecoderOptions, PointOptions, changed, function_of, points
from velo.dfr._results import Estimate, Result, load, record_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The most positions that one call draws, which are about 4 GB while it runs.
_MOST_POSITIONS = 2**28
# The positions that a search for failures draws at a time.
_POSITIONS_AT_A_TIME = 2**20


class Simulator:
    """Decodes keys and errors that are given as NumPy arrays. Threads may share it.

    `Simulator(level=1, decoder="bgf")` takes the keywords of `run` that describe a point.
    `Simulator(result)` has the point of a result, and `Simulator(result, iterations=20)` changes its
    decoder: the same decoder keeps its other settings, and another starts from its own defaults.
    """

    def __init__(
        self,
        like: Result | Estimate | None = None,
        /,
        *,
        r: int | None = None,
        **point: Unpack[PointOptions],
    ) -> None:
        function = function_of(point)
        if like is None:
            (self._point,) = points(None if r is None else whole("r", r), point)
        else:
            self._point = changed(record_of(like).point, point if r is None else {"r": r})
            if "decoder" not in point and point.get("schedule") is None:
                function = function_named(like.function)
        self._settings: dict[str, Any] = json.loads(self._point.settings())
        self._simulator, self._function = _native.Simulator(self._point), function
        self.r: int = self._settings["r"]
        self.d: int = self._settings["d"]
        self.t: int = self._settings["t"]

    def __repr__(self) -> str:
        return f"Simulator({self._point})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_simulator": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _simulator=_native.Simulator(state["_point"]))

    def instances(self, trials: float | Iterable[int], *, seed: int = 0) -> Instances:
        """The keys and errors that `run` meets in its first `trials`, or in those of these numbers."""
        if not isinstance(trials, Iterable):
            trials = range(whole("trials", trials, bits=63))
        numbers = trials if isinstance(trials, range) else list(trials)
        if numbers[(most := _MOST_POSITIONS // self._row_size()) :]:
            raise ValueError(f"one call draws at most {most} trials of this size; ask for a range")
        numbers = [whole("a trial", trial, bits=64) for trial in numbers]
        drawn = self._simulator.draw(whole("seed", seed, bits=64), numbers)
        return instances_of(self._settings, drawn, numbers)

    def decode(
        self,
        h0: ArrayLike | Instances,
        h1: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        *,
        noise: ArrayLike | None = None,
        coins: int | Iterable[int] | None = None,
    ) -> Outcomes:
        """Decodes a batch of errors. It releases the GIL, unless the decoder is a function.

        Args:
            h0, h1: The d ones of each half of the key, or a row of them for each error. `Instances`
                take the place of all the arguments.
            errors: One row of positions below 2r for each error, of any weight. The rows of a list
                may have different lengths. One plain row gives numbers in place of arrays.
            noise: For BIKE-3, the checks that the noise toggles.
            coins: The seed of a randomised decoder's choices, or one for each error. It is 0 by
                default.
        """
        batch, is_one = self._batch(h0, h1, errors, noise, coins)
        data = self._simulator.decode(batch, driver(self._function), _go_on)
        table: Any = positions_from(data).reshape((3,) if is_one else (-1, 3))
        iterations, syndrome_weight, error_weight = table.T.copy()
        return Outcomes(
            failed=error_weight > 0,
            iterations=iterations,
            syndrome_weight=syndrome_weight,
            error_weight=error_weight,
        )

    def trace(
        self,
        h0: ArrayLike | Instances,
        h1: ArrayLike | None = None,
        error: ArrayLike | None = None,
        *,
        noise: ArrayLike | None = None,
        coins: int | None = None,
    ) -> Trace:
        """Decodes one error, and gives each step. The arguments are those of `decode`."""
        batch, _ = self._batch(h0, h1, error, noise, coins)
        if batch[0] != 1:
            raise ValueError(f"a trace takes one error, not {batch[0]}")
        ((first, steps, estimate, outcome),) = self._simulator.trace(
            batch, driver(self._function), _go_on
        )
        flips: list[Any] = [
            np.frombuffer(batch[3][0], np.uint32),
            *(positions_from(it[3]) for it in steps),
        ]
        return Trace(
            failed=outcome[2] > 0,
            iterations=outcome[0],
            first_syndrome_weight=first,
            syndrome_weight=outcome[1],
            error_weight=outcome[2],
            estimate=positions_from(estimate),
            steps=[
                Step(
                    iteration=iteration,
                    name=name,
                    threshold=threshold,
                    flipped=flips[done].copy(),
                    syndrome_weight=weight,
                    error_weight=wrong,
                    _before=functools.partial(self._state, batch, flips, done),
                )
                for done, (iteration, name, threshold, _, weight, wrong) in enumerate(steps, 1)
            ],
        )

    def explain(
        self,
        h0: ArrayLike | Instances,
        h1: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        *,
        noise: ArrayLike | None = None,
        coins: int | Iterable[int] | None = None,
    ) -> list[Diagnosis]:
        """Says why each error fails, as `velo dfr explain` does. The arguments are `decode`'s."""
        batch, _ = self._batch(h0, h1, errors, noise, coins)
        found = json.loads(self._simulator.explain(batch, driver(self._function), _go_on))
        trials = np.atleast_1d(h0.trials).tolist() if isinstance(h0, Instances) else []
        for fields, trial in zip_longest(found, trials):
            near = fields["near_codeword"]
            fields.update(trial=trial, near_codeword=near and NearCodeword(**near))
        return [Diagnosis(r=self.r, decoder=self._settings["decoder"], **it) for it in found]

    def _row_size(self) -> int:
        return 2 * self.d + self.t + int(self._settings["noise"]) + 32

    def _state(
        self, batch: _native._Batch, flips: list[Any], done: int
    ) -> tuple[Positions, Counters]:
        """The wrong positions and the counters after the first so many sets of flips."""
        wrong = np.flatnonzero(np.bincount(np.concatenate(flips[:done]).astype(np.int64)) % 2)
        (data,) = self._simulator.counters((*batch[:3], rows("", wrong)[0], *batch[4:]))
        return wrong, counters_from(data)

    def _batch(
        self, h0: object, h1: object, errors: object, noise: object, coins: object
    ) -> tuple[_native._Batch, bool]:
        """The arguments as the extension takes them, and whether they are one plain instance."""
        if isinstance(h0, Instances):
            if any(it is not None for it in (h1, errors, noise, coins)):
                raise TypeError("give either Instances or arrays, not both")
            if h0.r != self.r:
                raise ValueError(f"the instances have r = {h0.r}, and the simulator r = {self.r}")
            return self._batch(h0.h0, h0.h1, h0.errors, h0.noise, h0.coins.tolist())
        if h1 is None or errors is None:
            raise TypeError("give h0, h1 and the errors, or Instances")
        given = {"h0": h0, "h1": h1, "errors": errors, "noise": () if noise is None else noise}
        columns = {name: rows(name, value) for name, value in given.items()}
        counts = {name: count for name, (_, count) in columns.items() if count is not None}
        words: list[Any] = list(coins) if isinstance(coins, Iterable) else [coins or 0]
        if isinstance(coins, Iterable):
            counts["coins"] = len(words)
        if len(set(counts.values())) > 1:
            raise ValueError(f"the arguments have different numbers of rows: {counts}")
        weight = self._settings["noise"]
        if (np.frombuffer(columns["noise"][0][1], np.uint32) != weight).any():
            raise ValueError(f"at this point the noise must have {weight} positions")
        seeds = [
            it if type(it) is int and 0 <= it < 2**64 else whole("coins", it, bits=64)
            for it in words
        ]
        first, second, third, fourth = (column for column, _ in columns.values())
        return (max(counts.values(), default=1), first, second, third, fourth, seeds), not counts


def _go_on() -> None:
    """The extension calls it now and then, and Ctrl-C is noticed there."""


def failing_instances(result: Result | Estimate, limit: float | None) -> Instances:
    most = None if limit is None else whole("limit", limit, bits=63)
    simulator, record = Simulator(result), record_of(result)
    if isinstance(record, _native.RareRecord):
        saved = record.failures()
        return instances_of(simulator._settings, saved, range(1, len(saved[1]) + 1))[:most]
    assert isinstance(result, Result)
    wanted = result.failures if most is None else min(most, result.failures)
    trials = result.first_failures
    if wanted > len(trials):
        trials, size = [], max(1, _POSITIONS_AT_A_TIME // simulator._row_size())
        parts = (
            range(at, min(at + size, end))
            for start, end in result.ranges
            for at in range(start, end, size)
        )
        for part in parts:
            drawn = simulator.instances(part, seed=result.seed)
            trials += drawn.trials[simulator.decode(drawn).failed].tolist()
            if len(trials) >= wanted:
                break
    return simulator.instances(trials[:wanted], seed=result.seed)


def explain(
    data: Result | Estimate | Path | Iterable[Result | Estimate | Path],
    **changes: Unpack[DecoderOptions],
) -> list[Diagnosis]:
    """Classifies the failures that results or result files keep, as `velo dfr explain` does.

    The keywords decode them in another way, as in `decoder="bg"` or `iterations=20`.
    """
    if isinstance(data, Result | Estimate):
        found = Simulator(data, **changes).explain(data.failing_instances())
        return [dataclasses.replace(one, seed=data.seed) for one in found]
    if isinstance(data, str | os.PathLike):
        return explain(load(data), **changes)
    if not isinstance(data, Iterable) or isinstance(data, bytes | Instances):
        raise TypeError(f"expected results or result files, not {type(data).__name__}")
    return [one for item in data for one in explain(item, **changes)]
