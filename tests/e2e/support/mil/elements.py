"""The element types, and their bytes."""
import struct
from typing import NamedTuple, Optional

from support.mil.errors import require


class Element(NamedTuple):
    bits: Optional[int]
    letter: Optional[str]  # for `struct`, which has none for less than a byte
    blob_code: Optional[int]
    protobuf_code: int


ELEMENTS = {
    "bool": Element(None, None, None, 1), "string": Element(None, None, None, 2),
    "fp16": Element(16, "e", 1, 10), "fp32": Element(32, "f", 2, 11),
    "int4": Element(4, None, 8, 25), "int8": Element(8, "b", 4, 21),
    "int16": Element(16, "h", 6, 22), "int32": Element(32, "i", 14, 23),
    "uint1": Element(1, None, 9, 37), "uint2": Element(2, None, 10, 36),
    "uint3": Element(3, None, 12, 39), "uint4": Element(4, None, 11, 35),
    "uint6": Element(6, None, 13, 38), "uint8": Element(8, "B", 3, 31),
    "uint16": Element(16, "H", 7, 32), "uint32": Element(32, "I", 15, 33),
    "uint64": Element(64, "Q", None, 34)}
FLOATS = ("fp16", "fp32")


def bits_of(element):
    return ELEMENTS[element].bits


def size_in_bytes(element, count):
    return (count * bits_of(element) + 7) // 8


def unused_bits(element, count):
    return -count * bits_of(element) % 8


def range_of(element):
    size = 2**bits_of(element)
    return range(size) if element.startswith("u") else range(-size // 2, size // 2)


def pack(element, values):
    """Elements of less than a byte fill each byte from its lowest bit, and may straddle two."""
    bits, letter = ELEMENTS[element][:2]
    if letter:
        return struct.pack(f"<{len(values)}{letter}", *values)
    digits = "".join(f"{value % 2**bits:0{bits}b}" for value in reversed(values))
    return int(digits or "0", 2).to_bytes(size_in_bytes(element, len(values)), "little")


def unpack(element, data, count):
    bits, letter = ELEMENTS[element][:2]
    require(len(data) == size_in_bytes(element, count),
            f"{len(data)} bytes cannot hold exactly {count} of {element}")
    if letter:
        return list(struct.unpack(f"<{count}{letter}", data))
    digits = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"
    ends = range(len(digits), len(digits) - count * bits, -bits)
    values, limit = (int(digits[end - bits:end], 2) for end in ends), range_of(element).stop
    return [value if value < limit else value - 2**bits for value in values]


def rounded(element, values):
    """The nearest numbers of a floating type."""
    require(element in FLOATS, f"{element} is no floating type")
    return unpack(element, pack(element, values), len(values))
