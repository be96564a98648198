"""The check that the source folders use each other one way only."""
from support.programs import ROOT, run

CHECK = ROOT / "tools" / "check-folders.sh"


def test_a_cycle_fails_and_is_named(tmp_path):
    for folder, used in ("a", "a"), ("b", "a"), ("c", "b"):
        (tmp_path / "src" / folder).mkdir(parents=True)
        (tmp_path / "src" / folder / "x.c").write_text(f'#include "src/{used}/x.h"\n')
    assert run(CHECK, "src", cwd=tmp_path).stdout.split() == ["src/a", "src/b", "src/c"]
    (tmp_path / "src" / "a" / "x.h").write_text('#include "src/c/x.h"\n')
    assert "src/c" in run(CHECK, "src", cwd=tmp_path, status=1).stderr
