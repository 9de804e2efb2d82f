"""Keys, with the method names of pyca/cryptography."""

from __future__ import annotations

import functools
import threading
import warnings
from typing import NoReturn, TypeVar, final

from velo import _native
from velo._schemes import positive
from velo._serialization import (
    Buffer,
    Encoding,
    FileLayout,
    Layout,
    PrivateFormat,
    PublicFormat,
    encoding_name,
    password_of,
)

Key = TypeVar("Key")


class AlreadyUsedError(RuntimeError):
    """An `EphemeralKey` was asked to decapsulate a second time."""


class DecodingError(ValueError):
    """A scheme without implicit rejection (QcBits, or Round-2 CPA) could not decode."""


def backend() -> str:
    """The name of the code that runs on this CPU, such as "avx2" or "portable"."""
    return _native.backend()


@final
class PublicKey:
    """A checked public key. It can be compared, hashed and pickled."""

    __slots__ = ("_key",)
    _key: _native.PublicKey

    def __init__(self) -> None:
        raise TypeError("use PublicKey.from_public_bytes() or velo.load_pem_public_key()")

    @classmethod
    def from_public_bytes(
        cls, data: Buffer, scheme: str | None = None, *, r: int | None = None
    ) -> PublicKey:
        """Reads a raw key. Without `scheme`, its length tells the scheme, and v5.1 comes first.

        Nothing in a public key tells BIKE v5.2 from v5.1. For a key of v5.2, name the scheme, or
        the two sides get different secrets with no error.

        Raises ValueError if the length is wrong, or if encapsulating to the key would be unsafe.
        """
        return wrap(cls, _native.PublicKey.read(data, "raw", scheme, positive("r", r)))

    @property
    def scheme(self) -> str:
        """The scheme's name, such as "bike-l1"."""
        return self._key.scheme

    @property
    def r(self) -> int:
        """The block size."""
        return self._key.r

    def encapsulate(self) -> tuple[bytes, bytes]:
        """Returns a fresh 32-byte secret, and the ciphertext that carries it to the key's owner."""
        return self._key.encapsulate()

    def public_bytes(
        self, encoding: Encoding, format: PublicFormat | None = None, *, oid: str | None = None
    ) -> bytes:
        """The key as "pem" or "der" (both SubjectPublicKeyInfo), "raw" or "hex".

        The `Encoding` and `PublicFormat` members of pyca/cryptography are understood too. `oid` is
        an object identifier to write instead of the scheme's own.
        """
        return self._key.write(encoding_name(encoding, format, "SubjectPublicKeyInfo"), oid)

    def public_bytes_raw(self) -> bytes:
        """The raw key, as liboqs and Bouncy Castle read it."""
        return self._key.write("raw", None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PublicKey):
            return NotImplemented
        same_scheme = (self.scheme, self.r) == (other.scheme, other.r)
        return same_scheme and self.public_bytes_raw() == other.public_bytes_raw()

    def __hash__(self) -> int:
        return hash(self.public_bytes_raw())

    def __reduce__(self) -> tuple[object, ...]:
        read = functools.partial(PublicKey.from_public_bytes, r=self.r)
        return read, (self.public_bytes_raw(), self.scheme)

    def __repr__(self) -> str:
        return f"<velo.PublicKey {self.scheme} {self.public_bytes_raw()[:8].hex()}...>"


