"""The choices for writing a key. Those of pyca/cryptography are understood too."""

from __future__ import annotations

from typing import Literal, Protocol, final

Buffer = bytes | bytearray | memoryview
Layout = Literal["compact", "long", "seed"]
FileLayout = Layout | Literal["oqs-provider"]

# Velo does not depend on pyca/cryptography, so its types are known here by one member each.


class _PycaEncoding(Protocol):
    @property
    def PEM(self) -> object: ...


class _PycaPublicFormat(Protocol):
    @property
    def SubjectPublicKeyInfo(self) -> object: ...


class _PycaPrivateFormat(Protocol):
    @property
    def PKCS8(self) -> object: ...


Encoding = Literal["pem", "der", "raw", "hex", "PEM", "DER", "Raw"] | _PycaEncoding
PublicFormat = Literal["SubjectPublicKeyInfo", "Raw", "raw"] | _PycaPublicFormat
PrivateFormat = Literal["PKCS8", "pkcs8", "Raw", "raw"] | _PycaPrivateFormat


class MissingPasswordError(TypeError, ValueError):
    """A key is encrypted, and no password was given. pyca/cryptography raises TypeError then."""


@final
class NoEncryption:
    """Asks `SecretKey.private_bytes` for a key in the clear, which is the default."""


@final
class BestAvailableEncryption:
    """Asks `SecretKey.private_bytes` for encrypted PKCS#8, with a password of 1 to 1023 bytes."""

    def __init__(self, password: bytes) -> None:
        if not isinstance(password, bytes) or not password:
            raise ValueError("the password must be bytes, and not empty")
        self.password = password


def password_of(encryption: object) -> bytes | None:
    """The password that an `encryption_algorithm` asks for."""
    kind = type(encryption).__name__
    if kind in ("NoneType", "NoEncryption"):
        return None
    password = getattr(encryption, "password", None)
    if kind != "BestAvailableEncryption" or not isinstance(password, bytes):
        # Only the type is named, since the value may be a password.
        raise ValueError(
            f"cannot encrypt with {kind}, expected BestAvailableEncryption(password) or None"
        )
    return password


def encoding_name(encoding: object, format: object, structure: str) -> str:
    """The extension's name for an encoding, whose `format` must be `structure` or raw."""

    def name(choice: object) -> str:
        """Both "PEM" and pyca's Encoding.PEM are "pem"."""
        return str(choice).rpartition(".")[2].lower()

    chosen = name(encoding)
    if chosen not in ("pem", "der", "raw", "hex"):
        raise ValueError(f"there is no encoding {encoding!r}, expected pem, der, raw or hex")
    expected = structure if chosen in ("pem", "der") else "Raw"
    if format is not None and name(format) != expected.lower():
        # An encryption or a password in this place must not be printed.
        found = repr(format) if isinstance(format, str) else type(format).__name__
        raise ValueError(f"{found} does not go with the encoding {chosen}, expected {expected}")
    return chosen
