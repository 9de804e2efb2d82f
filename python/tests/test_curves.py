import dataclasses
import math
import os
import sys
from pathlib import Path

import pandas
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from support import command, reports, timeless

from velo.dfr import LabWarning, fit, fit_each, plot, run, save, security, which_r

pytestmark = pytest.mark.filterwarnings("ignore::velo.dfr.LabWarning")

# Vasseur's example of a two-point extrapolation.
TABLE = pandas.DataFrame(
    {"r": [10037, 10253], "failures": [66391, 5], "trials": [3747161784, 1445221866]}
)


@pytest.fixture(scope="module")
def results():
    return run(r=[467, 491, 509, 523, 541], d=15, t=22, trials=1000)


@pytest.mark.parametrize("method", ["weighted", "best-linear", "two-point", "quadratic"])
def test_fits_are_the_commands(results, method):
    save(results, "results.json")
    options = {"method": method, "at": 900, "target": 2**-20, "iterations": 4}
    (theirs,) = reports("dfr", "fit", "results.json", **options)
    for data in [results, "results.json", [Path("results.json")]]:
        ours = timeless(dataclasses.asdict(fit(data, **options)))
        assert ours == {name: theirs[name] for name in ours}


def test_dataframes_and_tables_are_data(results):
    assert fit(pandas.DataFrame(results)).coefficients == fit(results).coefficients
    TABLE.to_csv("table.csv", sep=";", encoding="utf-16", lineterminator="\r\n")
    for data in [TABLE, TABLE.set_index("r"), TABLE.astype(float), "table.csv"]:
        with pytest.warns(LabWarning, match="fewer than 10 failures at r = 10253"):
            assert fit(data, method="two-point", at=12323).log2_dfr == pytest.approx(
                -146.2, abs=0.01
            )


def test_a_dataframe_counts_each_seed_once_and_gives_smaller_limits(results):
    frame = pandas.DataFrame(results)
    with pytest.warns(LabWarning, match="lines 7-11: left out, for repeating trials"):
        twice = fit(pandas.concat([frame, frame]), method="two-point", at=900)
    assert twice.simple_interval == fit(results, method="two-point", at=900).simple_interval
    assert fit(frame, iterations=3).coefficients == fit(results, iterations=3).coefficients
    with pytest.raises(ValueError, match="no column is named iterations"):
        fit(TABLE, iterations=3)


def test_a_single_failure_is_left_out_unless_asked_for():
    table = {"r": [9803, 9859, 9901], "failures": [5900, 1200, 1], "trials": [10**5] * 3}
    assert fit(pandas.DataFrame(table)).fitted_r == (9803, 9859)
    assert fit(pandas.DataFrame(table), min_failures=1).fitted_r == (9803, 9859, 9901)


def test_a_class_keeps_its_density_and_shared_keys_their_warning():
    runs = run(r=[467, 491, 509], d=15, t=18, keys="run:5", errors_per_key=10, trials=1000)
    for data in [runs, pandas.DataFrame(runs)]:
        with pytest.warns(LabWarning, match="not independent"):
            line = fit(data, at=509)
        assert line.log2_density == pytest.approx(runs[2].log2_key_density)
        assert line.log2_density_times_rate == line.log2_dfr + line.log2_density
        with pytest.warns(LabWarning, match="not independent"):
            plot(data, "plot.svg")


def test_one_of_several_curves_must_be_chosen(results):
    both = [results, run(r=[509, 523], d=15, t=22, decoder="simple", trials=1000)]
    with pytest.raises(ValueError, match=r"(?s)fit_each.*'bgf, 5 iter.*'simple, 10 iter"):
        fit(both)
    assert fit_each(both) == [fit(both, curve="BGF"), fit(both, curve="simple")]
    assert fit(results, r=range(500, 530)).fitted_r == (509, 523)


def test_bad_data_names_its_cause(results):
    for data, options, kind, cause in [
        (results[0], {}, ValueError, "needs failures at 2 values of r"),
        ([results, results], {}, ValueError, "counted twice"),
        ([], {}, ValueError, "no trials"),
        (TABLE[["r", "trials"]], {}, ValueError, "^table 1: .*failures"),
        ("missing.csv", {}, FileNotFoundError, "missing.csv"),
        (42, {}, TypeError, "not int"),
        (results, {"method": "cubic"}, ValueError, "is not a method"),
        (results, {"target": 128}, ValueError, r"such as 2\*\*-128"),
        (results, {"curve": "qcbits"}, ValueError, "the labels are"),
        (results, {"r": 7}, ValueError, "no point at r = 7"),
    ]:
        with pytest.raises(kind, match=cause):
            fit(data, **options)


