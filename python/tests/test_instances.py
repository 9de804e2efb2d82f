"""Single instances as arrays, and decoders that are Python functions."""

import functools
import pickle
import subprocess
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import numpy
import pytest
from support import SMALL, Stop, command, contents, reports

import velo
from velo.dfr import Simulator, explain, load, rare, run, save

POINT = SMALL | {"t": 20}


def mine(decoding):
    while decoding.next_iteration():
        decoding.flip(numpy.flatnonzero(decoding.counters() >= decoding.threshold()))


def black_gray(decoding, margin=3):
    masked = (decoding.d + 1) // 2 + 1
    while decoding.next_iteration():
        threshold = decoding.threshold()
        positions, counters = decoding.counters_from(threshold - margin)
        decoding.step_over_all(threshold - 0.5)
        decoding.step_over(positions[counters >= threshold][::-1], masked)
        decoding.step_over(positions[counters < threshold], masked)


def counts(result):
    return {**result.to_dict(), "decoder": 0, "function": 0, "gray_margin": 0, "seconds": 0} | {
        "masked_threshold": 0
    }


def parity_checks(h0, h1, r):
    columns = [(numpy.arange(r)[:, None] + half) % r for half in (h0, h1)]
    matrix = numpy.zeros((2 * r, r), int)
    numpy.put_along_axis(matrix, numpy.concatenate(columns), 1, axis=1)
    return matrix.T


@pytest.mark.parametrize(
    ("function", "name", "options"),
    [
        (mine, "simple", {"r": 9803, "threshold": "refit", "trials": 100, "seed": 3}),
        (mine, "simple", POINT | {"noise": 4, "errors_per_key": 3, "failures": 30}),
        (black_gray, "bg", POINT | {"trials": 400, "lookup": True, "shard": (1, 2)}),
    ],
)
def test_a_function_meets_the_trials_of_a_built_in_decoder(function, name, options, recwarn):
    ours, theirs = (run(decoder=it, iterations=6, **options) for it in (function, name))
    assert counts(ours) == counts(theirs)
    assert 0 < ours.failures < ours.trials
    assert ours.decoder == "python" and ours.function.startswith(function.__name__)


def test_a_functions_results_stay_apart_from_all_others():
    def with_margin(margin):
        return lambda decoding: black_gray(decoding, margin)

    def simple(decoding):
        decoding.flip(0)

    decoders = ["simple", simple, with_margin(1), with_margin(2), lambda decoding: mine(decoding)]
    decoders += [functools.partial(black_gray, margin=margin) for margin in (1, 2)]
    results = [run(**POINT, decoder=it, trials=20, out="all.json") for it in decoders]
    assert load("all.json") == results
    # An equal function resumes, and so does one that has a version of its own.
    assert run(**POINT, decoder=with_margin(2), trials=30, out="all.json").trials == 30
    assert len(load("all.json")) == len(decoders)
    for margin in (1, 2):
        decoder = with_margin(margin)
        decoder.velo_version = 7
        assert run(**POINT, decoder=decoder, trials=1).function == "<lambda> 7"

    with pytest.raises(subprocess.CalledProcessError):
        command("dfr", "explain", "all.json", record=2)
    assert len(reports("dfr", "explain", "all.json", record=2, decoder="bg")) == 20
    with pytest.raises(ValueError, match="neither a Python function"):
        rare(**POINT, decoder=mine, decodes=1000)


def test_a_name_follows_helpers_and_constants_and_is_the_same_in_another_process():
    source = """
import dataclasses, numpy, velo
TABLE = numpy.array([9, 8])
def pick(decoding): return TABLE[0] + len({"a", "b", "c"})
@dataclasses.dataclass
class Mine:
    step: int
    def __call__(self, decoding): decoding.step_over_all(pick(decoding) + self.step)
name = velo.dfr.run(r=523, d=15, t=16, decoder=Mine(1), trials=1).function
"""

    def name_of(text):
        exec(text, scope := {"__name__": "__main__"})  # noqa: S102
        return scope["name"]

    edits = [
        ("", ""),
        ("9, 8", "9, 7"),
        ("[0]", "[1]"),
        ("Mine(1)", "Mine(2)"),
        ("+ self", "- self"),
    ]
    assert len({name_of(source.replace(*edit)) for edit in edits}) == len(edits)
    printed = subprocess.check_output([sys.executable, "-c", source + "print(name)"], text=True)
    assert printed.strip() == name_of(source)


