"""A call leaves no copy of its secret but the `bytes` that it returns."""

import subprocess
import sys
from pathlib import Path

import pytest

import velo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads a process through /proc")

# The child hands its secret over and wipes it. A signal then makes the kernel save every register,
# on the spare stack of `faulthandler`, where nothing overwrites them.
CHILD = """
import ctypes, faulthandler, os, signal, sys, velo

faulthandler.enable()
signal.signal(signal.SIGALRM, lambda *_: None)
wipe, offset = ctypes.memset, bytes.__basicsize__ - 1
key = velo.SecretKey.from_seed_bytes(bytes(64), sys.argv[1])
public, ciphertext = key.public_key(), open("ciphertext", "rb").read()
operation, copy = sys.argv[2], ctypes.create_string_buffer(512)

# With local names only, the interpreter overwrites no register before the signal.
def call(raise_signal=signal.raise_signal, number=int(signal.SIGALRM)):
    secret = public.encapsulate()[0] if operation == "encapsulate" else key.decapsulate(ciphertext)
    if operation == "planted":
        # A long copy fills more registers than the interpreter reuses.
        for start in range(0, 256, 32):
            ctypes.memmove(ctypes.byref(copy, start), secret, 32)
        ctypes.memmove(ctypes.byref(copy, 256), copy, 256)
    raise_signal(number)
    return secret

secret = call()
os.write(1, secret)
wipe(id(secret) + offset, 0, 32)
wipe(copy, 0, 512)
os.write(1, b"!")
os.read(0, 1)
"""


def writable_memory(process):
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{process}/maps").read_text().splitlines():
            addresses, permissions, *_ = line.split()
            if permissions.startswith("rw"):
                start, end = (int(address, 16) for address in addresses.split("-"))
                memory.seek(start)
                yield memory.read(end - start)


def words_left(scheme, operation):
    """How many of the secret's four words are still somewhere in the child."""
    _, ciphertext = velo.SecretKey.from_seed_bytes(bytes(64), scheme).public_key().encapsulate()
    Path("ciphertext").write_bytes(ciphertext)
    arguments = [sys.executable, "-c", CHILD, scheme, operation]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        secret = child.stdout.read(33)
        assert secret[32:] == b"!"
        memory = b"".join(writable_memory(child.pid))
    return sum(secret[start : start + 8] in memory for start in range(0, 32, 8))


@pytest.mark.parametrize(
    "scheme", ["bike-l1", "bike-v52-l5", "r2-bike1-cca-l1", "mlkem768-x25519-bike-l1"]
)
@pytest.mark.parametrize("operation", ["encapsulate", "decapsulate"])
def test_the_shared_secret_is_not_left_behind(scheme, operation):
    assert words_left(scheme, operation) == 0


def test_a_secret_planted_in_a_register_is_found():
    assert words_left("bike-l1", "planted") > 0
