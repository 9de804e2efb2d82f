"""The package installs the `velo` command."""

import importlib.metadata
import os
import signal
import subprocess
import sysconfig
from pathlib import Path

from support import PATIENCE, command

import velo

SCRIPT = Path(sysconfig.get_path("scripts")) / "velo"


def run(*words):
    return subprocess.run([SCRIPT, *words], capture_output=True, check=False)


def test_the_distribution_is_velo_kem():
    assert importlib.metadata.version("velo-kem") == velo.__version__


def test_it_prints_what_the_rust_command_prints():
    assert run("schemes", "--json").stdout.decode() == command("schemes", json=True)


def test_it_writes_bytes_and_takes_file_names_that_are_not_text():
    name = os.fsdecode(b"\xff.key")
    made = run("keygen", "--format", "raw", "--public-key", "-", "--secret-key", name)
    secret, ciphertext = velo.PublicKey.from_public_bytes(made.stdout).encapsulate()
    Path("message.ct").write_bytes(ciphertext)
    opened = run("decaps", "--secret-key", name, "--ciphertext", "message.ct")
    assert (opened.returncode, opened.stdout.decode()) == (0, secret.hex() + "\n")


def test_errors_have_the_commands_statuses():
    missing, misused = run("inspect", "missing.key"), run("--no-such-flag")
    assert (missing.returncode, misused.returncode) == (1, 2)
    assert missing.stderr.startswith(b"error: missing.key")


def test_an_interrupt_stops_it(ctrl_c):
    # It is held up by its full pipe, so it is still running when the signal comes.
    words = [SCRIPT, "kat", "--scheme", "bike-l1"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
