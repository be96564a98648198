"""The released Mach-O keeps every rule, and each rule fails on a file doctored to break it."""
import struct
import sys

import pytest
from rig import LINUX_AGENT, MACOS_AGENT
from support.programs import ROOT, run

sys.path.insert(0, str(ROOT / "tools" / "release"))

import check_macho  # noqa: E402
import macho  # noqa: E402

CHECKER = ROOT / "tools" / "release" / "check_macho.py"
UNKNOWN_COMMAND = 0x7F
SEGMENT_FIELDS = {"name": (8, "16s"), "address": (24, "<Q"), "file_offset": (40, "<Q"),
                  "file_bytes": (48, "<Q"), "protection": (60, "<I"), "flags": (68, "<I"),
                  "first_section_bytes": (macho.SEGMENT_BYTES + 40, "<Q")}


class Patient:
    def __init__(self):
        self.data = bytearray(MACOS_AGENT.read_bytes())
        self.file = macho.MachO(bytes(self.data))

    def put(self, offset, layout, value):
        struct.pack_into(layout, self.data, offset, value)

    def command(self, kind, offset, layout, value):
        self.put(self.file.find(kind)[0].offset + offset, layout, value)

    def drop(self, kind):
        self.command(kind, 0, "<I", UNKNOWN_COMMAND)

    def segment(self, name, field, value):
        offset, layout = SEGMENT_FIELDS[field]
        self.put(self.file.segment(name).offset + offset, layout, value)

    def directory(self, offset, layout, value):
        self.put(self.file.code_directory().offset + offset, layout, value)

    def flip(self, offset):
        self.data[offset] ^= 1

    def add(self, kind, path, times=1):
        """More commands, written over the code that follows the last one."""
        command = struct.pack("<3I12x40s", kind, 64, 24, path)
        end = macho.HEADER_BYTES + self.file.commands_bytes
        self.data[end:end + len(command) * times] = command * times
        self.put(16, "<I", len(self.file.commands) + times)
        self.put(20, "<I", self.file.commands_bytes + len(command) * times)


DAMAGE = [
    ("well_formed", lambda p: p.put(0, ">I", 0xCAFEBABE)),
    ("well_formed", lambda p: p.command(macho.LC_UUID, 4, "<I", 20)),
    ("well_formed", lambda p: p.put(20, "<I", 8)),
    ("arm64_executable", lambda p: p.put(4, "<I", 0x01000007)),
    ("arm64_executable", lambda p: p.put(8, "<I", 2)),
    ("position_independent", lambda p: p.put(24, "<I", p.file.flags & ~check_macho.MH_PIE)),
    ("runs_on_macos_13", lambda p: p.command(macho.LC_BUILD_VERSION, 8, "<I", 2)),
    ("runs_on_macos_13", lambda p: p.command(macho.LC_BUILD_VERSION, 12, "<I", 0x0D0100)),
    ("has_uuid", lambda p: p.drop(macho.LC_UUID)),
    ("has_uuid", lambda p: p.command(macho.LC_UUID, 8, "16s", b"")),
    ("loaded_by_dyld", lambda p: p.drop(macho.LC_LOAD_DYLINKER)),
    ("entry_in_text", lambda p: p.command(macho.LC_MAIN, 8, "<Q", len(p.data))),
    ("no_duplicate_dylib", lambda p: p.add(macho.LC_LOAD_DYLIB, b"/usr/lib/libSystem.B.dylib")),
    ("no_duplicate_dylib", lambda p: p.add(macho.LC_LOAD_WEAK_DYLIB, b"/usr/lib/libz.dylib", 2)),
    ("links_libsystem_alone", lambda p: p.add(macho.LC_LOAD_DYLIB, b"/usr/lib/libcurl.4.dylib")),
    ("links_libsystem_alone", lambda p: p.drop(macho.LC_LOAD_DYLIB)),
    ("no_duplicate_rpath", lambda p: p.add(macho.LC_RPATH, b"@loader_path", 2)),
    ("one_fixup_encoding", lambda p: p.add(macho.LC_DYLD_CHAINED_FIXUPS, b"")),
    ("unique_segment_names", lambda p: p.segment("__DATA_CONST", "name", b"__DATA")),
    ("segments_in_order", lambda p: p.segment("__DATA", "address", 1 << 32)),
    ("segments_in_order", lambda p: p.segment("__DATA", "file_offset", 0)),
    ("segments_can_be_mapped", lambda p: p.segment("__PAGEZERO", "address", 16384)),
    ("segments_can_be_mapped", lambda p: p.segment("__DATA", "file_offset", 4096)),
    ("segments_can_be_mapped", lambda p: p.segment("__DATA", "file_bytes", 1 << 30)),
    ("sections_in_segments", lambda p: p.segment("__DATA", "first_section_bytes", 1 << 30)),
    ("segment_protections", lambda p: p.segment("__TEXT", "protection", 7)),
    ("segment_protections", lambda p: p.segment("__DATA", "protection", 1)),
    ("segment_protections", lambda p: p.segment("__DATA_CONST", "protection", 1)),
    ("segment_protections", lambda p: p.segment("__LINKEDIT", "protection", 3)),
    ("data_const_read_only", lambda p: p.segment("__DATA_CONST", "flags", 0)),
    ("linkedit_contents", lambda p: p.flip(p.file.find(macho.LC_SYMTAB)[0].offset + 8)),
    ("linkedit_contents", lambda p: p.command(macho.LC_DYLD_INFO_ONLY, 16, "<I", 0)),
    ("signature_comes_last", lambda p: p.data.append(0)),
    ("signature_comes_last", lambda p: p.drop(macho.LC_CODE_SIGNATURE)),
    ("signed_ad_hoc", lambda p: p.directory(12, ">I", 0)),
    ("signed_ad_hoc", lambda p: p.directory(37, "B", 1)),
    ("signed_ad_hoc", lambda p: p.directory(80, ">Q", 0)),
    ("page_hashes", lambda p: p.directory(28, ">I", 1)),
    ("page_hashes", lambda p: p.directory(32, ">I", 16384)),
    ("page_hashes", lambda p: p.flip(p.file.signature().start - 1)),
]


def broken_rules(data):
    return {name for name, _ in check_macho.faults(bytes(data))}


def test_the_release_keeps_every_rule():
    assert run(CHECKER, MACOS_AGENT).stderr == ""


@pytest.mark.parametrize("rule, damage", DAMAGE, ids=[rule for rule, _ in DAMAGE])
def test_a_doctored_file_breaks_its_rule(rule, damage):
    patient = Patient()
    damage(patient)
    assert rule in broken_rules(patient.data)


def test_every_rule_has_a_doctored_file():
    assert {rule.__name__ for rule in check_macho.RULES} <= {rule for rule, _ in DAMAGE}


def test_a_changed_bit_is_noticed_on_every_page():
    file = Patient().file
    for start in range(0, file.signature().start, file.code_directory().page_bytes):
        patient = Patient()
        patient.flip(min(start + 8192, file.signature().start - 1))
        assert "page_hashes" in broken_rules(patient.data)


def test_a_cut_file_is_refused_without_a_crash():
    data = MACOS_AGENT.read_bytes()
    for size in [*range(0, 2048, 7), len(data) // 2, len(data) - 100, len(data) - 1]:
        assert broken_rules(data[:size])


def test_the_command_names_the_rule():
    assert "well_formed: not a thin 64-bit Mach-O" in run(CHECKER, LINUX_AGENT, status=1).stderr
