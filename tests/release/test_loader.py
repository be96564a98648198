"""The loader itself: it follows Darwin's ABI, and so shows what a Linux build hides."""
from rig import RIG, RUN_MACHO
from support.programs import run

LOADER_FAILED = 126


def test_posix_behaves_as_it_does_natively(tmp_path):
    (tmp_path / "linux").mkdir()
    (tmp_path / "macos").mkdir()
    native = run(RIG / "probe.linux", cwd=tmp_path / "linux").stdout
    assert native.count("true: ") >= 20 and "FALSE" not in native
    assert run(RUN_MACHO, RIG / "probe.macos", cwd=tmp_path / "macos").stdout == native


def test_a_variadic_call_without_its_ellipsis_goes_wrong():
    assert run(RIG / "lost_ellipsis.linux").stdout == "123456789\n"
    assert run(RUN_MACHO, RIG / "lost_ellipsis.macos").stdout != "123456789\n"


def test_every_import_off_the_allow_list_is_named():
    done = run(RUN_MACHO, RIG / "foreign_imports.macos", status=LOADER_FAILED)
    assert "getutxent is not on the allow-list" in done.stderr
    assert "msgctl is not on the allow-list" in done.stderr
