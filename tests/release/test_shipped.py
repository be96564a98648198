"""The released agents at work: the Mach-O under qemu, against a real aggregator."""
import json

import pytest
from rig import DIST, LINUX_AGENT, MACOS_AGENT, RIG, RUN_MACHO, shipped
from support import models
from support.measuring import BRIEF, SMALL, faults, read_payload, saved_bundles, way
from support.mil import large
from support.programs import VIRTUAL_MAC, on_virtual_mac, run, validate
from support.server import Nginx, Server, free_port
from support.stand_ins import driver
from support.volunteer import on_terminal, shelved


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """It takes the place of the agents' built-in server, and serves the release."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("ANEFLEET_SERVER", url)
    with Server(tmp_path, "--allow-simulated", "--release", DIST, "--public-url", url,
                port=port) as started:
        yield started


def chips(server):
    return server.get("/v1/table.json").json()["chips"]


@pytest.mark.parametrize("profile, chip, cores, preset, verdict", [
    ("m3-ultra", "M3 Ultra", 32, "dual", "milder_1mib_slowdown"),
    ("m4-pro", "M4 Pro", 16, "stock", "m3_class_notch"),
])
def test_a_run_reaches_the_table(server, home, profile, chip, cores, preset, verdict):
    printed = json.loads(shipped(profile, "--upload", "--json", mac=["--seed", 1]).stdout)
    (path,) = saved_bundles()
    payload = read_payload(path)

    assert payload["simulated"] and payload["method"]["preset"] == preset
    assert set(payload["host"]["ane_cores_by_source"].values()) == {cores}
    for scan in payload["scans"]:
        assert way(scan) == ("client", "ios18")
        assert {arm["check"] for arm in scan["arms"]} == {"passed"}
    assert server.get(f"/v1/bundles/{printed['bundle']['id']}").body == path.read_bytes()
    (row,) = chips(server)
    assert (row["chip"], row["ane_cores"], row["class"]) == (chip, cores, verdict)
    assert row["ratio"] == pytest.approx(printed["ratio"], abs=0.01)
    assert shelved(home, "sent") == [printed["bundle"]["id"]]


def test_doctor_finds_what_the_linux_build_finds():
    def findings(done):
        report = validate(json.loads(done.stdout), "doctor")
        for route in report["routes"]:
            del route["arm"]["ns"], route["pair"]
        assert report.pop("agreement")["agree"] and report.pop("cold_start")["profiler"]
        assert report.pop("identity")["with"]
        # GNUstep's own encodings differ between the two processors.
        report["classes"] = {name: sorted(methods) if name.startswith("NS") else methods
                             for name, methods in report["classes"].items()}
        return report

    report = findings(shipped("m4-pro", "doctor", "--json"))
    assert [all(step["ok"] for step in route["steps"]) for route in report["routes"]] == [True] * 6
    assert report == findings(on_virtual_mac("m4-pro", "doctor", "--json"))


@pytest.mark.parametrize("route", ["in_memory", "package", "coreml"])
def test_the_other_routes_give_the_verdict_too(route):
    done = shipped("m4-pro", "--no-upload", "--json", "--route", route, *BRIEF)
    printed = json.loads(done.stdout)
    scan = read_payload(*saved_bundles())["scans"][0]
    assert printed["class"] == "m3_class_notch" and way(scan) == (route, "ios18")
    if route == "coreml":  # the plan came through a block, on another thread
        assert [arm["plan"]["convolutions"]["ane"] for arm in scan["arms"]] == [1, 1]


def test_time_runs_a_package_with_an_image_on_two_units(tmp_path):
    model = models.package(tmp_path / "eye.mlpackage", driver.plain(4, 3), images={"x": 20})
    done = shipped("m4-pro", "time", "--json", "--units", "cpu,ane", model, *BRIEF)
    assert json.loads(done.stdout)["models"][1]["outputs"]["agreement"] == "agree"


def test_a_package_is_checked_compiled_and_fixed(tmp_path):
    package = large.feed_forward(tmp_path / "m.mlpackage", 1, 8, 16, {"main": 1})
    shipped("m4-pro", "fix", package, "--out", tmp_path / "f.mlmodelc", "--parts", 2)
    for model, rows in (package, [16, 16, 8]), (tmp_path / "f.mlmodelc", [8, 8, 8, 8, 4, 4]):
        checked = json.loads(shipped("m4-pro", "check", "--json", model).stdout)
        assert [layer["cout"] for layer in checked["layers"]] == rows


def test_in_a_virtual_machine_doctor_only_checks_our_packages():
    report = validate(json.loads(shipped("vm", "doctor", "--json").stdout), "doctor")
    assert report["libraries"]["AppleNeuralEngine"]["loaded"] and not report.get("routes")
    assert [kind["ok"] for walk in report["packages"] for kind in walk["kinds"]] == [True] * 10


def test_a_crashed_worker_is_cleaned_up_after_and_the_other_route_is_taken():
    shipped("m4-pro", "--no-upload", *SMALL, *BRIEF, mac=faults("load-exception:route=client"))
    assert way(read_payload(saved_bundles()[0])["scans"][0]) == ("in_memory", "ios18")


def test_it_asks_on_the_terminal_and_can_withdraw(server, home):
    status, shown = on_terminal(
        VIRTUAL_MAC, "m4-pro", "--libraries", RIG / "virtual-mac", "--", RUN_MACHO, MACOS_AGENT,
        *SMALL, *BRIEF, answer=b"y\n")
    assert status == 0, shown
    (bundle,) = shelved(home, "sent")
    assert server.get(f"/v1/bundles/{bundle}").status == 200
    shipped("m4-pro", "withdraw", "--all")
    assert server.get(f"/v1/bundles/{bundle}").status == 410


@pytest.mark.parametrize("command", [[RUN_MACHO, MACOS_AGENT], [LINUX_AGENT]],
                         ids=["macos", "linux"])
def test_an_upload_over_https_checks_the_certificate(server, home, tmp_path, command):
    on_virtual_mac("m4-pro", "--no-upload", *SMALL, *BRIEF)
    (bundle,) = shelved(home)
    with Nginx(tmp_path, server.port) as nginx:
        upload = [*command, "upload", "--server", nginx.url, bundle]
        assert "certificate" in run(*upload, status=1).stderr
        assert server.get(f"/v1/bundles/{bundle}").status == 404
        run(*upload, env={"CURL_CA_BUNDLE": nginx.ca})
    assert server.get(f"/v1/bundles/{bundle}").status == 200


def test_watch_starts_launchctl(tmp_path):
    shipped("m4-pro", "watch", "on", mac=faults("battery"), env={"HOME": tmp_path})
    (plist,) = (tmp_path / "Library" / "LaunchAgents").iterdir()
    assert "anefleet-agent" in plist.read_text()


def test_the_served_installer_fetches_the_released_linux_agent(server, home):
    on_virtual_mac("m4-pro", "--no-upload", *SMALL, *BRIEF)
    (bundle,) = shelved(home)
    script = f"curl -fsSL {server.url}/install.sh | sh -s -- show {bundle}"
    assert "M4 Pro" in run("sh", "-c", script).stdout
    assert (home / "bin" / "anefleet-agent").read_bytes() == LINUX_AGENT.read_bytes()
