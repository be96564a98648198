"""The virtual Mac's launcher, its checks, its profiles, and the system around the engine."""

import json
import os
import plistlib
import signal
import subprocess
from pathlib import Path

import pytest

from support.programs import FIXTURES, ROOT, VIRTUAL_MAC, needs_linux, validate
from support.stand_ins import FINDINGS, drive, driver_command, findings, launch

pytestmark = needs_linux

DATA = ROOT / "tests/virtual-mac/data"
REPORT = FIXTURES / "frozen/doctor-1.json"


@pytest.mark.parametrize("path", [REPORT, *sorted(DATA.glob("profiles/*"))], ids=lambda p: p.stem)
def test_each_profile_fits_the_schema_and_starts(path):
    profile = json.loads(path.read_text())
    validate(profile, "doctor")
    done = launch(["sysctl", "-n", "hw.model"], profile=path)
    assert done.stdout == profile["sysctl"]["hw.model"] + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_report_loads_however_it_was_saved(tmp_path, encoding):
    saved = tmp_path / "report.json"
    saved.write_text("\ufeff" + REPORT.read_text(), encoding, newline="\r\n")
    assert launch(["sysctl", "-n", "hw.model"], profile=saved).stdout == "Mac14,2\n"


def test_every_fault_starts_and_is_in_the_manual():
    faults = json.loads((DATA / "faults.json").read_text())
    arguments = {"missing-symbol": ":IOKit.IOServiceOpen", "missing-class": ":_ANEModel",
                 "missing-selector": ":_ANEModel.-state"}
    done = launch(["sh", "-c", 'cat "$ANEFLEET_SYSROOT/var/virtual-mac/profile.json"'],
                  *(f"--fault={name}{arguments.get(name, '')}" for name in faults))
    validate(json.loads(done.stdout), "doctor")
    manual = (ROOT / "docs/virtual-mac.md").read_text()
    assert [name for name in faults if f"`{name}" not in manual] == []


@pytest.mark.parametrize("option, complaint", [
    ("--fault=gremlins", "'gremlins' is not a fault"),
    ("--fault=battery:low", "too many arguments"),
    ("--fault=missing-symbol:IOKit", "too few arguments"),
    ("--fault=missing-selector:_ANEModel.state", "classes._ANEModel must meet"),
    ("--fault=load-failed:route=memory", "failures[].route must meet"),
    ("--fault=load-failed:twice", "NAME=VALUE"),
    ("--set=timing.notch_dept=1", "timing.notch_dept is not a known setting"),
    ("--set=timng.gbps=1", "timng is not a known setting"),
    ("--set=timing.gbps=fast", "timing.gbps must meet"),
    ("--set=timing.gbps=0", "minimum"),
    ("--os=27.1", "VERSION/BUILD"), ("--seed=-1", "whole number"), ("--date=today", "--date")])
def test_a_wrong_option_stops_the_run(option, complaint):
    done = launch(["echo", "ran"], option)
    assert (done.returncode, done.stdout) == (125, "")
    assert complaint in done.stderr


def test_the_exit_code_is_the_commands_and_the_sysroot_is_removed():
    done = launch(["sh", "-c", 'echo "$ANEFLEET_SYSROOT"; exit 3'])
    assert done.returncode == 3
    assert done.stdout.strip() and not Path(done.stdout.strip()).exists()
    assert launch(["sh", "-c", "kill -KILL $$"]).returncode == 128 + signal.SIGKILL
    assert launch(["/nonexistent"]).returncode == 127


def test_everything_left_behind_is_named():
    complaints = findings("""
        Model(plain()).__enter__()
        cf("CFRetain", Surface(1).reference)
        services("H11ANEIn")
        io("IOPMAssertionCreateWithName", wrap("PreventUserIdleSystemSleep"), 255, wrap("test"),
           byref(c_uint32()))
        call("libSystem", "notify_register_check", b"name", byref(c_uint32()))
    """)
    for leftover in ("1 loaded model", "1 surface", "1 IOKit handle", "1 power assertion",
                     "1 notify token", "in the temporary folder", "compile cache's entry"):
        assert leftover in complaints


