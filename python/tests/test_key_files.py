"""The hybrid's vectors, encrypted keys, foreign identifiers and the types of the choices."""

import hashlib
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization as pyca
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from support import ROOT, command

import velo

KEY = velo.SecretKey.from_seed_bytes(bytes(range(64)), "bike-l1")


def openssl(line, stdin=b"", check=True):
    words = ["openssl", *line.split()]
    return subprocess.run(words, input=stdin, capture_output=True, check=check)


def test_an_independent_script_reproduces_the_hybrids_vectors():
    folder = ROOT / "crates/velo-hybrid/tests"
    table = subprocess.check_output([sys.executable, folder / "reference.py"], text=True)
    assert table == (folder / "data/vectors.tsv").read_text()
    rows = [line.split() for line in table.splitlines()[1:]]
    assert rows[0][5] in (ROOT / "docs/hybrid.md").read_text()
    for scheme, secret_key, seed, public_digest, _, secret, _ in rows:
        key = velo.SecretKey.from_seed_bytes(bytes.fromhex(secret_key), scheme)
        Path("p").write_bytes(key.public_key().public_bytes_raw())
        assert hashlib.sha3_256(Path("p").read_bytes()).hexdigest() == public_digest
        sent = command("encaps", public_key="p", ciphertext="c", seed=seed, force=True)
        assert sent.strip() == key.decapsulate(Path("c").read_bytes()).hex() == secret


def test_encryption_is_as_in_pyca():
    form = pyca.Encoding.DER, pyca.PrivateFormat.PKCS8
    der = KEY.private_bytes(*form, pyca.BestAvailableEncryption(b"words"))
    assert velo.load_der_private_key(der, b"words").public_key() == KEY.public_key()
    assert der != KEY.private_bytes("der", None, velo.BestAvailableEncryption(b"words"))
    with pytest.raises(ValueError, match="passphrase is wrong"):
        velo.load_private_key(der, password=bytearray(b"sword"))
    with pytest.raises(TypeError, match="is an encrypted key"):
        velo.load_der_private_key(der)
    with pytest.raises(TypeError, match="not encrypted"):
        velo.load_der_private_key(KEY.private_bytes("der"), b"words")
    with pytest.raises(TypeError, match="bytes-like"):
        velo.load_der_private_key(der, "words")
    with pytest.raises(ValueError, match="needs PEM or DER"):
        KEY.private_bytes("raw", None, velo.BestAvailableEncryption(b"words"))
    for misplaced in [("pem", b"hunter2"), ("pem", None, b"hunter2")]:
        with pytest.raises(ValueError, match="bytes") as caught:
            KEY.private_bytes(*misplaced)
        assert "hunter2" not in str(caught.value)


def test_openssl_decrypts_our_keys():
    pem = KEY.private_bytes("pem", None, velo.BestAvailableEncryption(b"words"))
    # Without a provider for BIKE, OpenSSL gets as far as the key inside, and names its algorithm.
    right, wrong = (openssl(f"pkcs8 -passin pass:{it}", pem, False) for it in ["words", "sword"])
    assert b"Error converting key" in right.stderr and b"22554.5.8.1" in right.stderr
    assert b"Error decrypting key" in wrong.stderr

    fields = openssl("asn1parse", pem).stdout.decode().splitlines()
    salt, iv, ciphertext = (line.split(":")[-1] for line in fields if "HEX DUMP" in line)
    key = hashlib.pbkdf2_hmac("sha256", b"words", bytes.fromhex(salt), 600_000).hex()
    der = openssl(f"enc -d -aes-256-cbc -K {key} -iv {iv}", bytes.fromhex(ciphertext)).stdout
    assert der == KEY.private_bytes("der")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "OID 1.3.101.110"),
        ("-v2 aes-128-cbc -v2prf hmacWithSHA512", "OID 1.3.101.110"),
        ("-scrypt", "OID 1.3.101.110"),
        ("-v2 des3", "cannot read"),
        ("-v1 PBE-SHA1-3DES", "cannot read"),
        ("-v2 aes-256-cbc -v2prf hmacWithSHA1", "cannot read"),
    ],
)
def test_we_decrypt_openssls_keys(options, cause):
    # OpenSSL encrypts only keys that it knows. Their algorithm shows only after decryption.
    form = pyca.Encoding.PEM, pyca.PrivateFormat.PKCS8, pyca.NoEncryption()
    Path("clear").write_bytes(X25519PrivateKey.generate().private_bytes(*form))
    pem = openssl(f"pkcs8 -topk8 -in clear -passout pass:words {options}").stdout
    with pytest.raises(ValueError, match=cause):
        velo.load_pem_private_key(pem, b"words")


def test_a_foreign_identifier_needs_the_scheme():
    secret = KEY.private_bytes("pem", layout="oqs-provider", oid="1.3.9999.7")
    public = KEY.public_key().public_bytes("der", oid="1.3.9999.7")
    assert velo.load_pem_private_key(secret, scheme="bike-l1").public_key() == KEY.public_key()
    assert velo.load_der_public_key(public, scheme="bike-l1") == KEY.public_key()
    with pytest.raises(ValueError, match="name its scheme"):
        velo.load_der_public_key(public)


def test_a_type_checker_catches_a_misspelt_choice():
    Path("user.py").write_text("""import velo
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat
key = velo.SecretKey.generate()
key.private_bytes("pem", layout="oqs-provider")
key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8)
key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
key.private_bytes("pme")
key.private_bytes("pem", "PKCS1")
key.private_bytes_raw(layout="oqs-provider")
key.public_key().public_bytes("jwk")
""")
    Path("mypy.ini").write_text("[mypy]\n[mypy-velo.dfr.*]\nfollow_imports = skip\n")
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "user.py"], capture_output=True, text=True, check=False
    )
    lines = [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line]
    assert lines == ["7", "8", "9", "10"], done.stdout
