import re

from support.programs import BIN, ROOT, needs_linux, run


@needs_linux
def test_the_demo_tells_its_story(tmp_path):
    printed = run(ROOT / "tools" / "demo.sh", BIN, tmp_path / "demo", timeout=600).stdout
    assert dict(re.findall(r"^\| (M[^|]*) \| (?:16|32) \| (\w+) \|", printed, re.M)) == {
        "M1": "no_notch", "M1 Max": "m3_class_notch", "M3 Ultra": "milder_1mib_slowdown",
        "M4 Pro": "m3_class_notch", "M5": "m3_class_notch", "M5 Max": "no_notch"}
    changes = re.findall(
        r"^(M.*?) +4096x\S+ +27\S+ +27\S+ +(\w+) +confirmed .* (\S+) → (\S+) +\d+ →",
        printed, re.M)
    assert [change[:2] for change in changes] == [
        ("M1 Max", "control_slower"), ("M4 Pro", "fixed"), ("M5", "unchanged")]
    assert all(float(before) >= 2 > float(after) for _, _, before, after in changes)
    assert printed.count("SIMULATED") == 2
    assert (tmp_path / "demo" / "site" / "index.html").is_file()