@pytest.mark.parametrize("code, complaint", [
    ('cf("CFRelease", wrap("borrowed"))', "does not own"),
    ('objc("objc_release", send("_ANEClient", "sharedConnection"))', "does not own"),
    ('cf("CFRelease", None)', "was given NULL"),
    ('cf("CFArrayGetCount", wrap("text"))', "needs NSArray"),
    ('cf("CFArrayCreate", None, pointers([wrap(1)]), 1, None)', "callbacks"),
    ('pool = objc("objc_autoreleasePoolPush"); text = wrap("gone"); '
     'objc("objc_autoreleasePoolPop", pool); send(text, "length")', "deallocated"),
    ('send("_ANEModel", "modelAtURL:key:", wrap("/path"), wrap("key"))', "`url` must be NSURL"),
    ('request([Surface(1)], [Surface(1)], Object(0))', "`procedureIndex` must be NSNumber"),
    ('Surface(1).lock("Unlock", 1)', "does not match"),
    ('s = Surface(3); s.lock(); Model(plain()).__enter__().evaluate(request([s], [Surface(2)]))',
     "locked during an evaluation"),
    ('m = io("IOServiceMatching", b"X", returns=c_void_p); '
     'io("IOServiceGetMatchingService", 0, m); cf("CFRelease", m)', "deallocated"),
    ('[s] = services("H11ANEIn"); io("IOObjectRelease", s); io("IOObjectRelease", s)',
     "not an open handle"),
    ("smc(command=6)", "only reading is safe")])
def test_a_broken_rule_fails_the_run(code, complaint):
    assert complaint in findings(code)


DIES = 'Model(plain(), temporary_folder() / "m").__enter__().run([1, 1, 1], 2)'


def test_a_dead_worker_leaves_only_its_folder_and_cache_entry():
    complaints = findings(DIES, "--fault=evaluate-exception").splitlines()
    assert len(complaints) == 3
    assert "uncaught exception" in complaints[0]


def test_a_fresh_process_can_clean_up_after_a_hung_one():
    assert drive(f"""
        import time
        worker = spawn({DIES!r})
        while not list(Path(ROOT).glob("Library/Caches/*/*/entry.json")):
            time.sleep(0.01)
        time.sleep(0.1)
        os.kill(worker, 9)
        say(finish(worker))
        Model(plain(), temporary_folder() / "m").__exit__()
        say(once(plain(1, 1), [1], 1))
    """, "--fault=evaluate-hang:shape=2x3", "--set=engine.program_limit=1") == [-9, [1]]


def test_an_orphan_is_reported_and_ended():
    code = 'library("libSystem"); os.close(ready); import time; time.sleep(60)'
    assert "1 running process" in findings(f"""
        waiting, ready = os.pipe2(0)
        spawn(f"ready = {{ready}}; " + {code!r})
        os.close(ready)
        os.read(waiting, 1)
    """)


@pytest.mark.parametrize("send_signal", [os.kill, os.killpg])
def test_an_interrupt_arrives_once_and_the_check_still_runs(send_signal):
    command = driver_command("""
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        say(Model(plain()).folder.exists())
        signal.sigwait([signal.SIGINT])
        say(signal.sigtimedwait([signal.SIGINT], 0.2))
    """)
    with subprocess.Popen([VIRTUAL_MAC, "m1", "--", *command], stdout=subprocess.PIPE, text=True,
                          start_new_session=True) as process:
        assert process.stdout.readline() == "true\n"
        send_signal(process.pid, signal.SIGINT)
        assert process.stdout.read() == "null\n"
    assert process.returncode == FINDINGS


READINGS = """
    import plistlib
    say(sysctl("machdep.cpu.brand_string").rstrip(b"\\0").decode())
    say([sysctl("kern.osproductversion").decode(), len(sysctl("hw.memsize")), sysctl("no.such")])
    say([plistlib.loads(Path(ROOT, "System/Library/CoreServices", name).read_bytes())
         ["ProductVersion"] for name in (".SystemVersionPlatform.plist", "SystemVersion.plist")])
    cores = []
    for service in services("H11ANEIn"):
        found = io("IORegistryEntryCreateCFProperty", service, wrap("DeviceProperties"), None, 0,
                   returns=c_void_p)
        cores.append(unwrap(send(found, "autorelease"))["ANEDevicePropertyNumANECores"])
        io("IOObjectRelease", service)
    say([cores, send("_ANEDeviceInfo", "numANECores", returns=c_uint32)])
    token, level, load = c_uint32(), c_uint64(), ctypes.c_double()
    call("libSystem", "notify_register_check", b"com.apple.system.thermalpressurelevel",
         byref(token))
    call("libSystem", "notify_get_state", token, byref(level))
    call("libSystem", "notify_cancel", token)
    call("libSystem", "getloadavg", byref(load), 1)
    library("Foundation")
    say([level.value, load.value, clock() // 10**9,
         unwrap(io("IOPSGetProvidingPowerSourceType", None, returns=c_void_p)),
         send(send("NSProcessInfo", "processInfo"), "isLowPowerModeEnabled", returns=c_bool)])
"""


