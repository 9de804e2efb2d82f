import json
import pickle
import re
import sys
import threading
from pathlib import Path

import numpy
import pandas
import pytest
from support import ROOT, SMALL, Stop, command, contents, reports, timeless, wait_for

import velo
from velo.dfr import LabWarning, load, run, save


@pytest.mark.parametrize(
    "options",
    [
        {"level": 1, "r": 9803, "decoder": "bgf", "iterations": 5, "trials": 500, "seed": 1},
        {"level": 3, "bike3": True, "t": 200, "trials": 20},
        {**SMALL, "failures": 37, "seed": 2**64 - 1, "threads": 3, "confidence": 0.99},
        {**SMALL, "trials": 300, "decoder": "backflip", "ttl": (0.4, 1.2), "noise": 2},
        {**SMALL, "trials": 300, "gray_margin": 2, "masked_threshold": 10, "threshold": "max:1"},
        {**SMALL, "trials": 300, "decoder": "bf-max", "errors": "near-n:12", "lookup": True},
        {**SMALL, "trials": 300, "keys": "run:5", "errors": "near-n:6", "errors_per_key": 7},
    ],
)
@pytest.mark.filterwarnings("ignore:trials that share a key", "ignore:the threshold was published")
def test_results_and_files_are_the_commands(options):
    result = run(**options, out="ours.json")
    (report,) = reports("dfr", "run", **options, out="theirs.json", histograms=True)
    ours = timeless(result.to_dict())
    assert ours == {name: value for name, value in timeless(report).items() if name in ours}
    assert contents("ours.json") == contents("theirs.json")


def test_several_block_sizes_make_a_dataframe():
    results = run(r=range(500, 542), d=15, t=22, trials=2e2)
    table = pandas.DataFrame(results)
    assert list(table.r) == [509, 523, 541]
    assert list(table.failures) == [result.failures for result in results]
    assert list(table.columns) == list(results[0].to_dict())
    assert run(r=numpy.array([509, 523, 541]), d=numpy.int64(15), t=22, trials=200) == results


def test_shards_add_up_and_no_trial_counts_twice():
    whole = run(**SMALL, trials=1000)
    parts = [run(**SMALL, trials=1000, shard=(i, 2), out=f"{i}.json") for i in (1, 2)]
    assert load("1.json", Path("2.json")) == [whole]
    save(pickle.loads(pickle.dumps(parts)), "whole.json")
    assert load("whole.json") == [whole]
    with pytest.raises(ValueError, match="1.json: .* counted twice"):
        load("whole.json", "1.json")
    with pytest.raises(ValueError, match="would lose trials"):
        save(parts[0], "whole.json")


@pytest.mark.filterwarnings("ignore::velo.dfr.LabWarning")
def test_a_file_of_the_first_release_opens_whole():
    stored = ROOT / "crates/velo-lab/tests/data/results-v1.json"
    save(load(stored), "again.json")
    assert contents("again.json")["records"] == contents(stored)["records"]


def test_ctrl_c_saves_and_the_command_resumes(ctrl_c):
    threading.Thread(target=lambda: wait_for(Path("run.json").exists) and ctrl_c()).start()
    with pytest.raises(KeyboardInterrupt):
        run(**SMALL, trials=10**12, threads=1, out="run.json", progress=False)
    trials = load("run.json")[0].trials + 100
    command("dfr", "run", **SMALL, trials=trials, out="run.json")
    assert load("run.json") == [run(**SMALL, trials=trials)]


def vet(**options):
    return velo.vet(velo.SecretKey.generate(), **options)


@pytest.mark.parametrize("call", [run, vet])
def test_long_calls_release_the_gil_and_stop_on_ctrl_c(call, ctrl_c):
    go, seen = threading.Event(), []
    threading.Thread(target=lambda: go.wait() and ctrl_c()).start()

    def watch(progress):
        go.set()
        seen.append(progress)
        assert len(seen) < 600, "the other thread never ran"

    # Python now never takes the GIL away, so the other thread runs only if Velo lets go of it.
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(KeyboardInterrupt):
            call(trials=10**12, progress=watch)
    finally:
        sys.setswitchinterval(before)
    assert seen[0].r == 12323


def test_a_progress_function_can_stop_a_run_and_nothing_is_lost():
    def watch(progress):
        if progress.failures:
            raise Stop(progress)

    with pytest.raises(Stop) as stopped:
        run(**SMALL, trials=10**12, out="run.json", progress=watch)
    (last,), (saved,) = stopped.value.args, load("run.json")
    assert (saved.trials, saved.failures, last.done) == (
        last.trials,
        last.failures,
        last.trials / 1e12,
    )


