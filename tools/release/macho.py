"""Reads the parts of an arm64 Mach-O executable that macOS checks before it runs one.

The layouts are those of <mach-o/loader.h> and XNU's osfmk/kern/cs_blobs.h.
"""

import struct
from dataclasses import dataclass
from typing import Any

MH_MAGIC_64 = 0xFEEDFACF
HEADER_BYTES = 32

LC_SYMTAB = 0x2
LC_LOAD_DYLIB = 0xC
LC_LOAD_DYLINKER = 0xE
LC_SEGMENT_64 = 0x19
LC_UUID = 0x1B
LC_CODE_SIGNATURE = 0x1D
LC_BUILD_VERSION = 0x32
LC_LOAD_WEAK_DYLIB = 0x80000018
LC_RPATH = 0x8000001C
LC_REEXPORT_DYLIB = 0x8000001F
LC_DYLD_INFO_ONLY = 0x80000022
LC_LOAD_UPWARD_DYLIB = 0x80000023
LC_MAIN = 0x80000028
LC_DYLD_CHAINED_FIXUPS = 0x80000034

SEGMENT_BYTES = 72
SECTION_BYTES = 80

CSMAGIC_EMBEDDED_SIGNATURE = 0xFADE0CC0
CSMAGIC_CODEDIRECTORY = 0xFADE0C02
CSSLOT_CODEDIRECTORY = 0


class Malformed(Exception):
    """The file cannot be read as far as the rule in hand needs."""


@dataclass(frozen=True)
class Command:
    kind: int
    offset: int
    size: int


@dataclass(frozen=True)
class Segment:
    name: str
    vm: range
    file: range
    protection: int
    flags: int
    sections: list[range]  # their addresses
    offset: int  # of its load command


@dataclass(frozen=True)
class CodeDirectory:
    flags: int
    code_limit: int
    hash_type: int
    page_bytes: int
    hashes: list[bytes]
    executable: range
    executable_flags: int
    offset: int


class MachO:
    def __init__(self, data: bytes) -> None:
        self.data = data
        magic, self.cpu, self.subtype, self.file_type, count, self.commands_bytes, self.flags = (
            self.unpack("<7I", 0))
        if magic != MH_MAGIC_64:
            raise Malformed("not a thin 64-bit Mach-O file")
        self.commands = self._read_commands(count)
        self.segments = [self._read_segment(command) for command in self.find(LC_SEGMENT_64)]

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        try:
            return struct.unpack_from(layout, self.data, offset)
        except struct.error:
            raise Malformed(f"the file ends inside a structure at byte {offset}") from None

    def find(self, *kinds: int) -> list[Command]:
        return [command for command in self.commands if command.kind in kinds]

    def only(self, kind: int, name: str) -> Command:
        found = self.find(kind)
        if len(found) != 1:
            raise Malformed(f"{len(found)} {name} commands instead of one")
        return found[0]

    def segment(self, name: str) -> Segment:
        for segment in self.segments:
            if segment.name == name:
                return segment
        raise Malformed(f"no {name} segment")

    def paths(self, *kinds: int) -> list[str]:
        """The path that each command of these kinds names."""
        return [self._read_path(command) for command in self.find(*kinds)]

    def signature(self) -> range:
        command = self.only(LC_CODE_SIGNATURE, "LC_CODE_SIGNATURE")
        start, size = self.unpack("<2I", command.offset + 8)
        return range(start, start + size)

    def code_directory(self) -> CodeDirectory:
        start = self.signature().start
        magic, _, count = self.unpack(">3I", start)
        if magic != CSMAGIC_EMBEDDED_SIGNATURE:
            raise Malformed("the signature has the wrong magic number")
        for index in range(count):
            slot, offset = self.unpack(">2I", start + 12 + 8 * index)
            if slot == CSSLOT_CODEDIRECTORY:
                return self._read_code_directory(start + offset)
        raise Malformed("the signature has no code directory")

    def _read_commands(self, count: int) -> list[Command]:
        commands = []
        offset = HEADER_BYTES
        for _ in range(count):
            kind, size = self.unpack("<2I", offset)
            if size == 0 or size % 8 != 0:
                raise Malformed(f"the load command at byte {offset} has the size {size}")
            commands.append(Command(kind, offset, size))
            offset += size
        if offset != HEADER_BYTES + self.commands_bytes:
            raise Malformed("the load commands do not add up to sizeofcmds")
        return commands

    def _read_segment(self, command: Command) -> Segment:
        name, address, size, start, stored, _, protection, count, flags = (
            self.unpack("<16s4Q4I", command.offset + 8))
        if command.size != SEGMENT_BYTES + count * SECTION_BYTES:
            raise Malformed(f"the segment at byte {command.offset} has the wrong size")
        sections = [self.unpack("<32x2Q", command.offset + SEGMENT_BYTES + index * SECTION_BYTES)
                    for index in range(count)]
        return Segment(name.rstrip(b"\0").decode("latin-1"), range(address, address + size),
                       range(start, start + stored), protection, flags,
                       [range(first, first + length) for first, length in sections], command.offset)

    def _read_path(self, command: Command) -> str:
        (start,) = self.unpack("<I", command.offset + 8)
        text = self.data[command.offset + start:command.offset + command.size]
        return text.split(b"\0")[0].decode("latin-1")

    def _read_code_directory(self, offset: int) -> CodeDirectory:
        magic, flags, first, count, limit, hash_bytes, hash_type, page_shift = (
            self.unpack(">I8x2I8x2I2BxB", offset))
        if magic != CSMAGIC_CODEDIRECTORY:
            raise Malformed("the code directory has the wrong magic number")
        base, size, executable_flags = self.unpack(">3Q", offset + 64)
        hashes = [self.unpack(f"{hash_bytes}s", offset + first + index * hash_bytes)[0]
                  for index in range(count)]
        return CodeDirectory(flags, limit, hash_type, 1 << page_shift, hashes,
                             range(base, base + size), executable_flags, offset)
