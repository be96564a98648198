#!/usr/bin/env python3
"""check_macho.py FILE: checks the macOS agent against the rules of dyld and the kernel.

dyld enforces most of its rules only from a certain SDK on (mach_o/Policy.cpp in its source). Here
all of them always apply. Each rule yields what is wrong; the exit status is 1 if any does.
"""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import macho
from macho import MachO, Malformed

CPU_TYPE_ARM64 = 0x0100000C
MH_EXECUTE = 2
MH_DYLDLINK = 0x4
MH_TWOLEVEL = 0x80
MH_PIE = 0x200000
SG_READ_ONLY = 0x10
PLATFORM_MACOS = 1
OLDEST_MACOS = 13 << 16
PAGE_BYTES = 16384
CS_ADHOC = 0x2
CS_HASHTYPE_SHA256 = 2
CS_EXECSEG_MAIN_BINARY = 0x1

LIBSYSTEM = "/usr/lib/libSystem.B.dylib"
DYLIB_COMMANDS = (macho.LC_LOAD_DYLIB, macho.LC_LOAD_WEAK_DYLIB, macho.LC_REEXPORT_DYLIB,
                  macho.LC_LOAD_UPWARD_DYLIB)
PROTECTIONS = {"__PAGEZERO": "---", "__TEXT": "r-x", "__DATA_CONST": "rw-", "__DATA": "rw-",
               "__LINKEDIT": "r--"}

Faults = Iterator[str]
RULES: list[Callable[[MachO], Faults]] = []


