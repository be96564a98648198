"""The weight file, exactly as the StorageWriter of coremltools lays it out."""
import struct
from math import prod
from typing import NamedTuple

from support.mil.elements import ELEMENTS, size_in_bytes, unused_bits
from support.mil.errors import require

HEAD = struct.Struct("<II56x")
RECORD = struct.Struct("<IIQQQ32x")
VERSION, SENTINEL, ALIGNMENT = 2, 0xDEADBEEF, 64
CHUNK_BYTES = 2**22


class Record(NamedTuple):
    sentinel: int
    code: int
    size: int
    data_offset: int
    unused_bits: int


def aligned(offset):
    return offset + -offset % ALIGNMENT


def record_for(kind, offset):
    count = prod(kind.dims)
    return Record(SENTINEL, ELEMENTS[kind.element].blob_code, size_in_bytes(kind.element, count),
                  offset + RECORD.size, unused_bits(kind.element, count))


class Reader:
    """Refuses gaps, stray bytes and a wrong count. It reads a blob's data only when asked."""

    def __init__(self, path):
        require(path.is_file(), f"{path.name} is missing")
        self.path, self.records = path, {}
        head = self.read(0, HEAD.size)
        count, end = HEAD.unpack(head)[0], HEAD.size
        require(head == HEAD.pack(count, VERSION), "the weight file's head is wrong")
        for _ in range(count):
            offset = aligned(end)
            require(not any(self.read(end, offset - end)), f"stray bytes before {offset}")
            raw = self.read(offset, RECORD.size)
            record = self.records[offset] = Record(*RECORD.unpack(raw))
            require(raw == RECORD.pack(*record) and record.sentinel == SENTINEL
                    and record.data_offset == offset + RECORD.size,
                    f"the record at {offset} is wrong")
            end = record.data_offset + record.size
        require(end == path.stat().st_size,
                f"{count} blobs end at {end}, and the file at {path.stat().st_size}")

    def read(self, offset, size):
        with self.path.open("rb") as file:
            file.seek(offset)
            data = file.read(size)
        require(len(data) == size, f"the weight file ends before {offset + size}")
        return data

    def check(self, kind, offset):
        record = self.records.get(offset)
        require(record == record_for(kind, offset), f"{kind} at {offset} has the record {record}")
        last = self.read(record.data_offset + record.size - 1, 1)[0]
        require(last >> (8 - record.unused_bits) == 0, f"unused bits are set at {offset}")

    def data(self, offset):
        return self.read(self.records[offset].data_offset, self.records[offset].size)


class Writer:
    def __init__(self):
        self.blobs, self.end = [], HEAD.size

    def add(self, kind, pattern):
        """The offset of a blob that repeats those bytes, or is a hole if there are none."""
        offset = aligned(self.end)
        record = record_for(kind, offset)
        self.blobs.append((offset, record, pattern))
        self.end = record.data_offset + record.size
        return offset

    def save(self, path):
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            file.write(HEAD.pack(len(self.blobs), VERSION))
            for offset, record, pattern in self.blobs:
                file.seek(offset)
                file.write(RECORD.pack(*record))
                if pattern:
                    repeats = min(record.size, CHUNK_BYTES) // len(pattern) or 1
                    chunk = memoryview(pattern * repeats)
                    for done in range(0, record.size, len(chunk)):
                        file.write(chunk[:record.size - done])
            file.truncate(self.end)
