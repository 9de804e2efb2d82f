import copy
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization as pyca
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from support import ROOT, command, vectors

import velo

SCHEMES = {"bike-l1": 1541, "bike-l3": 3083, "bike-l5": 5122}
STORED = ROOT / "crates/velo-cli/tests/data"
KEY = velo.SecretKey.from_seed_bytes(bytes(range(64)), "bike-l1")
PEM = KEY.private_bytes("pem").decode()


@pytest.mark.parametrize("kind", [velo.SecretKey, velo.EphemeralKey])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_exchange(kind, scheme):
    key = kind.generate(scheme)
    sent = key.public_key().public_bytes_raw()
    public = velo.PublicKey.from_public_bytes(sent)
    secret, ciphertext = public.encapsulate()
    assert key.scheme == public.scheme == scheme
    assert (len(secret), len(sent), len(ciphertext)) == (32, SCHEMES[scheme], SCHEMES[scheme] + 32)
    assert key.decapsulate(ciphertext) == secret != public.encapsulate()[0]
    assert kind.generate(scheme).public_key() != public


def test_peers_decapsulations_hold():
    keys = {key["id"]: key["sk"] for key in vectors("keys.jsonl")}
    for case in vectors("edge.jsonl") + vectors("hard.jsonl"):
        key = velo.SecretKey.from_private_bytes(bytes.fromhex(case.get("sk") or keys[case["key"]]))
        secret = key.decapsulate(bytes.fromhex(case["ct"]), decoder="bgf")
        assert secret.hex() == case["ss"], case["id"]


def test_the_default_decoder_accepts_what_bgf_rejects():
    key = velo.load_pem_private_key((STORED / "gathered.pem").read_bytes())
    ciphertext = (STORED / "gathered-ciphertext.bin").read_bytes()
    sent = bytes.fromhex((STORED / "gathered-secret.hex").read_text())
    for decoder in [None, velo.scheme("bike-l1").decoder, "recall", "bike-flip", "bgf"]:
        assert (key.decapsulate(ciphertext, decoder=decoder) == sent) == (decoder != "bgf")


def test_bouncy_castles_keys_are_read_and_written():
    for case in vectors("bouncycastle.jsonl"):
        key = velo.SecretKey.from_seed_bytes(bytes.fromhex(case["seed"]), f"bike-l{case['level']}")
        assert key.private_bytes("der").hex() == case["pkcs8"]
        assert key.public_key().public_bytes("der").hex() == case["spki"]
        assert velo.load_der_public_key(bytes.fromhex(case["spki"])) == key.public_key()
        read = velo.load_der_private_key(bytes.fromhex(case["pkcs8"]))
        assert read.private_bytes_raw().hex() == case["bc_sk"]


def test_files_of_the_first_release_open():
    key = velo.load_pem_private_key((STORED / "secret.pem").read_bytes(), password=None)
    assert key.private_bytes("pem") == (STORED / "secret.pem").read_bytes()
    assert key.public_key().public_bytes("pem") == (STORED / "public.pem").read_bytes()
    secret = key.decapsulate((STORED / "ciphertext.bin").read_bytes())
    assert secret.hex() == (STORED / "shared-secret.hex").read_text().strip()


def test_the_command_encapsulates_to_our_key():
    key = velo.EphemeralKey.generate("bike-l3")
    Path("key.pub").write_bytes(key.public_key().public_bytes("pem"))
    secret = command("encaps", public_key="key.pub", ciphertext="ct")
    assert key.decapsulate(Path("ct").read_bytes()).hex() == secret.strip()


@pytest.mark.parametrize("layout", ["seed", "compact", "long"])
def test_every_layout_and_encoding_round_trips(layout):
    key = velo.SecretKey.generate("bike-l5")
    for read in [
        velo.load_pem_private_key(key.private_bytes("pem", layout=layout)),
        velo.load_der_private_key(key.private_bytes("der", layout=layout)),
        velo.SecretKey.from_private_bytes(key.private_bytes("raw", layout=layout), "bike-l5"),
    ]:
        assert read.private_bytes_raw(layout=layout) == key.private_bytes_raw(layout=layout)
        assert read.public_key() == key.public_key()


def test_pycas_constants_are_understood():
    form = pyca.Encoding.PEM, pyca.PrivateFormat.PKCS8
    assert KEY.private_bytes(*form, pyca.NoEncryption()).decode() == PEM
    public = KEY.public_key()
    assert (
        public.public_bytes(pyca.Encoding.Raw, pyca.PublicFormat.Raw) == public.public_bytes_raw()
    )
    with pytest.raises(ValueError, match="expected SubjectPublicKeyInfo"):
        public.public_bytes(pyca.Encoding.PEM, pyca.PublicFormat.PKCS1)


@pytest.mark.parametrize("name", ["BIKE-L3", "bikel3", "Bike_L3", "bike-l3-sha3-fy"])
def test_scheme_names_are_lenient(name):
    assert velo.SecretKey.generate(name).scheme == "bike-l3"


