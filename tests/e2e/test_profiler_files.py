"""Each kind of file that the profiler leaves, and each way in which people send one."""
import json
import re
import sqlite3
import textwrap
from contextlib import closing

import pytest

from support.profiler_files import EVALUATE_FAILED, FLAGS, PROGRESS, Run, Scan, dual, probe
from support.programs import FIXTURES, aggregator, needs_linux, on_virtual_mac, report, validate

ULTRA = ((510, 520), (500, 800), (500, 525), (750, 1350), (740, 760))


def ultra(*times):
    return Run(*dual(*(times or ULTRA)), chip="M3 Ultra")


def verdicts(table):
    return {chip["chip"]: (chip["class"], chip["machines"]) for chip in table["chips"]}


def reasons(table):
    return sorted(aside["reason"] for aside in table["set_aside"])


def ratios(table):
    return {(row["cout"], row["cin_on"]): pytest.approx(row["ratio"], abs=0.02)
            for row in table["rows"]}


def records(folder, *files):
    """What `ingest` keeps of files with those contents."""
    (folder / "in").mkdir(parents=True)
    for number, content in enumerate(files):
        (folder / "in" / f"{number}.txt").write_bytes(
            content.encode() if isinstance(content, str) else content)
    aggregator("ingest", "--db", folder / "db", folder / "in")
    with closing(sqlite3.connect(folder / "db")) as store:
        return sorted(bytes(record) for record, in store.execute("SELECT bytes FROM inputs"))


# Ways of saving

def each_line(prefix):
    return lambda text: "".join(f"{prefix.format(n=n, s=n % 60)}{line}\n"
                                for n, line in enumerate(text.split("\n"), 1))


def curl_quotes(text):
    return re.sub(r'(?<![^\s\[{])"', "“", text).replace('"', "”")


def wrap(text):
    return "\n".join("\n".join(textwrap.wrap(line, 72, break_on_hyphens=False))
                     if '"' in line else line for line in text.split("\n"))


WAYS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "cr-crlf": lambda text: text.replace("\n", "\r\r\n"),
    "no-last-newline": str.rstrip,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-big-endian-no-bom": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: curl_quotes(text).encode("cp1252"),
    "progress-bars": lambda text: PROGRESS + text.replace("DMA_", PROGRESS.rstrip() + "DMA_"),
    "colours": lambda text: "\x1b]0;sh\a" + re.sub(r"[\d.]+", "\x1b[1;32m\\g<0>\x1b(B\x1b[m", text),
    "fence": lambda text: f"```json\n{text}```\n",
    "quoted": each_line("> "),
    "quoted-twice": each_line(">>"),
    "indented-with-tabs": each_line("\t"),
    "commented": each_line("# "),
    "line-numbers": each_line("{n:6}\t"),
    "numbered-list": each_line("{n}. "),
    "time-stamps": each_line("[2026-01-02 03:04:{s:02}] ann: "),
    "smart-quotes": curl_quotes,
    "non-breaking-spaces": lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
    "markdown-escapes": lambda text: text.replace("_", "\\_"),
    "last-member-deleted": lambda text: re.sub(r' *"label": .*\n', "", text),
    "not-a-number": lambda text: text.replace('"cores": 32', '"cores": NaN'),
    "one-line": lambda text: text.replace("\n", " "),
    "wrapped-by-mail": lambda text: each_line("> ")(wrap(text)),
    "chat": lambda text: f'Hi :-{{ it says "slow, see {{"a": oops}}\n1. {text}Cheers }} 2.5x, Ann',
    "everything": lambda text: each_line("> ")(f"Mine:\n```\n{curl_quotes(text)}```").replace(
        "\n", "\r\n").encode("utf-16"),
}