def test_the_progress_line_shows_only_when_someone_is_watching(capsys, monkeypatch):
    run(**SMALL, trials=100)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run(**SMALL, seconds=0.3, threads=1).seconds >= 0.3
    assert re.search(
        r"r=523 \[=* *\] [\d,]+/s, 0:00:\d\d left, .* failed of", capsys.readouterr().err
    )


def test_doubts_are_warnings_at_the_callers_line():
    with pytest.warns(LabWarning, match="r = 525 is not admissible") as caught:
        run(r=525, d=15, t=22, trials=10)
    assert caught[0].filename == __file__
    run(**SMALL, trials=20, out="run.json")
    with pytest.warns(LabWarning, match="more trials than were asked for"):
        assert run(**SMALL, trials=10, out="run.json").trials == 20


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({"d": 14}, ValueError, "d = 14 is even"),
        ({"level": 2}, ValueError, "no level 2"),
        ({"decoder": "bgg"}, ValueError, "is not a decoder"),
        ({"decoder": None}, TypeError, "decoder must be a name"),
        ({"keys": "run"}, ValueError, "is not a"),
        ({"r": range(3, 10**9)}, ValueError, "out of range"),
        ({"r": range(524, 530)}, ValueError, "no r in range"),
        ({"r": []}, ValueError, "no block size"),
        ({"r": "9901"}, TypeError, "r must be a number"),
        ({"trials": None}, TypeError, "say when to stop"),
        ({"trials": 0}, ValueError, "trials must be from 1"),
        ({"trials": 1.5}, ValueError, "whole number"),
        ({"seed": -1}, ValueError, "seed must be from 0"),
        ({"seconds": float("nan")}, ValueError, "seconds must be positive"),
        ({"shard": (3, 2)}, ValueError, "no shard 3 of 2"),
        ({"confidence": 95}, ValueError, "such as 0.95"),
        ({"iteration": 5}, TypeError, "did you mean 'iterations'"),
        ({"client": "scheduler"}, TypeError, "dask.distributed.Client"),
        ({"out": "missing/run.json"}, FileNotFoundError, "missing/run.json"),
        ({"out": "notes.txt"}, ValueError, "notes.txt: not a result file"),
    ],
)
def test_bad_input_names_its_cause(options, kind, cause):
    Path("notes.txt").write_text("notes")
    with pytest.raises(kind, match=cause):
        run(**SMALL | {"trials": 10} | options)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("notes.txt", "notes")]


def test_vetting_is_the_commands():
    key = velo.SecretKey.generate()
    Path("key.pem").write_bytes(key.private_bytes("pem"))
    ours = velo.dfr.vet(key, trials=100, seed=3, spectrum=True)
    theirs = json.loads(
        command("vet", secret_key="key.pem", trials=100, seed=3, spectrum=True, json=True)
    )
    for name, value in timeless(vars(ours)).items():
        expected = theirs[name]
        assert value == (list(expected.values()) if isinstance(expected, dict) else expected)
    assert repr(ours) == f"Vetting(scheme='bike-l1', verdict='{ours.verdict}', trials=100)"


def test_a_weak_key_is_called_weak():
    halves = [2**71 - 1, sum(1 << i * i for i in range(71))]
    raw = b"".join(half.to_bytes(1541, "little") for half in halves) + bytes(32)
    vetting = velo.vet(velo.SecretKey.from_private_bytes(raw), trials=20)
    assert (vetting.verdict, vetting.multiplicity.key_class) == ("weak", "type2:70")


def test_load_names_a_missing_shard_and_repairs_an_overlap():
    run(**SMALL, trials=200, shard=(0, 2), out="first.json")
    with pytest.warns(LabWarning, match="missing or unfinished: 1/2"):
        load("first.json")
    run(**SMALL, trials=200, shard=(1, 4), out="quarter.json")
    run(**SMALL, trials=150, shard=(1, 2), out="middle.json")
    run(**SMALL, trials=200, shard=(3, 4), out="last.json")
    files = ["first.json", "quarter.json", "middle.json", "last.json"]
    with pytest.raises(ValueError, match="repair=True"):
        load(*files)
    assert load(*files, repair=True) == [run(**SMALL, trials=200)]


def test_a_schedule_runs_as_in_the_command():
    text = "velo-schedule 1; r 523; d 15; passes 2; pass 92 0 0 0 0; pass 70 0 0 0 6"
    Path("mine.schedule").write_text(text)
    options = {"d": 15, "t": 14, "schedule": "mine.schedule", "trials": 300}
    result = run(**options, out="ours.json")
    reports("dfr", "run", **options, out="theirs.json")
    assert (result.r, result.decoder, result.schedule) == (523, "schedule", text)
    assert 0 < result.failures < 300
    assert contents("ours.json") == contents("theirs.json")
    with pytest.raises(ValueError, match=r"ours\.json: line 1: not a schedule"):
        run(schedule="ours.json", trials=1)