def test_pem_is_read_as_people_save_it():
    text = "Alice’s key\r\n" + PEM.replace("\n", " \r\n\u00a0 ") + "\nthe end"
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    bundle = KEY.public_key().public_bytes("pem") + PEM.encode()
    for saved in [text, PEM.replace("\n", ""), bundle, *map(text.encode, encodings)]:
        assert velo.load_pem_private_key(saved).public_key() == KEY.public_key()


def test_any_buffer_will_do_and_is_left_alone():
    secret, ciphertext = KEY.public_key().encapsulate()
    for buffer in [bytearray(ciphertext), memoryview(bytearray(b"." + ciphertext))[1:]]:
        assert KEY.decapsulate(buffer) == secret
        assert buffer == ciphertext
    for other in [ciphertext.hex(), 1573, None]:
        with pytest.raises(TypeError, match="bytes-like"):
            KEY.decapsulate(other)


def x25519_pem(encryption):
    key = X25519PrivateKey.generate()
    return key.private_bytes(pyca.Encoding.PEM, pyca.PrivateFormat.PKCS8, encryption)


REFUSALS = {
    "expected one of bike-l1": lambda: velo.SecretKey.generate("kyber"),
    "has 5 bytes, expected 1573": lambda: KEY.decapsulate(bytes(5)),
    "has 32 bytes, expected 64": lambda: velo.SecretKey.from_seed_bytes(bytes(32), "bike-l1"),
    "name its scheme": lambda: velo.SecretKey.from_private_bytes(bytes(64)),
    "wrong weight": lambda: velo.SecretKey.from_private_bytes(bytes(3114)),
    "even weight": lambda: velo.PublicKey.from_public_bytes(bytes(1541)),
    "has 7 bytes, expected a BIKE public key of 1541": lambda: velo.PublicKey.from_public_bytes(
        bytes(7)
    ),
    "is a bike-l1 public key, expected a bike-l3": lambda: velo.PublicKey.from_public_bytes(
        bytes(1541), "bike-l3"
    ),
    "is a bike-l1 secret key": lambda: velo.load_pem_public_key(PEM),
    "no PEM BEGIN line": lambda: velo.load_pem_private_key("alice.key"),
    "stops before its END": lambda: velo.load_pem_private_key(PEM[:999]),
    "more than one PEM block": lambda: velo.load_pem_private_key(PEM * 2),
    "damaged base64": lambda: velo.load_pem_private_key(PEM[:99] + "!" + PEM[100:]),
    "DER that is damaged": lambda: velo.load_der_private_key(KEY.private_bytes("der")[:-1]),
    "OID 1.3.101.110": lambda: velo.load_pem_private_key(x25519_pem(pyca.NoEncryption())),
    "encrypted": lambda: velo.load_pem_private_key(x25519_pem(pyca.BestAvailableEncryption(b"x"))),
    "seed is not known": lambda: velo.load_pem_private_key(PEM).private_bytes_raw(layout="seed"),
    "no layout": lambda: KEY.private_bytes_raw(layout="short"),
    "no encoding": lambda: KEY.private_bytes("jwk"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_input_names_its_cause(cause):
    with pytest.raises(ValueError, match=cause):
        REFUSALS[cause]()


def test_damaged_pem_is_refused_or_is_still_a_key():
    draw, refused = random.Random(1), 0
    for _ in range(300):
        damaged = bytearray(PEM.encode())
        start = draw.choice([draw.randrange(80), draw.randrange(len(damaged))])
        damaged[start : start + draw.randrange(1, 4)] = draw.randbytes(draw.randrange(4))
        try:
            assert velo.load_pem_private_key(damaged).public_key() == KEY.public_key()
        except ValueError:
            refused += 1
    assert refused > 250


def test_an_ephemeral_key_works_once_even_across_threads():
    key = velo.EphemeralKey.generate()
    secret, ciphertext = key.public_key().encapsulate()
    with pytest.raises(ValueError, match="expected 1573"):
        key.decapsulate(ciphertext[1:])
    with ThreadPoolExecutor(8) as threads:
        attempts = [threads.submit(key.decapsulate, ciphertext) for _ in range(8)]
    assert [attempt.result() for attempt in attempts if not attempt.exception()] == [secret]
    assert sum(isinstance(attempt.exception(), velo.AlreadyUsedError) for attempt in attempts) == 7


def test_secrets_are_not_printed_or_pickled():
    ephemeral = velo.EphemeralKey.generate()
    assert (repr(KEY), str(ephemeral)) == (
        "<velo.SecretKey bike-l1>",
        "<velo.EphemeralKey bike-l1>",
    )
    for leak, key in [(pickle.dumps, KEY), (pickle.dumps, ephemeral), (copy.copy, ephemeral)]:
        with pytest.raises(TypeError):
            leak(key)
    assert copy.deepcopy(KEY) is KEY
    assert {pickle.loads(pickle.dumps(KEY.public_key()))} == {KEY.public_key()}


def test_importing_needs_only_the_standard_library_and_no_network():
    script = """
import sys
events, before = [], set(sys.modules)
sys.addaudithook(lambda event, _: events.append(event))
import velo
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
print(*[event for event in events if event.startswith(("socket.", "subprocess.", "os.system"))])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["velo"]
