"""What hashlib leaves to OpenSSL, which the guest lacks."""

import hashlib
import hmac

from .host import provide


@provide(hashlib)
def pbkdf2_hmac(hash_name, password, salt, iterations, dklen=None):
    keyed = hmac.new(password, digestmod=hash_name)
    length = keyed.digest_size if dklen is None else dklen
    if iterations < 1 or length < 1:
        raise ValueError("iteration value and key length must be greater than 0.")
    key = b""
    while len(key) < length:
        digest, block = bytes(salt) + (len(key) // keyed.digest_size + 1).to_bytes(4), 0
        for _ in range(iterations):
            step = keyed.copy()
            step.update(digest)
            digest = step.digest()
            block ^= int.from_bytes(digest)
        key += block.to_bytes(keyed.digest_size)
    return key[:length]
