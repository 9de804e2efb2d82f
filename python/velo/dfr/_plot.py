"""Plots, by the lab's own renderer into a file, or on Matplotlib axes."""

from __future__ import annotations

import importlib.util
import json
import math
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, overload

from velo import _native
from velo.dfr._arguments import Path, confidence_level, log2_rate, number, optional, positive
from velo.dfr._curves import Data, Names, Numbers, choose, fits_of, warn_about

if TYPE_CHECKING:
    from typing import TypedDict

    from matplotlib.axes import Axes
    from typing_extensions import Unpack

    class _PlotOptions(TypedDict, total=False):
        x: str
        strata: bool
        method: str | None
        at: int | None
        target: float | None
        confidence: float
        title: str
        labels: Sequence[str]
        x_label: str | None
        y_label: str | None
        x_limits: tuple[float, float] | None
        y_limits: tuple[float, float] | None
        size: tuple[float, float] | None
        font_size: float | None
        r: Numbers
        t: Numbers
        decoder: Names
        iterations: Numbers
        curve: str | None
        min_failures: int | None


@overload
def plot(data: Data, out: Path, **options: Unpack[_PlotOptions]) -> None: ...
@overload
def plot(data: Data, *, ax: Axes | None = None, **options: Unpack[_PlotOptions]) -> Axes: ...
def plot(
    data: Data,
    out: Path | None = None,
    *,
    ax: Axes | None = None,
    x: str = "r",
    strata: bool = False,
    method: str | None = None,
    at: int | None = None,
    target: float | None = None,
    confidence: float = 0.95,
    title: str = "",
    labels: Sequence[str] = (),
    x_label: str | None = None,
    y_label: str | None = None,
    x_limits: tuple[float, float] | None = None,
    y_limits: tuple[float, float] | None = None,
    size: tuple[float, float] | None = None,
    font_size: float | None = None,
    r: Numbers = None,
    t: Numbers = None,
    decoder: Names = None,
    iterations: Numbers = None,
    curve: str | None = None,
    min_failures: int | None = None,
) -> Axes | None:
    """Plots failure rates against r or t, with their intervals and fits.

    With `out`, it writes the plot of `velo dfr plot`, and needs no other package. Without, it
    draws the same with Matplotlib and returns the axes. A rare-event estimate is a ring or, if it
    has not converged, an arrow at its lower limit.

    Args:
        data, r, t, decoder, iterations, curve, min_failures: What to plot and to fit, as for `fit`.
        out: A file whose name ends in .pdf, .svg or .png.
        ax: The axes to draw on, by default those of a new figure.
        x: "r", or "t" for one curve for each decoder and r.
        strata: Plot the strata of the rare-event estimates instead.
        method: The fit to draw. With `at` or `target` it is "best-linear" by default.
        at: Mark this block size, and carry the fits on to it. With x="t", mark this error weight.
        target: Mark this rate, and carry the fits on to it.
        confidence: That of the intervals.
        title, x_label, y_label: Plain text above the plot, and for its axes.
        labels: A name for each curve, in the order of the legend.
        x_limits, y_limits: The ends of the axes, such as (9700, 12500) and (2**-64, 1).
        size: Width and height in inches, with the legend.
        font_size: In points.
    """
    if out is not None and ax is not None:
        raise ValueError("give either out or ax; ax.figure.savefig() saves a Matplotlib plot")
    if size is not None and ax is not None:
        raise ValueError("give either size or ax, whose figure has a size already")
    if x not in ("r", "t"):
        raise ValueError(f'x must be "r" or "t", not {x!r}')
    if strata and (x == "t" or method is not None or at is not None):
        raise ValueError("a plot of strata takes none of x, method and at")
    if x == "t" and method is not None:
        raise ValueError('a fit is a function of r, so x="t" takes no method')
    if out is None and importlib.util.find_spec("matplotlib") is None:
        raise ImportError("install Matplotlib (Velo's extra `plot`), or name a file with out=")
    rates = _pair("y_limits", y_limits)
    if rates and not all(0 < rate <= 1 for rate in rates):
        raise ValueError(f"y_limits must be two rates, such as (2**-64, 1), not {y_limits}")
    options = {
        "strata": bool(strata),
        "against_t": x == "t",
        "at": optional("at", at),
        "log2_target": None if target is None else log2_rate(target),
        "confidence": confidence_level(confidence),
        "title": title,
        "labels": [labels] if isinstance(labels, str) else list(labels),
        "x_label": x_label,
        "y_label": y_label,
        "x_limits": _pair("x_limits", x_limits),
        "y_limits": rates and (math.log2(rates[0]), math.log2(rates[1])),
        "size": _pair("size", size),
        "font_size": positive("font_size", font_size),
    }

    chosen = choose(data, r=r, t=t, decoder=decoder, iterations=iterations, label=curve)
    curves = [] if strata else chosen.joined()
    has_goal = x == "r" and (at is not None or target is not None)
    if method is not None or (has_goal and any(one.has_counts for one in curves)):
        fits = fits_of(curves, method, min_failures)
    else:
        warn_about(curves)
        fits = [None for _ in curves]
    chart = _native.Plot(
        list(zip(curves, fits, strict=True)), chosen.rare if strata else [], options
    )
    if out is not None:
        chart.save(out)
        return None
    from velo.dfr._matplotlib import draw

    return draw(ax, json.loads(chart.to_json()))


def _pair(name: str, values: Sequence[float] | None) -> tuple[float, float] | None:
    if values is None:
        return None
    if not isinstance(values, Sized) or len(values) != 2:
        raise TypeError(f"{name} must be two numbers, not {values!r}")
    return number(name, values[0]), number(name, values[1])
