import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The agent's data folder. HOME stays as it is, since the toolchain's cache is there."""
    monkeypatch.setenv("ANEFLEET_HOME", str(tmp_path / "anefleet-home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost,::1")
    for name in ["ANEFLEET_SERVER", "ANEFLEET_REPOSITORY", "SSH_CONNECTION", "SSH_TTY",
                 "MAKEFLAGS", "MFLAGS", "MAKELEVEL"]:
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "anefleet-home"
