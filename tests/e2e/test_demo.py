import re

import pytest

from support.programs import BIN, ROOT, needs_linux, run


@needs_linux
@pytest.mark.unsanitized
def test_the_demo_tells_its_story(tmp_path):
    printed = run(ROOT / "tools" / "demo.sh", BIN, tmp_path / "demo", timeout=600).stdout
    assert re.search(r"^M4 Pro .* notch \S+; flat on 27.3 beta 26C5047e \(3 Macs\)", printed, re.M)
    brief = printed[printed.rindex("The ANE notch in brief"):]
    assert len(brief.splitlines()) < 25 and "SIMULATED" in brief
    verdicts = re.findall(r"^(M.*?)  .* \d\.\d\d  (.*?)  ", brief, re.M)
    assert {chip: re.sub(r" [\d.]+x", "", words) for chip, words in verdicts} == {
        "M1": "flat", "M1 Max": "everything is slow now, since 27.3 (3 Macs); notch before",
        "M4 Pro": "flat since 27.3 (4 Macs); notch before", "M5": "milder",
        "M5 Max": "flat", "M3 Ultra": "milder"}
    changes = re.findall(
        r"^(M.*?) +4096x\S+ +27\S+ +27\S+ +(\w+) +confirmed .* (\S+) → (\S+) +\d+ →",
        printed, re.M)
    assert [change[:2] for change in changes] == [
        ("M1 Max", "control_slower"), ("M4 Pro", "fixed"), ("M5", "unchanged")]
    assert all(float(before) >= 2 > float(after) for _, _, before, after in changes)
    assert printed.count("SIMULATED") == 4
    assert (tmp_path / "demo" / "site" / "index.html").is_file()
