"""What `make test-release` builds before it runs these tests."""
from support.programs import ROOT, VIRTUAL_MAC, calm_for, run

RIG = ROOT / "build" / "release-test"
RUN_MACHO = RIG / "run-macho"
DIST = RIG / "dist"
MACOS_AGENT = DIST / "dl" / "anefleet-agent-macos-arm64"
LINUX_AGENT = DIST / "dl" / "anefleet-agent-linux-x86_64"
URL = "https://anefleet.invalid"


def shipped(profile, *words, mac=(), **options):
    """Runs the released macOS agent on the arm64 virtual Mac."""
    return run(VIRTUAL_MAC, profile, "--libraries", RIG / "virtual-mac", *calm_for(words), *mac,
               "--", RUN_MACHO, MACOS_AGENT, *words, timeout=600, **options)