def test_readings_follow_the_profile():
    assert drive(READINGS, "--os=26.6.2/25G83", profile="m3-ultra") == [
        "Apple M3 Ultra", ["26.6.2\0", 8, None], ["26.6.2", "26.6.2"], [[16, 16], 32],
        [0, 0.8, 190000, "AC Power", False]]


def test_readings_follow_the_faults():
    faults = ("brand-unusable", "version-16.0", "no-registry", "two-cores", "thermal", "high-load",
              "just-booted", "battery", "low-power")
    assert drive(READINGS, "--os=26.6.2/25G83", *(f"--fault={name}" for name in faults)) == [
        "Apple processor", ["16.0\0", 8, None], ["26.6.2", "16.0"], [[], 2],
        [2, 24, 60, "Battery Power", True]]


def test_core_foundation_needs_no_autorelease_pool():
    assert drive("""
        objc("objc_autoreleasePoolPop", pools.pop())
        text = Path(ROOT, "System/Library/CoreServices/.SystemVersionPlatform.plist").read_bytes()
        data = cf("CFDataCreate", None, text, len(text))
        plist = cf("CFPropertyListCreateWithData", None, data, 0, None, None)
        key = cf("CFStringCreateWithCString", None, b"ProductVersion", UTF8)
        say(cf("CFGetTypeID", cf("CFDictionaryGetValue", plist, key)) == cf("CFStringGetTypeID"))
    """) == [True]


ENCODING = """
    def encoding(name, message):
        kind = "Class" if message[0] == "+" else "Instance"
        method = objc(f"class_get{kind}Method", class_named(name), selector(message[1:]))
        return method and objc("method_getTypeEncoding", method, returns=c_char_p).decode()
"""


def test_encodings_are_those_read_on_a_mac_and_every_library_is_marked():
    seen = {
        ("_ANEClient", "-compileModel:options:qos:error:"): "B44@0:8@16@24I32^@36",
        ("_ANEClient", "-evaluateWithModel:options:request:qos:error:"): "B52@0:8@16@24@32I40^@44",
        ("_ANEInMemoryModel", "-compileWithQoS:options:error:"): "B36@0:8I16@20^@28",
        ("_ANEInMemoryModel", "-evaluateWithQoS:options:request:error:"): "B44@0:8I16@20@28^@36",
        ("_ANEInMemoryModel", "-unloadWithQoS:error:"): "B28@0:8I16^@20"}
    assert drive(ENCODING + f"""
    say([encoding(*key) for key in {list(seen)}])
    say([ctypes.c_int.in_dll(library(name), "anefleet_simulated").value for name in [
        *PATHS, "CoreFoundation", "Foundation", "IOKit", "IOSurface", "AppleNeuralEngine",
        "ANECompiler"]])
    """) == [list(seen.values()), [1] * 8]


def test_a_volunteers_report_reproduces_their_mac():
    absent, encodings, refusal, padded, strides = drive(ENCODING + """
    try:
        library("ANECompiler")
    except OSError:
        say([hasattr(library("IOKit"), "IOServiceOpen"), class_named("_ANEInMemoryModel")])
    say([encoding("_ANEDeviceInfo", "+numANEs"), encoding("_ANEDeviceInfo", "+numANECores"),
         send("_ANEDeviceInfo", "respondsToSelector:", selector("numANEs"), returns=c_bool)])
    say(once(plain()))
    say(once(plain(dialect="ios16")))
    with Model(plain(dialect="ios16")) as model:
        say(model.attributes()["NetworkStatusList"][0]["LiveInputList"][0]["RowStride"])
    """, profile=REPORT)
    assert absent == [False, None]
    assert encodings == [None, "q16@0:8", False]
    assert 'Code=22 "lost the service"' in refusal
    assert "status=0x1d" in padded
    assert strides == 128


def test_a_reported_description_comes_back_unchanged():
    text = 'Error Domain=example Code=6 "lost"'
    failure = {"step": "load", "effect": "error", "error": {"text": text}}
    assert drive("say(once(plain()))", f"--set=failures={json.dumps([failure])}") == [text]