def rule(check: Callable[[MachO], Faults]) -> Callable[[MachO], Faults]:
    RULES.append(check)
    return check


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def within(inner: range, outer: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


@rule
def arm64_executable(file: MachO) -> Faults:
    if (file.cpu, file.subtype, file.file_type) != (CPU_TYPE_ARM64, 0, MH_EXECUTE):
        yield f"CPU {file.cpu:#x}, subtype {file.subtype:#x}, file type {file.file_type}"


@rule
def position_independent(file: MachO) -> Faults:
    if missing := (MH_DYLDLINK | MH_TWOLEVEL | MH_PIE) & ~file.flags:
        yield f"the header lacks the flags {missing:#x}"


@rule
def runs_on_macos_13(file: MachO) -> Faults:
    command = file.only(macho.LC_BUILD_VERSION, "LC_BUILD_VERSION")
    platform, oldest = file.unpack("<2I", command.offset + 8)
    if platform != PLATFORM_MACOS or oldest > OLDEST_MACOS:
        yield f"it needs version {oldest >> 16}.{oldest >> 8 & 0xFF} of platform {platform}"


@rule
def has_uuid(file: MachO) -> Faults:
    if not any(file.unpack("16B", file.only(macho.LC_UUID, "LC_UUID").offset + 8)):
        yield "the UUID is all zeros"


@rule
def loaded_by_dyld(file: MachO) -> Faults:
    if (loaders := file.paths(macho.LC_LOAD_DYLINKER)) != ["/usr/lib/dyld"]:
        yield f"its loaders are {loaders}"


@rule
def entry_in_text(file: MachO) -> Faults:
    (entry,) = file.unpack("<Q", file.only(macho.LC_MAIN, "LC_MAIN").offset + 8)
    if not macho.HEADER_BYTES + file.commands_bytes <= entry < file.segment("__TEXT").file.stop:
        yield f"main is at byte {entry}, outside the code"


@rule
def no_duplicate_dylib(file: MachO) -> Faults:
    for path in repeated(file.paths(*DYLIB_COMMANDS)):
        yield f"{path} is linked twice"


@rule
def links_libsystem_alone(file: MachO) -> Faults:
    """Ours, not dyld's: any other library is opened at run time, where a failure can be told."""
    if (paths := set(file.paths(*DYLIB_COMMANDS))) != {LIBSYSTEM}:
        yield f"it links {sorted(paths)}"


@rule
def no_duplicate_rpath(file: MachO) -> Faults:
    for path in repeated(file.paths(macho.LC_RPATH)):
        yield f"{path} is searched twice"


@rule
def one_fixup_encoding(file: MachO) -> Faults:
    if (count := len(file.find(macho.LC_DYLD_INFO_ONLY, macho.LC_DYLD_CHAINED_FIXUPS))) != 1:
        yield f"{count} commands describe the fixups"


@rule
def unique_segment_names(file: MachO) -> Faults:
    for name in repeated(segment.name for segment in file.segments):
        yield f"two segments are called {name}"


@rule
def segments_in_order(file: MachO) -> Faults:
    for before, after in zip(file.segments, file.segments[1:]):
        if after.vm.start < before.vm.stop or (after.file and after.file.start < before.file.stop):
            yield f"{after.name} starts before {before.name} ends"


@rule
def segments_can_be_mapped(file: MachO) -> Faults:
    if file.segment("__PAGEZERO").vm != range(1 << 32) or file.segment("__TEXT").file.start != 0:
        yield "it does not start with 4 GiB of __PAGEZERO and then its own header"
    for segment in file.segments:
        if segment.vm.start % PAGE_BYTES or segment.file.start % PAGE_BYTES:
            yield f"{segment.name} is not on a 16 KiB page boundary"
        if segment.file.stop > len(file.data) or len(segment.file) > len(segment.vm):
            yield f"{segment.name} overruns the file or its memory"


@rule
def sections_in_segments(file: MachO) -> Faults:
    for segment in file.segments:
        if not all(within(section, segment.vm) for section in segment.sections):
            yield f"a section lies outside {segment.name}"


@rule
def segment_protections(file: MachO) -> Faults:
    for segment in file.segments:
        actual = "".join(letter if segment.protection >> bit & 1 else "-"
                         for bit, letter in enumerate("rwx"))
        if actual != PROTECTIONS.get(segment.name):
            yield f"{segment.name} is {actual}"


@rule
def data_const_read_only(file: MachO) -> Faults:
    if not file.segment("__DATA_CONST").flags & SG_READ_ONLY:
        yield "__DATA_CONST lacks SG_READ_ONLY"


@rule
def linkedit_contents(file: MachO) -> Faults:
    symbols, count, strings, string_bytes = (
        file.unpack("<4I", file.only(macho.LC_SYMTAB, "LC_SYMTAB").offset + 8))
    tables = [("symbols", symbols, 16 * count, 8), ("strings", strings, string_bytes, 1)]
    for command in file.find(macho.LC_DYLD_INFO_ONLY):
        for index, name in enumerate(["rebases", "binds", "weak binds", "lazy binds", "exports"]):
            start, size = file.unpack("<2I", command.offset + 8 + 8 * index)
            tables.append((name, start, size, 8))
    for name, start, size, alignment in tables:
        inside = within(range(start, start + size), file.segment("__LINKEDIT").file)
        if size and (start % alignment or not inside):
            yield f"the {name} are misaligned or outside __LINKEDIT"


@rule
def signature_comes_last(file: MachO) -> Faults:
    signature = file.signature()
    if signature.start % 16:
        yield "the signature is misaligned"
    if not signature.stop == file.segment("__LINKEDIT").file.stop == len(file.data):
        yield "the signature, __LINKEDIT and the file do not end together"


@rule
def signed_ad_hoc(file: MachO) -> Faults:
    directory = file.code_directory()
    if not directory.flags & CS_ADHOC or directory.hash_type != CS_HASHTYPE_SHA256:
        yield f"flags {directory.flags:#x}, hash type {directory.hash_type}"
    if not directory.executable_flags & CS_EXECSEG_MAIN_BINARY:
        yield "the signature does not mark a main executable"


@rule
def page_hashes(file: MachO) -> Faults:
    directory = file.code_directory()
    code = file.data[:file.signature().start]
    starts = range(0, len(code), directory.page_bytes)
    if directory.code_limit != len(code) or len(directory.hashes) != len(starts):
        yield "the hashes do not cover all that precedes the signature"
    for start, expected in zip(starts, directory.hashes):
        if hashlib.sha256(code[start:start + directory.page_bytes]).digest() != expected:
            yield f"the page at byte {start} changed after it was signed"


def faults(data: bytes) -> Iterator[tuple[str, str]]:
    """The name of each broken rule, with what is wrong."""
    try:
        file = MachO(data)
    except Malformed as error:
        yield "well_formed", str(error)
        return
    for check in RULES:
        try:
            yield from ((check.__name__, fault) for fault in check(file))
        except Malformed as error:
            yield check.__name__, str(error)


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: check_macho.py FILE", file=sys.stderr)
        return 2
    try:
        found = list(faults(Path(arguments[0]).read_bytes()))
    except OSError as error:
        found = [("readable", error.strerror or str(error))]
    for name, fault in found:
        print(f"{arguments[0]}: {name}: {fault}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
