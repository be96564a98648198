"""Writes files of the same form as those of Anemll's profiler. Every figure here is invented."""
import json
import random
import statistics
from dataclasses import dataclass, field

from .bundles import MODELS

LATTICES = {"16c_stock_1mib": (4096, (2016, 2048)), "32c_1mib_cin2048": (8192, (2016, 2048)),
            "32c_1mib_cin4096": (4096, (4032, 4096)), "32c_2mib_cin8192": (4096, (8128, 8192)),
            "32c_2mib_cin4096": (8192, (4032, 4096))}
PASSED = "passed_kernel_dma_profile"
FLAGS = "--split-kernel-section=false --fkernel-rewind=enabled"
EVALUATE_FAILED = ("RuntimeError: 2026-01-02 03:04:05.678 kernel_dma_mib_host[7311:55120] evaluate "
                   'failed Error Domain=org.example.engine Code=-7 "It went wrong"\n')
PROGRESS = "\rConverting:   0%|    | 0/9 [00:00<?]\rConverting: 100%|████| 9/9 [00:01<00:00]\n"


def dump(document):
    return json.dumps(document, indent=2) + "\n"


@dataclass
class Scan:
    """`us` has a time for each Cin, or a list of samples. With fewer times the scan failed."""
    us: tuple = (300, 900)
    cout: int = 4096
    cins: tuple = (2016, 2048)
    error: str = None
    stored_class: str = "no_notch"  # wrong more often than not, since nothing may rest on it
    samples: list = field(init=False)

    def __post_init__(self):
        rng = random.Random(repr((self.us, self.cout, self.cins)))
        self.samples = [us if isinstance(us, list) else
                        [round(us * rng.uniform(0.998, 1.002), 3) for _ in range(12)]
                        for us in self.us]

    @property
    def passed(self):
        return len(self.us) == len(self.cins)

    def timed(self):
        for cin, samples in zip(self.cins, self.samples):
            median = statistics.median(samples)
            yield {"cin": cin, "median_eval_us": median,
                   "gbps_weight_payload": 2 * cin * self.cout / median / 1000}

    def lines(self, progress=""):
        text, timed = "", list(self.timed())
        for i, cin in enumerate(self.cins[:len(timed) + 1]):
            text += f"DMA_NOTCH_COMPILE {cin} cout {self.cout} cores 16\n{progress}"
            if i < len(timed):
                text += "DMA_NOTCH_TIME {} {} {}\n".format(*timed[i].values())
        return text + f"DMA_NOTCH_RESULT {PASSED} 1.0 {self.stored_class}\n" * self.passed

    def members(self):
        points = [{"cin": cin, "cout": self.cout, "cores": 16} for cin in self.cins]
        if not self.passed:
            status = "stopped_no_retry" if self.error else "preparing"
            return {"cout": self.cout, "points": points, "status": status, "passed": False,
                    **({"error": self.error} if self.error else {})}
        points = [{**point, "eval_us_samples": samples, **timed}
                  for point, samples, timed in zip(points, self.samples, self.timed())]
        return {"cout": self.cout, "points": points, "status": PASSED, "passed": True,
                "ratio_on_over_off": 1.0, "class_name": self.stored_class}

    def summary(self, name):
        if not self.passed:
            return {"name": name, "error": self.error}
        return {"name": name, "cores": 32, "cout": self.cout, "cins": self.cins,
                "class_name": self.stored_class, "points": list(self.timed())}


def dual(*times):
    """The five lattices, each with two times, or with None if it failed."""
    return [Scan(us or (), cout, cins, None if us else EVALUATE_FAILED)
            for us, (cout, cins) in zip(times, LATTICES.values())]


class Run:
    """One run of the profiler: of one scan, or of the five of `dual`."""

    def __init__(self, *scans, chip="M4 Pro", os="15.5", machine="arm64-arm", **readings):
        self.scans = scans or (Scan(),)
        self.chip = {"hw_model": MODELS.get(chip), "brand": f"Apple {chip}",
                     "platform": f"macOS-{os}-{machine}-64bit", "guessed_chip": "Apple M9 Ultra",
                     "guessed_ane_cores": 32, "label": "kitchen-table", **readings}

    def head(self):
        return {"article": "https://example.org/notch", "chip": self.chip, "cores": 32,
                "reference_m5_evalus": {"d2016_us": 111.0, "d2048_us": 999.0, "ratio": 9.0,
                                        "note": "A remark that is long enough for mail to wrap it, "
                                                "with {braces} and a \"quotation\" in it."}}

    def report(self, index=0):
        return dump({**self.head(), **self.scans[index].members()})

    def summaries(self):
        return [scan.summary(name) for name, scan in zip(LATTICES, self.scans)]

    def summary(self):
        return dump({"preset": "dual", "chip": self.chip, "scans": self.summaries()})

    def log(self, progress=""):
        text = "".join(scan.lines(progress) for scan in self.scans)
        return text + f"DMA_NOTCH_SUMMARY {dump(self.summaries())}" * (len(self.scans) > 1)

    def host_only(self):
        points = [{"cin": cin, "cout": 4096} for cin in (2016, 2048)]
        return dump({**self.head(), "points": points, "preset": "stock"})

    def save(self, folder):
        """Everything that the run leaves behind."""
        files = {"stdout.log": self.log(), "run.log": self.log(PROGRESS),
                 "results/d2016/model.mlmodelc/metadata.json": "[{}]"}
        if len(self.scans) == 1:
            files["results/report.json"] = self.report()
        else:
            files["results/summary.json"] = self.summary()
            files.update({f"results/{name}/report.json": self.report(i)
                          for i, name in enumerate(LATTICES)})
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        return folder


def probe(flags=FLAGS, status="probed"):
    logged = f"2026-01-02 03:04:05.678 anec_options_probe[12:34] {flags}"
    output = f"symbol=ok serialized={flags}\n{logged}"
    return dump({"status": status, "returncode": 0, "serialized": output[-2000:],
                 "has_1mib_kernel_dma_split_flag": False})
