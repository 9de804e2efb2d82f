"""Reading key files, with the function names of pyca/cryptography."""

from __future__ import annotations

from velo import _native
from velo._keys import PublicKey, SecretKey, wrap
from velo._schemes import positive
from velo._serialization import Buffer


def load_public_key(
    data: Buffer | str, scheme: str | None = None, *, r: int | None = None
) -> PublicKey:
    """Reads and checks a public key as the command does: PEM, DER, hex, base64 or raw.

    It takes the key of an X.509 certificate too, and does not verify the certificate.
    """
    return _public(_text(data), None, scheme, r)


def load_private_key(
    data: Buffer | str,
    scheme: str | None = None,
    *,
    r: int | None = None,
    password: Buffer | None = None,
) -> SecretKey:
    """Reads and checks a secret key as the command does: PEM, DER, hex, base64 or raw.

    `password` is as for `load_pem_private_key`.
    """
    return _secret(_text(data), None, scheme, r, password)


def load_pem_public_key(
    data: Buffer | str, *, scheme: str | None = None, r: int | None = None
) -> PublicKey:
    """Reads and checks a PEM "PUBLIC KEY", or the key of a "CERTIFICATE", which is not verified.

    Raises ValueError if it is not a valid BIKE key. A file with a foreign OID needs `scheme`.
    """
    return _public(_text(data), "pem", scheme, r)


def load_der_public_key(
    data: Buffer, *, scheme: str | None = None, r: int | None = None
) -> PublicKey:
    """Reads a SubjectPublicKeyInfo or a certificate in DER, as `load_pem_public_key` does."""
    return _public(data, "der", scheme, r)


def load_pem_private_key(
    data: Buffer | str,
    password: Buffer | None = None,
    *,
    scheme: str | None = None,
    r: int | None = None,
) -> SecretKey:
    """Reads and checks a PEM "PRIVATE KEY" or "ENCRYPTED PRIVATE KEY".

    Raises ValueError if it is not a valid BIKE key, or if the password is wrong. Raises TypeError
    if an encrypted key has no password, or another has one. A foreign OID needs `scheme`.
    """
    return _secret(_text(data), "pem", scheme, r, password)


def load_der_private_key(
    data: Buffer,
    password: Buffer | None = None,
    *,
    scheme: str | None = None,
    r: int | None = None,
) -> SecretKey:
    """Reads PKCS#8 in DER, as `load_pem_private_key` does."""
    return _secret(data, "der", scheme, r, password)


def _public(data: Buffer, format: str | None, scheme: str | None, r: int | None) -> PublicKey:
    return wrap(PublicKey, _native.PublicKey.read(data, format, scheme, positive("r", r)))


def _secret(
    data: Buffer, format: str | None, scheme: str | None, r: int | None, password: Buffer | None
) -> SecretKey:
    return wrap(SecretKey, _native.SecretKey.read(data, format, scheme, positive("r", r), password))


def _text(data: Buffer | str) -> Buffer:
    # An encoding error would quote the text, which may be secret.
    return data.encode(errors="ignore") if isinstance(data, str) else data