def test_plot_files_are_the_commands_and_need_no_matplotlib(results, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    save(results, "results.json")
    options = {"method": "two-point", "at": 700, "target": 2**-20, "title": "<a> & b"}
    plot(results, "ours.svg", **options)
    command("dfr", "plot", "results.json", out="theirs.svg", **options)
    assert Path("ours.svg").read_text() == Path("theirs.svg").read_text()
    with pytest.raises(ImportError, match="extra `plot`"):
        plot(results)


def test_matplotlib_shows_the_rates_and_the_fit(results):
    ax = plot(results, at=900)
    markers = ax.lines[0]
    assert markers.get_xdata().tolist() == [result.r for result in results]
    assert markers.get_ydata() == pytest.approx([result.dfr for result in results])
    bars = [end for bar in ax.collections[-1].get_segments() for _, end in bar]
    assert bars == pytest.approx([end for result in results for end in result.ci])
    last = {tuple(line.get_xydata()[-1]) for line in ax.lines if len(line.get_xdata()) > 2}
    end, rate = max(last)
    assert (end, math.log2(rate)) == (900, pytest.approx(fit(results, at=900).log2_dfr))


@pytest.mark.parametrize("where", ["new", "small", "given"])
def test_matplotlib_s_legend_is_on_the_canvas_and_off_the_data(results, where):
    look = {"new": {}, "small": {"size": (3.4, 4)}, "given": {"ax": Figure().add_subplot()}}[where]
    label = (
        "bgf, 5 iterations, d = 71, t = 134, threshold affine:0.0069722,13.53, keys run:20, noise 3"
    )
    ax = plot(results, at=12323, target=2**-128, labels=[label], **look)
    ax.figure.draw_without_rendering()
    legend, canvas = ax.get_legend().get_window_extent(), ax.figure.bbox
    assert canvas.contains(legend.x0, legend.y0) and canvas.contains(legend.x1, legend.y1)
    assert legend.y1 <= ax.xaxis.label.get_window_extent().y0
    texts = {text.get_text() for text in ax.get_legend().get_texts()}
    assert texts >= {"counted, 95% interval", "extrapolated", "r = 12323", "target 2⁻¹²⁸"}
    ticks = [math.log2(tick) for tick in ax.get_yticks()]
    assert len(ticks) > 2 and all(tick % 16 == 0 for tick in ticks)
    pyplot.close("all")


def test_the_look_is_the_command_s(results):
    save(results, "results.json")
    words = {"x": "t", "x_label": "across", "y_label": "up", "font_size": 8}
    limits = {"x_limits": (10, 30), "y_limits": (2**-8, 1), "size": (5, 4)}
    plot(results, "ours.pdf", labels=["mine"], r=523, **words, **limits)
    typed = {"x_limits": "10..30", "y_limits": "2^-8..1", "size": "5x4"}
    command("dfr", "plot", "results.json", out="theirs.pdf", label="mine", r=523, **words, **typed)
    assert Path("ours.pdf").read_bytes() == Path("theirs.pdf").read_bytes()
    ax = plot(results, **words, **limits)
    assert (ax.get_xlabel(), ax.get_xlim(), ax.get_ylim()) == ("across", (10, 30), (2**-8, 1))
    assert list(ax.figure.get_size_inches()) == [5, 4]
    pyplot.close("all")


def test_which_r_is_the_command_s(results, monkeypatch):
    save(results, "results.json")
    answer = which_r(results, decoder="bgf", t=22, target=2**-20)
    theirs = reports("dfr", "which-r", "results.json", target=2**-20)
    assert [timeless(dataclasses.asdict(answer))] == theirs
    assert answer.extrapolated and answer.interval[0] <= answer.r
    assert fit(results, target=2**-20).weighted.least_r == answer.r
    monkeypatch.setitem(sys.modules, "cryptographic_estimators", None)
    monkeypatch.delitem(sys.modules, "cryptographic_estimators.BIKEEstimator", raising=False)
    with pytest.raises(ImportError, match="extra `security`"):
        _ = answer.security


@pytest.mark.skipif(
    "VELO_SECURITY" not in os.environ, reason="slow: `checks/run python full` runs it"
)
def test_level_1_is_as_hard_as_aes_128():
    level = which_r(TABLE.assign(d=71, t=134), target=2**-146).security
    assert (level.r, level.d, level.t) == (12323, 71, 134)
    assert 143 < level.bits == level.message_recovery < level.key_recovery < 150
    with pytest.raises(ValueError, match="at most r/4"):
        security(r=101, d=71, t=134)


def test_labels_stay_text_in_matplotlib():
    label = r"_$\broken$"
    ax = Figure().add_subplot()
    assert plot(TABLE.assign(label=label), ax=ax, title=label) is ax
    ax.figure.savefig("plot.svg")
    assert ax.get_legend().get_texts()[0].get_text() == r" _\$\broken\$"
    plot(TABLE.assign(label="second"), ax=ax)
    assert len(ax.get_legend().get_texts()) == 3
    assert ax.lines[0].get_color() != ax.lines[-1].get_color()