def test_an_exception_reaches_the_caller_after_the_trials_before_it_are_saved():
    seen = []

    def fragile(decoding):
        seen.append(decoding)
        if len(seen) == 8:
            raise Stop
        mine(decoding)

    fragile.velo_version = 1
    with pytest.raises(Stop):
        run(**POINT, decoder=fragile, trials=50, out="run.json")
    assert load("run.json")[0].trials == 7
    resumed = run(**POINT, decoder=fragile, trials=50, out="run.json")
    assert counts(resumed) == counts(run(**POINT, decoder="simple", trials=50))
    with pytest.raises(RuntimeError, match="ended"):
        seen[0].counters()


@pytest.mark.parametrize(
    ("decoder", "kind", "cause"),
    [
        (lambda it: it.flip([3, 3]), ValueError, "repeated position"),
        (lambda it: it.flip([1046]), ValueError, "not below 1046"),
        (lambda it: it.flip([2**32 + 1]), ValueError, "too large"),
        (lambda it: it.flip([-1]), ValueError, "negative"),
        (lambda it: it.flip([1.5]), ValueError, "whole number"),
        (lambda it: it.flip([True, False]), ValueError, "mask must have"),
        (lambda it: it.step_over([1046], 1), ValueError, "not below 1046"),
        (lambda it: it.counters([1046]), ValueError, "not below"),
        (lambda it: it.threshold(), ValueError, "before the first next_iteration"),
        (lambda it: it.estimate(), TypeError, "return None"),
    ],
)
def test_a_wrong_step_names_its_cause(decoder, kind, cause):
    with pytest.raises(kind, match=cause):
        run(**POINT, decoder=decoder, trials=1)


def test_a_decoding_shows_the_code_and_takes_every_form_of_a_set():
    def look(decoding):
        matrix = parity_checks(decoding.h0, decoding.h1, decoding.r)
        assert (decoding.counters() == decoding.syndrome() @ matrix).all()
        assert decoding.syndrome().sum() == decoding.syndrome_weight() > 0
        assert (decoding.counters([9, 2]) == decoding.counters()[[9, 2]]).all()
        mask = numpy.arange(1046) == 5
        for positions in (mask, numpy.where(numpy.roll(mask, 1)), numpy.int64(7), [8.0], (9,), []):
            decoding.flip(positions)
        assert decoding.estimate().tolist() == [5, 6, 7, 8, 9]
        assert 0 <= decoding.coin(10) < 10

    assert run(**POINT, decoder=look, trials=1).failures == 1


@pytest.mark.parametrize("options", [{}, {"decoder": "step-by-step:uniform", "noise": 4}])
def test_a_runs_failing_instances_are_its_failures(options):
    result = run(**SMALL, **options, trials=400, seed=2)
    simulator = pickle.loads(pickle.dumps(Simulator(result)))
    drawn = simulator.instances(400, seed=2)
    failed = simulator.decode(drawn).failed
    assert failed.sum() == result.failures > 100
    assert result.failing_instances().trials.tolist() == result.first_failures
    assert (result.failing_instances(None).errors == drawn[failed].errors).all()
    assert len(run(**SMALL | {"t": 10}, trials=5).failing_instances()) == 0


def test_decode_takes_one_key_and_errors_in_any_form():
    simulator = Simulator(**POINT)
    one = simulator.instances(1)[0]
    result = run(**POINT, key=(one.h0, one.h1), trials=300)
    errors = Simulator(result).instances(300).errors
    for form in (errors, errors.tolist(), numpy.asfortranarray(errors, ">u2"), errors * 1.0):
        failed = simulator.decode(one.h0, list(one.h1), form).failed
        assert numpy.flatnonzero(failed).tolist()[:100] == result.first_failures != []
    assert simulator.decode(one.h0, one.h1, [[], [4], [4, 9]]).iterations.tolist()[:2] == [0, 1]
    assert simulator.decode(one.h0, one.h1, errors[:0]).failed.shape == (0,)
    assert simulator.decode(one.h0, one.h1, [4]).failed.shape == ()
    for arguments, cause in [
        ((one.h0, one.h1, [[1], [2, 2]]), "row 1: the error has a repeated"),
        ((one.h0[1:], one.h1, errors), "weights 14 and 15"),
        (([one.h0] * 2, one.h1, errors), "different numbers of rows"),
        ((Simulator(**POINT | {"r": 509}).instances(1),), "r = 509"),
    ]:
        with pytest.raises(ValueError, match=cause):
            simulator.decode(*arguments)