@pytest.mark.parametrize("fault, expected", [
    ("battery", "--fkernel-rewind=enabled --split-kernel-section=false"),
    ("anec-flag-found",
     "--fkernel-rewind=enabled --split-kernel-section=false --split-kernel-dma=true"),
    ("anec-other-options", "--invented-option=true --split-kernel-section=false"),
    ("anec-null", None), ("anec-missing", "missing"), ("anec-crash", -signal.SIGSEGV)])
def test_the_option_serialiser(fault, expected):
    code = ('name = "ANECCreateCompilerOptionsCFString"; '
            'keys = dict(SplitKernelSection=False, EnableKernelRewind=True, SplitKernelDMA=True); '
            'say(unwrap(call("ANECompiler", name, wrap(keys))) '
            'if hasattr(library("ANECompiler"), name) else "missing")')
    assert drive(f"say(finish(spawn({code!r})))", "--fault", fault)[0] == expected


def test_the_account_has_the_calls_and_their_options(tmp_path):
    drive('once(plain()); cf("CFRetain", wrap("kept"))', "--account", tmp_path / "account.json")
    account = json.loads((tmp_path / "account.json").read_text())
    validate(account, "virtual-mac-account")
    assert {"step": "evaluate", "route": "client", "qos": 33, "count": 1,
            "options": {"kANEFModelType": "kANEFModelMIL"}} in account["requests"]
    assert account["calls"]["IOSurfaceCreate"]["count"] == 2
    assert account["programs"][0]["shapes"] == "2x3"
    assert account["unreleased_objects"] == 1


@pytest.mark.parametrize("profile, options, expected", [
    ("m1", [], "Darwin arm64 1 0"), ("m1", ["--fault=rosetta"], "Darwin x86_64 1 1"),
    ("intel", [], "Darwin x86_64")])
def test_the_shell_sees_a_mac(profile, options, expected):
    script = "echo $(uname -ms) $(sysctl -in hw.optional.arm64 sysctl.proc_translated)"
    assert launch(["sh", "-c", script], *options, profile=profile).stdout == expected + "\n"


DOMAIN = f"gui/{os.getuid()}"
JOB = {"Label": "org.example.job", "ProgramArguments": ["/bin/sh", "-c", "echo $PWD > ~/ran"],
       "StartCalendarInterval": {"Hour": 13, "Minute": 17}, "ProcessType": "Interactive"}


def launchctl(home, *arguments, options=()):
    command = ["sh", "-c", '"$ANEFLEET_SYSROOT/bin/launchctl" "$@"', "sh", *arguments]
    return launch(command, *options, env={"HOME": home}).returncode


def bootstrap(home, text, mode=0o644, options=()):
    (home / "job.plist").write_bytes(text)
    (home / "job.plist").chmod(mode)
    return launchctl(home, "bootstrap", DOMAIN, home / "job.plist", options=options)


def test_a_launchd_job_lasts_until_it_is_booted_out(tmp_path):
    service = f"{DOMAIN}/{JOB['Label']}"
    assert bootstrap(tmp_path, plistlib.dumps(JOB), options=["--fault=no-gui-domain"]) == 125
    assert [bootstrap(tmp_path, plistlib.dumps(JOB)) for _ in range(2)] == [0, 5]
    assert launchctl(tmp_path, "bootout", DOMAIN) == FINDINGS
    assert [launchctl(tmp_path, action, service) for action in
            ("print", "kickstart", "bootout", "bootout", "print")] == [0, 0, 0, 3, 113]
    assert (tmp_path / "ran").read_text() == "/\n"


def test_launchctl_refuses_a_bad_plist(tmp_path):
    changes = [{"Label": 1}, {"RunAtload": True}, {"ProgramArguments": ["sh"]},
               {"StartCalendarInterval": {"Hour": 13}}, {"StartCalendarInterval": {"Minute": 60}},
               {"ProcessType": "Fast"}]
    texts = [plistlib.dumps(JOB | change) for change in changes]
    texts += [plistlib.dumps(JOB).replace(b"&gt;", b"&"),
              plistlib.dumps(JOB).replace(b"<key>Label</key>", b"")]
    assert [bootstrap(tmp_path, text) for text in texts] == [5] * len(texts)
    assert bootstrap(tmp_path, plistlib.dumps(JOB), mode=0o666) == 5
