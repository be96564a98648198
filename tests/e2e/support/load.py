"""Many distinct bundles, quickly, and a crowd that uploads them. Every figure is invented."""
import base64
import ctypes
import ctypes.util
import hashlib
import http.client
import json
import os
import struct
import threading

from support import bundles

_sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
_zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
_zstd.ZSTD_compress.restype = ctypes.c_size_t


def _strings(*parts):
    return b"".join(struct.pack(">I", len(part)) + part for part in parts)


def pack(data):
    frame = ctypes.create_string_buffer(len(data) + len(data) // 100 + 1024)
    size = _zstd.ZSTD_compress(
        frame, ctypes.c_size_t(len(frame)), data, ctypes.c_size_t(len(data)), 1)
    return frame.raw[:size]


class QuickKey(bundles.Key):
    """A Key that calls libsodium and libzstd, where that one starts two programs."""

    def __init__(self):
        public, self.secret = ctypes.create_string_buffer(32), ctypes.create_string_buffer(64)
        _sodium.crypto_sign_seed_keypair(public, self.secret, os.urandom(32))
        self.blob = _strings(b"ssh-ed25519", public.raw)
        self.text = "ssh-ed25519 " + base64.b64encode(self.blob).decode()

    def sign(self, frame, namespace=bundles.RESULT):
        scheme = _strings(namespace.encode(), b"", b"sha512")
        message = b"SSHSIG" + scheme + _strings(hashlib.sha512(frame).digest())
        signature = ctypes.create_string_buffer(64)
        _sodium.crypto_sign_detached(
            signature, None, message, ctypes.c_ulonglong(len(message)), self.secret)
        text = base64.b64encode(b"SSHSIG" + struct.pack(">I", 1) + _strings(self.blob) + scheme
                                + _strings(_strings(b"ssh-ed25519", signature.raw)))
        lines = [text[start:start + 70] for start in range(0, len(text), 70)]
        armour = b"\n".join(
            [b"-----BEGIN SSH SIGNATURE-----", *lines, b"-----END SSH SIGNATURE-----"])
        return struct.pack("<II", 0x184D2A5A, 504) + armour.ljust(504, b"\n") + frame

    def seal(self, document, namespace=bundles.RESULT):
        return self.sign(pack(json.dumps({**document, "key": self.text}).encode()), namespace)


def fresh(key=None, **more):
    """A bundle that no other is like, from a new machine unless a key is given."""
    return (key or QuickKey()).seal(bundles.result(**more))


class Crowd:
    """Uploads from a list, on several connections, until that is empty or the server is gone.

    `receipts` then holds the bundles that were acknowledged, and `refusals` the other statuses."""

    def __init__(self, server, supply, connections=8):
        self.supply, self.receipts, self.refusals = supply, [], []
        self.threads = [threading.Thread(target=self._upload, args=(server.connect(),))
                        for _ in range(connections)]
        for thread in self.threads:
            thread.start()

    def _upload(self, connection):
        try:
            while True:
                bundle = self.supply.pop()
                connection.request("POST", "/v1/bundles", bundle)
                response = connection.getresponse()
                if json.loads(response.read()).get("id") == bundles.bundle_id(bundle):
                    self.receipts.append(bundle)
                else:
                    self.refusals.append(response.status)
        except (IndexError, OSError, http.client.HTTPException):
            connection.close()

    def join(self):
        for thread in self.threads:
            thread.join()
        return self


def assert_held(server, acknowledged):
    """Each is served, byte for byte."""
    connection = server.connect()
    for bundle in acknowledged:
        connection.request("GET", f"/v1/bundles/{bundles.bundle_id(bundle)}")
        assert connection.getresponse().read() == bundle
    connection.close()
