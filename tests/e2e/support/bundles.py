"""Makes and reads bundles with stock zstd and ssh-keygen, sharing no code with the product.

Every figure here is invented."""
import base64
import hashlib
import json
import random
import struct
import subprocess
import textwrap

RESULT = "anefleet-result-v1"
WITHDRAWAL = "anefleet-withdrawal-v1"
MODELS = {"M1": "MacBookPro17,1", "M1 Max": "MacBookPro18,2", "M3": "Mac15,13",
          "M3 Ultra": "Mac15,14", "M4 Pro": "Mac16,11", "M5": "Mac17,2", "M5 Max": "Mac17,6"}

_random = random.Random(1)


def _pipe(command, data):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def pack(data, *flags):
    return _pipe(["zstd", "-c", *flags], data)


def unpack(bundle):
    """The document inside a bundle's bytes."""
    return json.loads(_pipe(["zstd", "-dc"], bundle))


def bundle_id(bundle):
    return hashlib.sha256(bundle[512:]).hexdigest()


def armor(bundle):
    lines = textwrap.wrap(base64.b64encode(bundle).decode(), 64)
    return "\n".join(["-----BEGIN ANEFLEET BUNDLE-----", *lines, "-----END ANEFLEET BUNDLE-----\n"])


class Key:
    def __init__(self, folder):
        self.path = folder / f"key-{_random.getrandbits(64):x}"
        _pipe(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", self.path], b"")
        self.text = self.path.with_suffix(".pub").read_text().strip()

    def sign(self, frame, namespace=RESULT):
        armour = _pipe(["ssh-keygen", "-Y", "sign", "-f", self.path, "-n", namespace], frame)
        return struct.pack("<II", 0x184D2A5A, 504) + armour.ljust(504, b"\n") + frame

    def seal(self, document, namespace=RESULT):
        return self.sign(pack(json.dumps({**document, "key": self.text}).encode()), namespace)

    def withdraw(self, *run_ids):
        return self.seal({"schema": "anefleet.withdrawal/1", "run_ids": run_ids}, WITHDRAWAL)


def arm(role, cout, cin, us, rounds=12, noise=0.002, **more):
    ns = [[round(us * 1000 * (1 + _random.uniform(-noise, noise))) for _ in range(12)]
          for _ in range(rounds)]
    return {"role": role, "cout": cout, "cin": cin, "check": "passed", "ns": ns, **more}


def scan(off_us=200, on_us=640, cout=4096, cins=(2016, 2048), arms=(), rounds=12, **more):
    pair = [arm("control", cout, cins[0], off_us, rounds),
            arm("probe", cout, cins[1], on_us, rounds)]
    return {"name": f"{cout}x{cins[1]}", "status": "ok", "route": "client",
            "arms": pair + list(arms), **more}


def floor(us=90):
    return {"name": "floor", "status": "ok", "route": "client",
            "arms": [arm("floor", 256, 256, us)]}


def result(*scans, chip="M4 Pro", os="27.2.1/26B131", host=None, method=None, **more):
    """A result document, for Key.seal. With no scans it has one stock pair with the notch."""
    version, build = os.split("/")
    return {"schema": "anefleet.result/1", "run_id": f"{_random.getrandbits(128):032x}",
            "started": "2026-12-25T10:00:00Z", "simulated": False, "agent": {"version": "0.1.0"},
            "host": {"brand": f"Apple {chip}", "hw_model": MODELS.get(chip),
                     "ane_cores": 32 if "Ultra" in chip else 16, "os_version": version,
                     "os_build": build, **(host or {})},
            "method": {"protocol": 1, "preset": "stock", **(method or {})},
            "scans": list(scans) or [scan()], **more}


class Pile:
    """A folder that collects bundles."""

    def __init__(self, folder):
        self.keys = folder / "keys"
        self.path = folder / "pile"
        self.keys.mkdir(parents=True)
        self.path.mkdir()

    def key(self):
        return Key(self.keys)

    def put(self, bundle):
        (self.path / f"{bundle_id(bundle)}.anefleet.zst").write_bytes(bundle)
        return bundle_id(bundle)

    def add(self, document, key=None):
        """Seals the document, under a new key unless one is given, and returns the bundle's id."""
        return self.put((key or self.key()).seal(document))
