"""Recall beside other decoders: on every class that is dense enough to matter, and against cost.

`classes` prints a table, and `cost` writes a plot. Both are in docs/recall.md.
"""

import argparse
import math
import warnings
from collections.abc import Iterator
from typing import Any

import velo

# The tuner's words are never trials of a run, and no schedule was chosen by its counts with this seed.
SEED = 2002
DECODERS = ("bgf", "bike-flip", "recall")
GOAL_BITS = {1: 128, 3: 192, 5: 256}
# With so many errors, BIKE-flip fails about one time in twenty.
HEAVY_T = {1: 174, 3: 259, 5: 345}
COST_T = 172
# These decoders are too slow for more trials, or for the estimator.
FEW_TRIALS = {"min-sum": 2000, "bf-max": 40_000}

Options = dict[str, Any]


def count(trials: int, options: Options) -> velo.dfr.Result:
    result: velo.dfr.Result = velo.dfr.run(trials=trials, seed=SEED, progress=False, **options)
    return result


def families(level: int) -> Iterator[tuple[str, list[Options]]]:
    """Every kind of class, with all its sizes or, for a window, with a grid of them."""
    code = count(1, {"level": level})
    for name in ("near-n", "near-2n", "near-c"):
        yield f"`{name}` errors", [{"errors": f"{name}:{size}"} for size in range(2, code.d)]
    for name in ("type1", "type2", "type3", "run"):
        yield f"`{name}` keys", [{"keys": f"{name}:{size}"} for size in range(2, code.d)]
    windows = [code.r * sixteenths // 16 for sixteenths in range(2, 13)]
    shapes = [f"gathering:{window},{outside}" for window in windows for outside in (0, 1, 3, 8)]
    yield "`gathering` keys", [{"keys": shape} for shape in shapes]
    yield "`gathering` errors", [{"errors": shape} for shape in shapes]
    yield "Both `gathering`", [{"keys": shape, "errors": shape} for shape in shapes]


def could_matter(level: int, options: Options) -> bool:
    """Whether a class exists, is unusual, and would miss the goal if it always failed."""
    try:
        result = count(1, {"level": level, **options})
    except ValueError:
        return False
    return -GOAL_BITS[level] <= result.log2_key_density + result.log2_error_density < 0


def sweep_classes(trials: int) -> None:
    print("| Level | Kind | Classes | Failures at t | With heavy errors | Losses |")
    print("|---|---|---|---|---|---|")
    for level, heavy in HEAVY_T.items():
        for name, members in families(level):
            dense = [options for options in members if could_matter(level, options)]
            cells, losses = [], []
            for t in (None, heavy):
                rows = [
                    [
                        count(trials, {"level": level, "t": t, "decoder": it, **one}).failures
                        for it in DECODERS
                    ]
                    for one in dense
                ]
                cells.append(" / ".join(f"{sum(column):,}" for column in zip(*rows, strict=True)))
                losses += [
                    f"{' '.join(one.values())} at t = {t or 'its own'}: {row}"
                    for one, row in zip(dense, rows, strict=True)
                    if row[-1] > min(row)
                ]
            print(
                f"| {level} | {name} | {len(dense)} | {' | '.join(cells)} |",
                f"{'; '.join(losses) or 'None'} |",
                flush=True,
            )


def rate(options: Options) -> tuple[float, bool]:
    """The rate and True, or an upper confidence limit and False if too few trials failed."""
    few = FEW_TRIALS.get(options.get("decoder", ""))
    result = count(few or 100_000, {"t": COST_T, "failures": 200, **options})
    if result.failures >= 5:
        return result.dfr, True
    if not few:
        estimate = velo.dfr.rare(
            t=COST_T, decodes=1_500_000, replicas=8, seed=SEED, progress=False, **options
        )
        if estimate.converged:
            return estimate.dfr, True
    return result.ci[1], False


def plot_cost(schedules: list[str], out: str) -> None:
    from matplotlib.figure import Figure

    def series(decoder: str, iterations: list[int], passes: list[int]) -> list[tuple[int, Options]]:
        chosen = [{"decoder": decoder, "iterations": limit} for limit in iterations]
        return list(zip(passes, chosen, strict=True))

    shorter = [(count(1, {"schedule": path}).iterations, {"schedule": path}) for path in schedules]
    curves = {
        "BGF": series("bgf", [3, 5, 8, 18], [5, 7, 10, 20]),
        "BIKE-flip": series("bike-flip", [5, 6, 7, 10, 20], [5, 6, 7, 10, 20]),
        "Recall": [*shorter, *series("recall", [7], [7])],
        "BIKE-flip with the look-up": [(7, {"decoder": "bike-flip", "lookup": True})],
        "PickyFix": series("pickyfix", [3, 5, 8, 18], [5, 7, 10, 20]),
        "Min-sum": series("min-sum", [4, 5, 7, 10], [8, 10, 14, 20]),
        "BF-Max": series("bf-max", [258], [258]),
    }
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for (name, points), marker in zip(curves.items(), "osDx^*P", strict=True):
        passes = [cost for cost, _ in points]
        found = [rate(options) for _, options in points]
        print(name, dict(zip(passes, found, strict=True)), flush=True)
        bits, limits = [math.log2(one) for one, _ in found], [not known for _, known in found]
        axes.errorbar(
            passes, bits, list(map(float, limits)), uplims=limits, marker=marker, label=name
        )
    ticks = [4, 5, 7, 10, 20, 50, 100, 258]
    axes.set(xscale="log", xlabel="Passes over the counters, or sweeps of min-sum")
    axes.set(ylabel=f"log2 of the failure rate at Level 1, t = {COST_T}")
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(out, metadata={"Date": None} if out.endswith(".svg") else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("classes").add_argument("--trials", type=int, default=300)
    cost = commands.add_parser("cost")
    cost.add_argument("schedules", nargs="*", help="of fewer passes, the shortest first")
    cost.add_argument("--out", default="recall-cost.svg")
    options = parser.parse_args()
    # Each decoder keeps the thresholds of its level, although the errors are heavier.
    warnings.simplefilter("ignore", velo.dfr.LabWarning)
    if options.command == "classes":
        sweep_classes(options.trials)
    else:
        plot_cost(options.schedules, options.out)


if __name__ == "__main__":
    main()