KINDS = {
    "report": Run().report(),
    "failed-report": Run(Scan((), error=EVALUATE_FAILED)).report(),
    "summary": ultra(*ULTRA[:4], None).summary(),
    "log": Run().log(),
    "dual-log": ultra(*ULTRA[:4], None).log(),
    "host-only": Run().host_only(),
    "probe": Run().host_only() + probe(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_of_saving_gives_the_same_record(tmp_path, kind):
    clean = records(tmp_path / "clean", KINDS[kind])
    assert len(clean) == 1
    validate(json.loads(clean[0]), "profiler-record")
    for name, way in WAYS.items():
        assert records(tmp_path / name, way(KINDS[kind])) == clean, name


def test_quote_marks_around_each_line_of_a_log(tmp_path):
    quoted = "".join(f'"{line}"\n' for line in Run().log().splitlines())
    assert records(tmp_path / "a", quoted) == records(tmp_path / "b", Run().log())


def test_one_file_may_hold_many_runs(tmp_path):
    files = [*KINDS.values(), Run(Scan((410, 420))).log(), Run(Scan((410, 420))).report()]
    apart = records(tmp_path / "apart", *files)
    assert len(apart) == len(files)
    assert records(tmp_path / "together", "".join(files)) == apart
    assert records(tmp_path / "chat", "And this one:\n".join(reversed(files))) == apart


def test_a_record_of_the_first_release_is_still_made_and_read(tmp_path):
    frozen = FIXTURES / "frozen" / "profiler-record-1.json"
    run = Run(Scan(([300.5, 301.25, 299.0], [900.125, 901.0, 899.5])))
    assert records(tmp_path, run.report()) == [frozen.read_bytes().rstrip()]
    assert ratios(report("table", frozen)) == {(4096, 2048): 3.0}
    (tmp_path / "tidied").mkdir()
    (tmp_path / "tidied" / "a.json").write_text(json.dumps(json.loads(frozen.read_text())))
    assert reasons(report("table", tmp_path / "tidied")) == ["bad_profiler_file"]


def test_a_cut_file_is_refused_alike_however_it_was_saved(tmp_path):
    text = Run().report()[:-200]
    Run().save(tmp_path / "good")
    (tmp_path / "a.json").write_text(text)
    (tmp_path / "b.json").write_bytes(WAYS["utf-16"]("Look:\n" + text))
    table = report("table", tmp_path)
    assert verdicts(table) == {"M4 Pro": ("m3_class_notch", 1)}
    assert reasons(table) == ["bad_profiler_file"] * 2
    assert len({aside["detail"] for aside in table["set_aside"]}) == 1
    assert "a.json" in aggregator("ingest", "--db", tmp_path / "db", tmp_path, status=1).stderr


# Kinds of run

def test_a_folder_is_one_run_whatever_lies_in_it(tmp_path):
    folder = Run().save(tmp_path / "mail" / "ann")
    for clutter in (".DS_Store", "._run.log", "results/._report.json"):
        (folder / clutter).write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    (folder / "profile.py").write_text('print("DMA_NOTCH_TIME", cin, us, gbps)')
    (folder / "report copy.json").write_bytes(WAYS["crlf"](Run().report()).encode())
    table = report("table", tmp_path / "mail")
    assert (verdicts(table), reasons(table)) == ({"M4 Pro": ("m3_class_notch", 1)}, [])
    assert [(row["runs"], row["source"], row["os_version"]) for row in table["rows"]] == [
        (1, "legacy", "15.5")]


def test_nothing_rests_on_a_stored_median(tmp_path):
    document = json.loads(Run().report())
    document["points"][1]["median_eval_us"] = 300
    (tmp_path / "report.json").write_text(json.dumps(document))
    assert ratios(report("table", tmp_path)) == {(4096, 2048): 3.0}


@pytest.mark.parametrize("scan, expected", [
    (Scan((300, 900, 310), cins=(2016, 2048, 2080)), {(4096, 2048): 3.0}),
    (Scan((900, 300), cins=(2048, 2016)), {(4096, 2048): 3.0}),
    (Scan((3200, 9600), 14336, (4064, 4096)), {(14336, 4096): 3.0}),
])
def test_pairs_are_found_by_shape(tmp_path, scan, expected):
    table = report("table", Run(scan).save(tmp_path / "run"))
    assert (ratios(table), reasons(table)) == (expected, [])


@pytest.mark.parametrize("run, reason", [
    (Run(Scan((58000, 58100))), "host_dominated"),
    (Run(Scan(([490.0] * 12, [490.0] * 5 + [1400.0] * 7))), "noisy"),
    (Run(Scan((1, 3))), "implausible_bandwidth"),
    (Run(Scan((200, 600), cins=(1000, 3000))), "no_pair"),
    (Run(Scan((300,), cins=(2048,))), "no_pair"),
    (Run(Scan((300, 300), cins=(2048, 2048))), "no_pair"),
    (Run(Scan((510, 520)), chip="M3 Ultra"), "off_lattice"),
    (Run(Scan((300,), error=EVALUATE_FAILED)), "failed"),
    (Run(Scan((300,))), "failed"),
    (ultra(*[None] * 5), "failed"),
    (Run(hw_model="Mac17,2"), "chip_mismatch"),
    (Run(brand="Apple M4 Pro (Virtual)", hw_model="VirtualMac2,1"), "virtual_machine"),
])
def test_a_run_that_shows_nothing_is_listed_once(tmp_path, run, reason):
    table = report("table", run.save(tmp_path / "run"))
    assert (table["rows"], reasons(table)) == ([], [reason])
    assert not any(chip["class"] for chip in table["chips"])


@pytest.mark.parametrize("paths", [
    ["."], ["results"], ["results/summary.json"], ["results/summary.json", "run.log"],
    ["run.log", "results/32c_1mib_cin2048", "results/32c_2mib_cin8192"], ["run.log"]])
def test_any_part_of_a_dual_run_is_one_vote(tmp_path, paths):
    folder = ultra().save(tmp_path / "run")
    table = report("table", "--chip", "M3 Ultra", *(folder / path for path in paths))
    assert (verdicts(table), reasons(table)) == ({"M3 Ultra": ("milder_1mib_slowdown", 1)}, [])
    assert ratios(table) == {(8192, 2048): 1.6, (4096, 4096): 1.05, (4096, 8192): 1.8,
                             (8192, 4096): 1.03}
    assert all(row["runs"] == 1 for row in table["rows"])


def test_a_failed_lattice_is_missing_and_not_flat(tmp_path):
    table = report("table", ultra(*ULTRA[:3], None, ULTRA[4]).save(tmp_path / "slow"))
    assert verdicts(table) == {"M3 Ultra": ("milder_1mib_slowdown", 1)}
    assert reasons(table) == ["failed"] and (4096, 8192) not in ratios(table)
    table = report("table", ultra(*[(500, 505)] * 3, None, (740, 750)).save(tmp_path / "flat"))
    assert verdicts(table)["M3 Ultra"][0] is None


def test_a_log_needs_a_chip_and_takes_an_os(tmp_path):
    (tmp_path / "run.log").write_text(Run().log(PROGRESS))
    assert reasons(report("table", tmp_path)) == ["unknown_chip"]
    row, = report("table", tmp_path, "--chip", "m3", "--os", "15.6.1/24G90")["rows"]
    assert (row["chip"], row["os_version"], row["os_build"]) == ("M3", "15.6.1", "24G90")


def test_a_chip_name_copied_from_a_web_page_is_that_chip(tmp_path):
    (tmp_path / "run.log").write_text(Run().log())
    chip, = report("table", tmp_path, "--chip", "Apple\u00a0M4\u00a0Pro\u00a0")["chips"]
    assert (chip["chip"], chip["ane_cores"]) == ("M4 Pro", 16)


def test_hints_neither_override_a_report_nor_double_its_run(tmp_path):
    table = report("table", Run().save(tmp_path / "run"), "--chip", "M1", "--os", "26.1")
    assert verdicts(table) == {"M4 Pro": ("m3_class_notch", 1)}
    assert [row["os_version"] for row in table["rows"]] == ["15.5"]


@pytest.mark.parametrize("os, machine", [("10.16", "x86_64-i386"), ("16.0", "arm64-arm")])
def test_a_compatibility_version_is_in_no_comparison(tmp_path, os, machine):
    Run(os=os, machine=machine).save(tmp_path / "old")
    Run(Scan((301, 302))).save(tmp_path / "new")
    assert {row["os_version"] for row in report("table", tmp_path)["rows"]} == {None, "15.5"}
    assert report("compare", tmp_path)["cells"] == []


@pytest.mark.parametrize("stored, machine, notes", [
    ("m3_class_notch", "arm64-arm", []),
    ("m3_class_notch", "x86_64-i386", [("translated", "It ran under Rosetta.")]),
    ("no_notch", "arm64-arm",
     [("class_differs",
       "At 4096x2048 the file says no_notch, but its times give m3_class_notch.")]),
])
def test_a_run_gets_each_note_once(tmp_path, stored, machine, notes):
    folder = Run(Scan(stored_class=stored), machine=machine).save(tmp_path / "run")
    table, text = report("table", folder), aggregator("table", folder).stdout
    assert [(note["reason"], note["detail"]) for note in table["notes"]] == notes
    assert all(detail in text for _, detail in notes) and len(table["rows"]) == 1


def test_a_host_only_report_is_no_measurement(tmp_path):
    (tmp_path / "run.log").write_text(Run().host_only())
    table = report("table", tmp_path)
    assert (table["rows"], reasons(table)) == ([], ["no_measurement"])


@pytest.mark.parametrize("result, outcome", [
    (probe(), "none_found"),
    (probe(FLAGS + " --split-coeff-buffer"), "flag_found"),
    (probe("--split-coeff-buffer " + " ".join([FLAGS] * 25)), "flag_found"),
    (probe("null"), "unknown"),
    (probe(status="probe_failed"), "unknown"),
])
def test_the_compiler_probe_is_judged_again(tmp_path, result, outcome):
    (tmp_path / "anec-probe.log").write_text(Run().host_only() + result)
    table = report("table", tmp_path)
    assert [(build["chip"], build["anec"]) for build in table["builds"]] == [("M4 Pro", outcome)]
    assert (table["rows"], reasons(table)) == ([], [])


def test_no_name_reaches_the_store_or_an_output(tmp_path):
    error = ("TimeoutExpired: Command '['/Users/marguerite/my dma/host', '3']' timed out; "
             "marguerite on Marguerites-Air.local\n" + EVALUATE_FAILED)
    folder = Run(Scan((), error=error)).save(tmp_path / "run")
    aggregator("ingest", "--db", tmp_path / "db", folder)
    outputs = [aggregator("table", folder, "--format", name).stdout
               for name in ("text", "md", "csv", "json")]
    assert "timed out" in outputs[0]
    for text in outputs + [(tmp_path / "db").read_bytes().decode("latin-1")]:
        assert not re.search("arguerite|/Users|my dma|7311:|kitchen-table", text)


@needs_linux
@pytest.mark.parametrize("profile", ["m4-pro", "m3-ultra"])
def test_our_own_output_counts_once_and_stays_simulated(tmp_path, profile):
    out = tmp_path / "out"
    done = on_virtual_mac(profile, "--no-upload", "--rounds", 6, "--probe-anec", "--out", out)
    (out / "run.log").write_text(done.stderr + done.stdout)
    bundle = out / "run.anefleet.zst"
    assert report("table", "--allow-simulated", out) == report("table", "--allow-simulated", bundle)

    bundle.unlink()
    table = report("table", out)
    assert (table["rows"], set(reasons(table))) == ([], {"simulated"})
    table = report("table", "--allow-simulated", out)
    assert table["simulated"] and [chip["machines"] for chip in table["chips"]] == [1]
