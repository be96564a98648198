"""Each fuzz target holds on its corpus, which also keeps every input that once broke it."""
import pytest

from support.programs import BIN, ROOT, run

FUZZ = ROOT / "tests" / "fuzz"


@pytest.mark.parametrize("target", sorted(source.stem for source in FUZZ.glob("*.c")))
def test_corpus_replays(target):
    inputs = sorted(map(str, (FUZZ / "corpus" / target).iterdir()))
    assert inputs
    assert run(BIN / f"replay-{target}", *inputs).stdout.splitlines() == inputs