def test_decode_releases_the_gil_and_stops_on_ctrl_c(ctrl_c):
    simulator = Simulator(**SMALL, decoder="simple", threshold="fixed:1", iterations=1000)
    one, go = simulator.instances(1)[0], threading.Event()
    batch, _ = simulator._batch(one.h0, one.h1, numpy.tile(one.errors, (2000, 1)), None, None)
    threading.Thread(target=lambda: go.wait() and ctrl_c()).start()
    # NumPy lets go of the GIL too, so the extension is called alone.
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    checks = []
    try:
        with pytest.raises(KeyboardInterrupt):
            go.set()
            simulator._simulator.decode(batch, None, lambda: checks.append(1))
    finally:
        sys.setswitchinterval(before)
    assert len(checks) < 50


def test_a_trace_is_the_commands_and_has_the_counters_before_each_step():
    result = run(**SMALL, trials=20, out="run.json")
    one = result.failing_instances()[0]
    trace = Simulator(result).trace(one)
    theirs = reports("dfr", "replay", "run.json")[0]["trace"]
    assert trace.failed and trace.estimate.tolist() == theirs["estimate"]
    matrix = parity_checks(one.h0, one.h1, 523)
    wrong = numpy.isin(numpy.arange(1046), one.errors)
    for step, expected in zip(trace.steps, theirs["steps"], strict=True):
        assert all(numpy.array_equal(getattr(step, name), it) for name, it in expected.items())
        assert (step.counters == (matrix @ wrong % 2) @ matrix).all()
        assert (step.wrong == numpy.flatnonzero(wrong)).all()
        wrong[step.flipped] ^= True
    ours, built_in = (Simulator(result, decoder=it).trace(one) for it in (mine, "simple"))
    assert [it.flipped.tolist() for it in ours.steps] == [
        it.flipped.tolist() for it in built_in.steps
    ]


@pytest.mark.parametrize("changes", [{}, {"iterations": 9, "lookup": True}, {"decoder": "simple"}])
def test_explain_is_the_commands(changes, recwarn):
    estimate = rare(**POINT, decodes=3000)
    save([run(**POINT, trials=100), estimate], "both.json")
    assert len(estimate.failing_instances()) == estimate.saved_failures > 0
    theirs = reports("dfr", "explain", "both.json", **changes)
    for ours, expected in zip(explain("both.json", **changes), theirs, strict=True):
        near = ours.near_codeword and ours.near_codeword._asdict()
        expected["trial"] = expected.pop("failure", expected.get("trial"))
        del expected["record"]
        assert asdict(ours) | {"near_codeword": near} == expected


def test_a_functions_failures_are_explained_as_a_built_in_decoders_are():
    ours, theirs = (explain(run(**POINT, decoder=it, trials=20)) for it in (mine, "simple"))
    assert [vars(it) | {"decoder": "simple"} for it in ours] == [vars(it) for it in theirs] != []
    with pytest.raises(TypeError, match="a result settles t"):
        explain(run(**POINT, trials=1), t=3)


def test_one_key_gives_the_commands_counts_in_every_form():
    key = velo.SecretKey.generate("bike-l3")
    Path("key.pem").write_bytes(key.private_bytes("pem"))
    result = run(key=key, t=240, threshold="refit", trials=20, out="ours.json")
    command("dfr", "run", key="key.pem", t=240, threshold="refit", trials=20, out="theirs.json")
    assert contents("ours.json") == contents("theirs.json")
    assert (result.r, result.d, len(result.key_digest)) == (24659, 103, 16)
    Path("key.json").write_text(
        command("dfr", "replay", "ours.json", trial=0, json=True, no_confirm=True)
    )
    for path in ("key.pem", Path("key.json")):
        assert run(key=path, t=240, threshold="refit", trials=20) == result
    with pytest.raises(ValueError, match="nor one fixed key"):
        rare(key=key, decodes=1000)


def test_the_text_of_a_schedule_is_taken_back():
    result = run(decoder="recall", trials=5)
    assert run(decoder="recall", schedule=result.schedule, trials=5) == result
    as_file = run(schedule=result.schedule.replace("; ", "\n"), trials=5)
    assert (as_file.decoder, as_file.schedule) == ("schedule", result.schedule)


def test_numpy_is_needed_only_for_arrays():
    script = """
import sys
sys.modules["numpy"] = None
import velo
from velo.dfr import *
key = velo.SecretKey.generate()
secret, ciphertext = key.public_key().encapsulate()
assert key.decapsulate(ciphertext) == secret
result = run(key=key, trials=10)
try:
    result.failing_instances()
except ImportError as error:
    print(error)
"""
    assert "needs NumPy" in subprocess.check_output([sys.executable, "-c", script], text=True)
