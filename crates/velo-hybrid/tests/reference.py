"""The hybrids of docs/hybrid.md, step by step. It prints data/vectors.tsv.

It shares no code with Velo, and needs `pip install kyber-py cryptography`. It is slow and not
constant-time, so it is only for checking.
"""

from hashlib import sha3_256, sha3_384, shake_256

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from kyber_py.ml_kem import ML_KEM_768

BASE_POINT = (9).to_bytes(32, "little")
LEVELS = {1: (12323, 71, 134), 3: (24659, 103, 199)}


def x25519(scalar, point):
    key = X25519PrivateKey.from_private_bytes(scalar)
    return key.exchange(X25519PublicKey.from_public_bytes(point))


class Bike:
    """BIKE v5.1 without its decoder. A polynomial is an integer, with x^i as bit i."""

    def __init__(self, level):
        self.r, self.d, self.t = LEVELS[level]

    def encode(self, polynomial):
        return polynomial.to_bytes((self.r + 7) // 8, "little")

    def multiply(self, sparse, dense):
        product = 0
        for i in range(sparse.bit_length()):
            product ^= dense << i if sparse >> i & 1 else 0
        return product % 2**self.r ^ product >> self.r

    def invert(self, polynomial):
        """Euclid's algorithm, in which a = u polynomial and b = v polynomial."""
        a, u, b, v = polynomial, 1, 2**self.r + 1, 0
        while a != 1:
            if a < b:
                a, u, b, v = b, v, a, u
            shift = a.bit_length() - b.bit_length()
            a, u = a ^ b << shift, u ^ v << shift
        return u

    @staticmethod
    def sample(stream, weight, bits):
        ones = 0
        for n, i in enumerate(reversed(range(weight))):
            place = i + (int.from_bytes(stream[4 * n : 4 * n + 4], "little") * (bits - i) >> 32)
            ones |= 1 << (i if ones >> place & 1 else place)
        return ones

    def public_key(self, seed):
        stream = shake_256(seed[:32]).digest(8 * self.d)
        h0, h1 = (self.sample(stream[start:], self.d, self.r) for start in (0, 4 * self.d))
        return self.encode(self.multiply(h1, self.invert(h0)))

    def encapsulate(self, public_key, m):
        e1, e0 = divmod(self.sample(shake_256(m).digest(4 * self.t), self.t, 2 * self.r), 2**self.r)
        c0 = e0 ^ self.multiply(e1, int.from_bytes(public_key, "little"))
        mask = sha3_384(self.encode(e0) + self.encode(e1)).digest()[:32]
        ciphertext = self.encode(c0) + bytes(a ^ b for a, b in zip(m, mask, strict=True))
        return self.secret(m, ciphertext), ciphertext

    @staticmethod
    def secret(m_or_sigma, ciphertext):
        return sha3_384(m_or_sigma + ciphertext).digest()[:32]


def flip(data):
    return bytes([data[0] ^ 1]) + data[1:]


def vector(level, key_seed, seed):
    label, bike = f"mlkem768-x25519-bike-l{level}".encode(), Bike(level)

    k = shake_256(key_seed + label).digest(160)
    pk_m, sk_m = ML_KEM_768.key_derive(k[:64])
    pk_x, pk_b = x25519(k[64:96], BASE_POINT), bike.public_key(k[96:])
    pk = pk_m + pk_x + pk_b

    e = shake_256(seed + label).digest(96)
    ss_m, ct_m = ML_KEM_768._encaps_internal(pk_m, e[:32])
    ss_x, ct_x = x25519(e[32:64], pk_x), x25519(e[32:64], BASE_POINT)
    ss_b, ct_b = bike.encapsulate(pk_b, e[64:])
    ct = ct_m + ct_x + ct_b
    ss = sha3_256(ss_m + ss_x + ss_b + ct + pk + label).digest()

    # The receiver's secret if the first bit of each part is flipped. BIKE then rejects with sigma.
    ct_m, ct_x, ct_b = flip(ct_m), flip(ct_x), flip(ct_b)
    ss_m, ss_x = ML_KEM_768.decaps(sk_m, ct_m), x25519(k[64:96], ct_x)
    ss_b = bike.secret(k[128:], ct_b)
    altered = sha3_256(ss_m + ss_x + ss_b + ct_m + ct_x + ct_b + pk + label).digest()

    fields = key_seed, seed, sha3_256(pk).digest(), sha3_256(ct).digest(), ss, altered
    return [label.decode(), *(field.hex() for field in fields)]


print("scheme\tsk\tseed\tsha3_256_pk\tsha3_256_ct\tss\tss_altered")
for level in LEVELS:
    for seeds in [bytes(range(96)), bytes(96), *(shake_256(bytes([n])).digest(96) for n in (1, 2))]:
        print(*vector(level, seeds[:64], seeds[64:]), sep="\t")
