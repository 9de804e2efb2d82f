"""Draws the chart that the lab has made. Only this module imports Matplotlib."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any, cast
from weakref import WeakKeyDictionary

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import Locator, LogFormatterMathtext, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

_GREY = "0.35"
_SHAPES = "os^D"
# A stem from the place, with a head at its end.
_ARROW = [(-3, 0), (3, 0), (0, 0), (0, 5), (-2, 5), (0, 8), (2, 5), (0, 5), (0, 0)]
_LINES: dict[str, dict[str, Any]] = {
    "level": {"linestyle": (0, (2.5, 1.5))},
    "upright": {"linestyle": (0, (2.5, 1.5)), "marker": ""},
    "fitted": {"linewidth": 3, "alpha": 0.35},
    "dashed": {"linestyle": (0, (5, 3))},
    "dotted": {"linestyle": ":"},
    "solid": {},
    "bars": {"linestyle": "", "marker": "|", "markersize": 10},
    "upper-limit": {"linestyle": "", "marker": [(x, -y) for x, y in _ARROW], "markersize": 16},
    "lower-limit": {"linestyle": "", "marker": _ARROW, "markersize": 16},
    "ring": {"linestyle": "", "marker": "o", "markersize": 6, "markerfacecolor": "white"},
    "dot": {"linestyle": "", "markersize": 4},
}
# The legends so far, so that a second plot on the same axes adds to the first.
_ENTRIES: WeakKeyDictionary[Axes, dict[tuple[bool, str, str], tuple[Artist, ...]]]
_ENTRIES = WeakKeyDictionary()


def draw(ax: Axes | None, chart: dict[str, Any]) -> Axes:
    may_grow = ax is None and chart["size"] is None
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=chart["size"], layout="constrained").add_subplot()
        if chart["size"] and not chart["font_size"]:
            chart["font_size"] = min(max(4.6 + 0.8 * chart["size"][0], 7), 11)
    base = chart["y"]["scale"]["power"]
    _set_axes(ax, chart, base)
    colours: dict[int | None, Any] = {None: _GREY}
    artists = {}
    # Counted points come first in ax.lines, where callers look for them.
    layers = sorted(enumerate(chart["layers"]), key=lambda pair: pair[1]["mark"] != "dot")
    # An empty line takes the next colour of the axes.
    for style in sorted({layer["style"] for _, layer in layers} - {None}):
        (probe,) = ax.plot([], [])
        colours[style] = probe.get_color()
        probe.remove()
    for depth, layer in layers:
        artist = _layer(ax, layer, base, colours[layer["style"]])
        artist.set_zorder(2 + depth / len(layers))
        artists[layer["style"], layer["mark"]] = artist

    entries = _ENTRIES.setdefault(ax, {})
    for entry in chart["names"] + chart["key"]:
        style, marks, label = entry["style"], entry["marks"], _literal(entry["label"])
        samples = tuple(_sample(mark, style, colours[style]) for mark in marks)
        entries[style is None, label, str(colours[style])] = samples
        if style is not None:
            artists[style, marks[-1]].set_label(label)
    _add_legend(ax, chart["font_size"], may_grow)
    return ax


def _literal(text: str) -> str:
    """Matplotlib reads $ as mathematics, and hides a label that starts with an underscore."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def _rate(base: int, exponent: float) -> float:
    return max(math.pow(base, exponent), 1e-300)


class _RoundPowers(Locator):
    """Ticks whose exponents are multiples of 1, 2, 4, 8 and so on, or for base 10 of 1, 2, 5, 10."""

    def __init__(self, base: int) -> None:
        self.base = base

    def __call__(self) -> Sequence[float]:
        axis = cast("Any", self.axis)
        low, high = sorted(math.log(end, self.base) for end in axis.get_view_interval())
        finest = (high - low) / min(max(axis.get_tick_space(), 3), 10)
        steps = (
            [2**n for n in range(12)] if self.base == 2 else [1, 2, 5, 10, 20, 50, 100, 200, 500]
        )
        step = next(step for step in steps if step >= finest)
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return [math.pow(self.base, step * multiple) for multiple in multiples]


