"""The BIKE post-quantum KEM (Round 4, specification v5.1), and a lab for its decoders.

BIKE is not a NIST standard. Version 5.1 claims IND-CPA security, with each key used once, and
Velo has not been audited.

>>> import velo
>>> key = velo.EphemeralKey.generate("bike-l1")
>>> secret, ciphertext = key.public_key().encapsulate()
>>> key.decapsulate(ciphertext) == secret
True

The lab is `velo.dfr`.
"""

from velo import _native, dfr
from velo._keys import (
    AlreadyUsedError,
    DecodingError,
    EphemeralKey,
    PublicKey,
    SecretKey,
    backend,
)
from velo._loading import (
    load_der_private_key,
    load_der_public_key,
    load_pem_private_key,
    load_pem_public_key,
    load_private_key,
    load_public_key,
)
from velo._schemes import Scheme, scheme, schemes
from velo._serialization import BestAvailableEncryption, MissingPasswordError, NoEncryption
from velo.dfr import vet

__version__: str = _native.VERSION

__all__ = [
    "AlreadyUsedError",
    "BestAvailableEncryption",
    "DecodingError",
    "EphemeralKey",
    "MissingPasswordError",
    "NoEncryption",
    "PublicKey",
    "Scheme",
    "SecretKey",
    "__version__",
    "backend",
    "dfr",
    "load_der_private_key",
    "load_der_public_key",
    "load_pem_private_key",
    "load_pem_public_key",
    "load_private_key",
    "load_public_key",
    "scheme",
    "schemes",
    "vet",
]
