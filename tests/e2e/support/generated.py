"""Runs drawn at random from all that an untidy fleet sends. Every figure here is invented."""
from support.bundles import arm, floor, result, scan

DUAL = [(4096, 2016, 2048), (8192, 2016, 2048), (4096, 4032, 4096), (4096, 8128, 8192),
        (8192, 4032, 4096)]
RATIOS = [0.95, 1.01, 1.29, 1.31, 1.8, 1.99, 2.01, 3.2]
ERROR = {"step": "compile", "domain": "com.example", "code": 1, "text": "It was refused."}
HOSTS = [{"hw_model": "Mac15,12"}, {"hw_model": "VirtualMac2,1"},
         {"brand": "Intel(R) Core(TM) i7", "hw_model": None}, {"brand": None, "hw_model": None}]


def _fixes(rng, cout, cin, probe_us):
    forms = [{"kind": "conv_fp16_split_cout", "parts": 2}, {"cout": cout + 64},
             {"kind": "conv_fp16_split_cout", "parts": 3}, {"cin": cin + 64},
             {"kind": "conv_fp16_split_cin", "parts": 3}]
    return [{**arm("fix", cout, cin, probe_us / rng.choice(RATIOS), 6), **form}
            for form in rng.sample(forms, rng.choice([0, 0, 2, 3]))]


def _scan(rng, cout, cin_off, cin_on, ratio, trouble):
    off_us = cout * cin_on / 20000
    fault = rng.choice(["failed", "slept", "wrong", "noisy", "slow", "fast", "low", "alone", "wide",
                        "narrow", "cout", "refused"]) if rng.random() < trouble else None
    if fault == "failed":
        return {"name": f"{cout}x{cin_on}", "status": "failed", "error": ERROR}
    off_us *= {"slow": 100, "fast": 0.001}.get(fault, 1)
    on_us = off_us * (0.5 if fault == "low" else ratio)
    timed = scan(off_us, on_us, cout, (cin_off, cin_on), rounds=6)
    control, probe = timed["arms"]
    timed["arms"] += _fixes(rng, cout, cin_on, on_us)
    if fault == "slept":
        timed["conditions"] = {"slept": True}
    elif fault == "wrong":
        rng.choice([control, probe])["check"] = "failed"
    elif fault == "noisy":
        probe["ns"] = [[round(ns * factor / ratio) for ns in calls]
                       for factor, calls in zip([0.8, 2.6] * 3, probe["ns"])]
    elif fault == "alone":
        timed["arms"] = [probe]
    elif fault == "cout":
        control.update(cout=cout - 64, cin=cin_on)
    elif fault == "refused":
        timed["refused"] = [{"role": "fix", "cout": cout, "cin": cin_on, "kind": "conv_int8"}]
    for each in timed["arms"] if fault in ("wide", "narrow") else ():
        each["width"] = 1024 if fault == "wide" else 64
    return timed


def run(rng, chip, os, trouble=0.4):
    """A result document. `trouble` is about the share of its scans that are not plain."""
    shapes = [DUAL[0]] * rng.choice([1, 1, 1, 2, 3])
    if "Ultra" in chip:
        shapes = rng.sample(DUAL, rng.choice([1, 3, 5, 5]))
    ratios = rng.choice([RATIOS, RATIOS[:3]])
    scans = [_scan(rng, *shape, rng.choice(ratios), trouble / len(shapes)) for shape in shapes]
    document = result(*scans, floor(), chip=chip, os=os)
    fault = rng.randrange(len(HOSTS) + 3) if rng.random() < trouble / 2 else None
    if fault in range(len(HOSTS)):
        document["host"].update(HOSTS[fault])
    elif fault == len(HOSTS):
        document["host"].update(os_version="26.0", os_build="25A354")
        document["started"] = "2024-01-01T00:00:00Z"
    elif fault:
        document["scans"] = []
        document.update({"error": ERROR} if fault % 2 else {})
    return document
