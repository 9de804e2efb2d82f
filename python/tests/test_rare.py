import pickle
from pathlib import Path

import pandas
import pytest
from support import Stop, command, contents, reports, timeless

from velo.dfr import LabWarning, fit, load, plot, rare, run, save

POINT = {"r": 587, "d": 15, "t": 18, "seed": 1}
tolerates_stalls = pytest.mark.filterwarnings("ignore:.*not converged")


@tolerates_stalls
def test_estimates_and_files_are_the_commands():
    options = {**POINT, "decodes": 20_000, "replicas": 10, "confidence": 0.9, "strata": "type2:5"}
    estimates = rare(**options, out="ours.json")
    theirs = reports("dfr", "rare", **options, out="theirs.json")
    assert list(pandas.DataFrame(estimates)["keys"]) == ["uniform", "type2:5"]
    for estimate, report in zip(estimates, theirs, strict=True):
        ours = estimate.to_dict()
        ours = timeless(ours.pop("diagnostics") | ours)
        assert ours == {name: report[name] for name in ours}
    assert contents("ours.json") == contents("theirs.json")


@tolerates_stalls
def test_shards_merge_into_one_run():
    options = {**POINT, "decodes": 20_000}
    for index in range(2):
        rare(**options, shard=(index, 2), out=f"{index}.json")
    command("dfr", "merge", "0.json", "1.json", out="both.json")
    assert load("both.json") == [rare(**options)]


def test_a_precision_is_reached_and_agrees_with_plain_simulation():
    point = {"r": 523, "d": 15, "t": 18, "seed": 1, "confidence": 0.999}
    estimate, (low, high) = rare(**point, precision=1), run(**point, failures=100).ci
    assert estimate.converged and estimate.ci[1] <= 2 * estimate.dfr
    assert estimate.ci[0] < high and low < estimate.ci[1]


@tolerates_stalls
def test_a_stopped_run_resumes_to_the_estimate_of_an_unbroken_one():
    def watch(progress):
        assert progress.failures is None
        if progress.trials:
            raise Stop

    options = {**POINT, "decodes": 80_000}
    with pytest.raises(Stop):
        rare(**options, out="run.json", threads=1, progress=watch)
    (stopped,), whole = load("run.json"), rare(**options)
    assert 0 < stopped.decodes < whole.decodes
    assert rare(**options, out="run.json") == whole


def test_an_estimate_that_has_not_converged_is_a_warning():
    with pytest.warns(LabWarning, match="r = 12323.*not converged"):
        estimate = rare(level=1, seconds=0.01)
    assert not estimate.converged and estimate.reasons and estimate.ci[1] == 1


@tolerates_stalls
def test_results_of_both_kinds_share_a_file():
    both = [run(**POINT, trials=100), rare(**POINT, decodes=5000)]
    save(pickle.loads(pickle.dumps(both)), "both.json")
    assert load("both.json") == both


@pytest.mark.filterwarnings("ignore::velo.dfr.LabWarning")
def test_plots_show_counts_estimates_and_the_line_together():
    counts = run(r=[443, 467, 491], d=15, t=18, trials=2000, out="all.json")
    good = rare(r=523, d=15, t=18, precision=1, out="all.json")
    strata = rare(r=523, d=15, t=18, precision=1, errors="near-n:8", out="all.json")
    for options in [{"at": 600}, {"strata": True}]:
        plot([counts, good, strata], "ours.svg", **options)
        command("dfr", "plot", "all.json", out="theirs.svg", **options)
        assert Path("ours.svg").read_text() == Path("theirs.svg").read_text()

    markers, *_, rings = plot("all.json", at=600).lines
    assert rings.get_xydata().tolist() == [[523, pytest.approx(good.dfr)]]
    assert (rings.get_marker(), rings.get_color()) == ("o", markers.get_color())
    assert plot([good, strata], strata=True).get_ylabel().startswith("density")
    few = [counts[-1], good]
    line = fit(few, at=600)
    assert (line.method, line.estimated_r) == ("weighted", (523,))
    frame = pandas.concat(pandas.DataFrame([one]) for one in few)
    assert fit(frame, at=600).interval == pytest.approx(line.interval)
    with pytest.raises(ValueError, match="converged estimates at 2 values"):
        fit(good)


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({}, TypeError, "say when to stop"),
        ({"precision": 0}, ValueError, "precision must be positive"),
        ({"decodes": 1, "replicas": 1}, ValueError, "number of replicas"),
        ({"decodes": 1, "strata": "nearby"}, ValueError, "nearby"),
        ({"trials": 1}, TypeError, "unexpected keyword argument 'trials'$"),
    ],
)
def test_bad_input_names_its_cause(options, kind, cause):
    with pytest.raises(kind, match=cause):
        rare(**POINT, **options)