def _set_axes(ax: Axes, chart: dict[str, Any], base: int) -> None:
    x, y, size = chart["x"], chart["y"], chart["font_size"]
    font = {"fontsize": size} if size else {}
    ax.set_yscale("log", base=base)
    ax.yaxis.set_major_locator(_RoundPowers(base))
    ax.yaxis.set_major_formatter(LogFormatterMathtext(base))
    ax.yaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="x", useOffset=False)
    ax.set_xlabel(_literal(x["title"]), **font)
    ax.set_ylabel(_literal(y["title"]), **font)
    if size:
        ax.tick_params(labelsize=size)
    if chart["title"]:
        ax.set_title(_literal(chart["title"]), wrap=True, **font)
    ax.grid(alpha=0.3)
    ends = [(x[end], _rate(base, y[end])) for end in ("low", "high")]
    ax.update_datalim(ends)
    ax.margins(0)
    if x["is_fixed"]:
        ax.set_xlim(ends[0][0], ends[1][0])
    if y["is_fixed"]:
        ax.set_ylim(ends[0][1], ends[1][1])


def _look(mark: str, style: int | None, colour: object) -> dict[str, Any]:
    shape = {"marker": _SHAPES[(style or 0) % len(_SHAPES)]} if mark == "dot" else {}
    return {"color": colour, "linewidth": 1, "markeredgewidth": 0.9} | _LINES[mark] | shape


def _layer(ax: Axes, layer: dict[str, Any], base: int, colour: Any) -> Artist:  # noqa: ANN401
    mark, places = layer["mark"], [(x, _rate(base, y)) for x, y in layer["places"]]
    if mark == "band":
        band = PolyCollection([places], facecolors=colour, alpha=0.15, linewidths=0)
        return ax.add_collection(band, autolim=False)
    if mark == "bars":
        bars = list(zip(places[::2], places[1::2], strict=True))
        return ax.add_collection(LineCollection(bars, colors=colour, linewidths=1), autolim=False)
    look = _look(mark, layer["style"], colour)
    if mark == "level":
        return ax.axhline(places[0][1], **look)
    if mark == "upright":
        return ax.axvline(places[0][0], **look)
    return ax.plot(*zip(*places, strict=True), **look)[0]


def _sample(mark: str, style: int | None, colour: Any) -> Artist:  # noqa: ANN401
    if mark == "band":
        return Patch(facecolor=colour, alpha=0.15, linewidth=0)
    look = _look("bars" if mark == "upright" else mark, style, colour)
    if mark.endswith("limit"):
        # A sample is centred on its place, where the plot's arrow starts.
        middle = math.copysign(4, look["marker"][5][1])
        look |= {"marker": [(x, y - middle) for x, y in look["marker"]], "markersize": 8}
    return Line2D([], [], **look)


def _add_legend(ax: Axes, font_size: float | None, may_grow: bool) -> None:
    """Below the axes and no wider than they are, so that it hides no data and stays on the canvas."""
    figure = ax.figure.figure
    ours = sorted(_ENTRIES[ax].items(), key=lambda entry: entry[0][0])
    known = {label for (_, label, _), _ in ours}
    theirs = zip(*ax.get_legend_handles_labels(), strict=True)
    entries: list[tuple[Any, str]] = [pair for pair in theirs if pair[1] not in known]
    entries += [(samples, label) for (_, label, _), samples in ours]

    def depth() -> float:
        """How far the legend reaches below the axes, in inches."""
        legend = ax.get_legend()
        return max(ax.bbox.y0 - legend.get_window_extent().y0, 0) / figure.dpi if legend else 0.0

    def legend(columns: int, letters: int) -> Legend:
        drop = ScaledTranslation(0, -label_depth, figure.dpi_scale_trans)
        return ax.legend(
            [samples for samples, _ in entries],
            [textwrap.fill(label, letters) for _, label in entries],
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=ax.transAxes + drop,
            ncols=columns,
            frameon=False,
            fontsize=0.9 * size,
            borderpad=0,
            borderaxespad=0,
        )

    size, before = font_size or rcParams["font.size"], depth()
    # Two lines of text, and the ticks and paddings, which do not shrink with the font.
    label_depth = (2.3 * size + 12) / 72
    for columns, letters in [(3, 200), (2, 200), *((1, n) for n in (200, 80, 60, 45, 35, 25, 15))]:
        if legend(columns, letters).get_window_extent().width <= ax.bbox.width:
            break
    if may_grow:
        figure.set_figheight(figure.get_figheight() + depth() - 0.5)
    elif figure.get_layout_engine() is None:
        # Nothing else will make room. The x label already had its own.
        place = ax.get_position()
        lift = (depth() - max(before, label_depth) + 0.1) * figure.dpi / ax.figure.bbox.height
        lift = min(max(lift, 0), 0.7 * place.height)
        ax.set_position((place.x0, place.y0 + lift, place.width, place.height - lift))
        ax.set_in_layout(True)