@final
class SecretKey:
    """A secret key that can be stored, and used more than once.

    BIKE v5.1 claims security only for keys that are used once: prefer `EphemeralKey`. The key is
    wiped when the object is freed, but Python cannot wipe the bytes that its methods return.
    """

    __slots__ = ("_key",)
    _key: _native.SecretKey

    def __init__(self) -> None:
        raise TypeError("use SecretKey.generate() or velo.load_pem_private_key()")

    @classmethod
    def generate(
        cls,
        scheme: str = "bike-l1",
        *,
        r: int | None = None,
        decoder: str | None = None,
        iterations: int | None = None,
    ) -> SecretKey:
        """Makes a key of any of `velo.schemes()`, with randomness from the system.

        `r` is another block size, which both sides must use. `decoder` and `iterations` matter
        only to this side, and are not stored with the key. `velo.scheme(name).decoder` is the
        default, but another `r` or `iterations` alone brings in the specification's decoder.
        """
        key = _native.SecretKey.generate(scheme, positive("r", r), None)
        return wrap(cls, _tuned(key, decoder, iterations))

    @classmethod
    def from_seed_bytes(
        cls,
        data: Buffer,
        scheme: str | None = None,
        *,
        r: int | None = None,
        decoder: str | None = None,
        iterations: int | None = None,
    ) -> SecretKey:
        """The key that 64 uniformly random bytes stand for. They are as secret as the key.

        A seed does not tell its scheme. Without `scheme` this warns, and makes a bike-l1 key.
        """
        seed = memoryview(data)  # The extension would take None for a wish for a fresh key.
        if scheme is None:
            message = "a seed does not tell its scheme, so bike-l1 is assumed: pass scheme="
            warnings.warn(message, stacklevel=2)
            scheme = "bike-l1"
        key = _native.SecretKey.generate(scheme, positive("r", r), seed)
        return wrap(cls, _tuned(key, decoder, iterations))

    @classmethod
    def from_private_bytes(
        cls,
        data: Buffer,
        scheme: str | None = None,
        *,
        r: int | None = None,
        decoder: str | None = None,
        iterations: int | None = None,
    ) -> SecretKey:
        """Reads a raw key in any layout. Its length tells the scheme, except that of a seed.

        Raises ValueError if the length is wrong, or the key's parts are malformed or disagree.
        """
        key = _native.SecretKey.read(data, "raw", scheme, positive("r", r), None)
        return wrap(cls, _tuned(key, decoder, iterations))

    @property
    def scheme(self) -> str:
        """The scheme's name, such as "bike-l1"."""
        return self._key.scheme

    @property
    def r(self) -> int:
        """The block size."""
        return self._key.r

    def public_key(self) -> PublicKey:
        """The public half. Raises ValueError for a stored Round-2 key that does not hold it."""
        return wrap(PublicKey, self._key.public_key())

    def decapsulate(
        self, ciphertext: Buffer, *, decoder: str | None = None, iterations: int | None = None
    ) -> bytes:
        """Returns the sender's 32-byte secret, by the key's own decoder unless one is given.

        Raises ValueError if the length is wrong. Any other bad ciphertext gives an unrelated
        secret in the same time or, in a scheme without implicit rejection, a DecodingError.
        """
        return _tuned(self._key, decoder, iterations).decapsulate(ciphertext)

    def private_bytes(
        self,
        encoding: Encoding,
        format: PrivateFormat | None = None,
        encryption_algorithm: object = None,
        *,
        layout: FileLayout | None = None,
        oid: str | None = None,
    ) -> bytes:
        """The key as "pem" or "der" (both PKCS#8), "raw" or "hex".

        PKCS#8 is encrypted if `encryption_algorithm` is `BestAvailableEncryption(password)`. The
        classes and constants of pyca/cryptography are understood too. The layouts are those of
        `private_bytes_raw`, and "oqs-provider". `oid` replaces the scheme's object identifier.
        """
        chosen = encoding_name(encoding, format, "PKCS8")
        return self._key.write(chosen, layout, oid, password_of(encryption_algorithm))

    def private_bytes_raw(self, *, layout: Layout | None = None) -> bytes:
        """The raw key, as Bouncy Castle ("compact") or liboqs ("long") lays it out, or its "seed".

        The default is "compact", if the scheme has that layout.
        Raises ValueError for the seed of a key that was read from another layout.
        """
        return self._key.write("raw", layout, None, None)

    def __copy__(self) -> SecretKey:
        return self

    def __deepcopy__(self, memo: object) -> SecretKey:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a SecretKey is not pickled, lest it leak; use private_bytes()")

    def __repr__(self) -> str:
        return f"<velo.SecretKey {self.scheme}>"


@final
class EphemeralKey:
    """A secret key for one exchange, which is the use that BIKE v5.1 claims security for.

    It cannot be copied or stored, and decapsulation wipes it.
    """

    __slots__ = ("_key", "_lock", "_public")
    _key: _native.SecretKey | None
    _lock: threading.Lock
    _public: PublicKey

    def __init__(self) -> None:
        raise TypeError("use EphemeralKey.generate()")

    @classmethod
    def generate(
        cls,
        scheme: str = "bike-l1",
        *,
        r: int | None = None,
        decoder: str | None = None,
        iterations: int | None = None,
    ) -> EphemeralKey:
        """Makes a key as `SecretKey.generate` does."""
        secret = _native.SecretKey.generate(scheme, positive("r", r), None)
        key = wrap(cls, _tuned(secret, decoder, iterations))
        key._lock, key._public = threading.Lock(), wrap(PublicKey, secret.public_key())
        return key

    @property
    def scheme(self) -> str:
        """The scheme's name, such as "bike-l1"."""
        return self._public.scheme

    @property
    def r(self) -> int:
        """The block size."""
        return self._public.r

    def public_key(self) -> PublicKey:
        """The public half, which outlasts decapsulation."""
        return self._public

    def decapsulate(
        self, ciphertext: Buffer, *, decoder: str | None = None, iterations: int | None = None
    ) -> bytes:
        """Returns the sender's 32-byte secret, and wipes the key.

        Raises AlreadyUsedError the second time. A wrong length raises ValueError and leaves the
        key unused. Any other bad ciphertext uses it up, and is treated as by `SecretKey`.
        """
        with self._lock:
            if self._key is None:
                raise AlreadyUsedError("this key has been used; generate one for each exchange")
            try:
                secret = _tuned(self._key, decoder, iterations).decapsulate(ciphertext)
            except DecodingError:
                # Failures reveal the key, so there is no second try.
                self._key = None
                raise
            self._key = None
        return secret

    def __reduce__(self) -> NoReturn:
        raise TypeError("an EphemeralKey cannot be copied or stored; a SecretKey can")

    def __repr__(self) -> str:
        return f"<velo.EphemeralKey {self.scheme}{', used' if self._key is None else ''}>"


def wrap(kind: type[Key], native: object) -> Key:
    key = object.__new__(kind)
    object.__setattr__(key, "_key", native)
    return key


def _tuned(
    key: _native.SecretKey, decoder: str | None, iterations: int | None
) -> _native.SecretKey:
    if decoder is None and iterations is None:
        return key
    return key.tuned(decoder, positive("iterations", iterations))
