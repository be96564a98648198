"""Core ML for the code that driver.py runs, which starts with `from core_ml import *`."""

import ctypes
import json
import math
import os
import re
import shutil
import struct
import tempfile
import threading
from contextlib import contextmanager
from ctypes import byref, c_bool, c_int32, c_long, c_void_p
from pathlib import Path

from driver import (BLOB_TYPES, Model, Object, Refused, attempt, call, clock, halves, library,
                    objc, pack, pause, plain, send, temporary_folder, unwrap, wrap)

FLOAT16 = 65552
CPU, CPU_AND_GPU, ALL, CPU_AND_ENGINE = range(4)
GLOBAL_BLOCK, STACK_BLOCK = 0x50000000, 0x40000000
ELEMENTS = {"bool": 1, "string": 2, "fp16": 10, "int8": 21, "int32": 23, "uint8": 31, "uint32": 33,
            "int4": 25, "uint4": 35, "uint2": 36, "uint1": 37, "uint6": 38, "uint3": 39}
TYPE = r"(?:state<)?tensor<\w+, \[[\d, ]*\]>+|\w+"


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def field(number, *parts):
    """A varint field, or a length-delimited one of those parts."""
    if parts and isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0]) if parts[0] else b""
    data = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(data)) + data


def entry(number, key, *value):
    return field(number, field(1, key), field(2, *value))


def items(text):
    """Splits at the commas that are in no brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([<") - (character in ")]>")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part]


def read_type(text):
    element, dims = re.fullmatch(r"(?:state<)?(?:tensor<)?(\w+)(?:, (.*\]))?>*", text).groups()
    return element, json.loads(dims or "[]")


def encode_type(text):
    element, dims = read_type(text)
    tensor = field(1, field(1, ELEMENTS[element]), field(2, len(dims)),
                   *(field(3, field(1, field(1, size))) for size in dims))
    return field(5, field(1, tensor)) if text.startswith("state") else tensor


def encode_value(text):
    kind, content = re.fullmatch(rf"({TYPE})\((.*)\)", text).groups()
    if content.startswith("BLOBFILE"):
        path, offset = re.search(r'"(.*)".*\((\d+)\)', content).groups()
        return field(2, encode_type(kind)) + field(5, field(1, path), field(2, int(offset)))
    element, value = read_type(kind)[0], json.loads(content)
    values = [value]
    while isinstance(values[0], list):
        values = sum(values, [])
    if element == "string":
        immediate = field(4, field(1, value))
    elif element in ("int32", "bool"):
        immediate = field(2 if element == "int32" else 3, field(1, *map(varint, values)))
    else:
        bits = 32 if element == "uint32" else BLOB_TYPES[element][1]
        immediate = field(7, field(1, halves(values) if element == "fp16" else pack(values, bits)))
    return field(2, encode_type(kind)) + field(3, field(1, immediate))


def encode_binding(text):
    return field(1, field(2, encode_value(text)) if "(" in text else field(1, text))


def encode_operation(line):
    kind, name, operation, inputs, attributes = re.fullmatch(
        rf"(?:({TYPE}) (\w+) = )?(\w+)\((.*?)\)\[(name.*)\];", line).groups()
    inputs, attributes = (sorted(item.split(" = ", 1) for item in items(part))
                          for part in (inputs, attributes))
    return field(3, field(1, operation),
                 *(entry(2, key, *map(encode_binding, items(v[1:-1] if v[0] == "(" else v)))
                   for key, v in inputs),
                 entry(3, name, encode_type(kind)) if name else b"",
                 *(entry(5, key, encode_value(value)) for key, value in attributes))


def encode_feature(number, name, kind, colours=None):
    dims = read_type(kind)[1]
    array = field(1, *map(varint, dims)) + field(2, FLOAT16)
    if colours:
        described = field(4, field(1, dims[3]), field(2, dims[2]), field(3, colours))
    else:
        described = field(8, field(1, array)) if kind.startswith("state") else field(5, array)
    return field(number, field(1, name), field(3, described))


def specification(text, images=None, default=None):
    """What coremltools makes of the text of a driver.Mil. `images` gives inputs a colour space."""
    version, opset = (9, "CoreML8") if "<ios18>" in text else (7, "CoreML6")
    description, functions = b"", b""
    for name, inputs, body, outputs in re.findall(
            r"func (\w+)<\w+>\((.*?)\) \{\n(.*?)\n\} -> \((.*?)\);", text, re.S):
        inputs = [item.rsplit(" ", 1)[::-1] for item in items(inputs)]
        kinds = {result: kind for kind, result in re.findall(rf"^({TYPE}) (\w+) =", body, re.M)}
        block = [*(field(2, output) for output in items(outputs)),
                 *map(encode_operation, body.splitlines())]
        functions += entry(2, name, *(entry(1, n, encode_type(kind)) for n, kind in inputs),
                           field(2, opset), entry(3, opset, *block))
        as_input, as_output, as_state = (2, 3, 6) if default else (1, 10, 13)
        features = b"".join([
            *(encode_feature(as_state if kind.startswith("state") else as_input, n, kind,
                             (images or {}).get(n)) for n, kind in inputs),
            *(encode_feature(as_output, n, kinds[n]) for n in items(outputs))])
        description += field(20, field(1, name), features) if default else features
    description += field(21, default) if default else b""
    return field(1, version) + field(2, description) + field(502, field(1, 1), functions)


def write_package(folder, model, weights):
    data = folder / "Data/com.apple.CoreML"
    (data / "weights").mkdir(parents=True)
    (data / "model.mlmodel").write_bytes(model)
    (data / "weights/weight.bin").write_bytes(weights)
    (folder / "Manifest.json").write_text(json.dumps({
        "fileFormatVersion": "1.0.0", "rootModelIdentifier": "model.mlmodel", "itemInfoEntries": {
            name: {"author": "com.apple.CoreML", "description": "", "name": name,
                   "path": f"com.apple.CoreML/{name}"} for name in ("model.mlmodel", "weights")}}))


def ml(name):
    library("CoreML")
    return objc("objc_getClass", name.encode())


def get(receiver, *messages):
    for message in messages:
        receiver = send(receiver, message)
    return receiver


def made(receiver, message, *arguments):
    error = c_void_p()
    result = send(receiver, message, *arguments, byref(error))
    if not result:
        raise Refused(unwrap(send(error.value, "description")))
    return result


def initialised(name, message, *arguments):
    return Object(send(made(send(ml(name), "alloc"), message, *arguments), "autorelease"))


def remove_cache():
    shutil.rmtree(Path(os.environ["HOME"], "Library/Caches"), ignore_errors=True)


@contextmanager
def compiled(files, change=lambda package: None, **described):
    """The .mlmodelc of a package. `files` holds MIL text or a specification, and weights."""
    text, weights = files
    with tempfile.TemporaryDirectory(dir=temporary_folder()) as scratch:
        package = Path(scratch, "model.mlpackage")
        model = text if isinstance(text, bytes) else specification(text, **described)
        write_package(package, model, weights)
        change(package)
        url = made(ml("MLModel"), "compileModelAtURL:error:", wrap(package))
    folder = Path(unwrap(send(url, "path")))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        remove_cache()


class PackageModel(Model):
    """The client route, on a folder that Core ML compiled and that has been moved."""

    def __init__(self, files):
        with compiled(files) as folder:
            super().__init__(files, folder.rename(folder.with_name("moved")))

    def stage(self):
        pass


def configuration(units=CPU_AND_ENGINE, function=None):
    result = get(ml("MLModelConfiguration"), "new", "autorelease")
    send(result, "setComputeUnits:", units)
    if function:
        send(result, "setFunctionName:", wrap(function))
    return result


def load(folder, units=CPU_AND_ENGINE, function=None):
    return made(ml("MLModel"), "modelWithContentsOfURL:configuration:error:", wrap(folder),
                configuration(units, function))


def array(shape, numbers=(), kind=FLOAT16):
    result = initialised("MLMultiArray", "initWithShape:dataType:error:", wrap(shape), kind)
    ctypes.memmove(send(result, "dataPointer"), halves(numbers), 2 * len(numbers))
    return result


def first_column(values):
    """One number for each channel of an array of rank 4."""
    base, stride = send(values, "dataPointer"), unwrap(send(values, "strides"))[1]
    return [struct.unpack("<e", ctypes.string_at(base + 2 * stride * channel, 2))[0]
            for channel in range(unwrap(send(values, "shape"))[1])]


def rows_of(values):
    """The rows of an array of rank 2 or more."""
    base, stride = send(values, "dataPointer"), unwrap(send(values, "strides"))[-2]
    *outer, width = unwrap(send(values, "shape"))
    return [struct.unpack(f"<{width}e", ctypes.string_at(base + 2 * stride * row, 2 * width))
            for row in range(math.prod(outer))]


def predict(model, inputs, backings=None, state=None):
    """The outputs' arrays, by name."""
    features = initialised("MLDictionaryFeatureProvider", "initWithDictionary:error:", wrap(inputs))
    options = get(ml("MLPredictionOptions"), "new", "autorelease")
    if backings:
        send(options, "setOutputBackings:", wrap(backings))
    message, *states = ("usingState:", state) if state else ("",)
    outputs = made(model, f"predictionFromFeatures:{message}options:error:", features, *states,
                   options)
    return {name: send(send(outputs, "featureValueForName:", wrap(name)), "multiArrayValue")
            for name in unwrap(get(outputs, "featureNames", "allObjects"))}


def predict_once(files, numbers=(1, 1, 1), units=CPU_AND_ENGINE):
    """The output of one walk through Core ML at width 1, or the error that ended it."""
    def walk():
        with compiled(files) as folder:
            inputs = {"x": array([1, len(numbers), 1, 1], numbers)}
            return first_column(*predict(load(folder, units), inputs).values())
    return attempt(walk)


def predict_us(cout, cin, width, units):
    with compiled(plain(cout, cin, width=width)) as folder:
        model, inputs = load(folder, units), {"x": array([1, cin, 1, width])}
        predict(model, inputs)
        started = clock()
        predict(model, inputs)
        return (clock() - started) / 1000


def video(name, *arguments, returns=c_void_p):
    return call("CoreVideo", "CVPixelBuffer" + name, *arguments, returns=returns)


def pixel_buffer(code, *rows, pixel_size=4):
    """The caller owns it."""
    buffer = c_void_p()
    video("Create", None, len(rows[0]) // pixel_size, len(rows), int.from_bytes(code, "big"), None,
          byref(buffer))
    video("LockBaseAddress", buffer, 0)
    for index, row in enumerate(rows):
        start = video("GetBaseAddress", buffer) + index * video("GetBytesPerRow", buffer)
        ctypes.memmove(start, row, len(row))
    video("UnlockBaseAddress", buffer, 0)
    return buffer.value


def image_value(buffer):
    return Object(send(ml("MLFeatureValue"), "featureValueWithPixelBuffer:", buffer))


HANDLER = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)


class Descriptor(ctypes.Structure):
    _fields_ = [("reserved", c_long), ("size", c_long), ("signature", ctypes.c_char_p)]


class Block(ctypes.Structure):
    _fields_ = [("kind", c_void_p), ("flags", c_int32), ("reserved", c_int32), ("invoke", HANDLER),
                ("descriptor", ctypes.POINTER(Descriptor))]


class Completion:
    """A block that keeps what it is given."""

    def __init__(self, kind="Global", flags=GLOBAL_BLOCK, size=32, signature=b"v24@?0@8@16",
                 retains=True):
        self.answer, self.retains = None, retains
        symbol = c_long.in_dll(library("libSystem"), f"_NSConcrete{kind}Block")
        self.block = Block(ctypes.addressof(symbol), flags, 0, HANDLER(self.handle),
                           ctypes.pointer(Descriptor(0, size, signature)))

    def handle(self, block, result, error):
        self.is_copy = block != ctypes.addressof(self.block)
        self.is_elsewhere = threading.get_native_id() != os.getpid()
        self.answer = (objc("objc_retain", result) if self.retains else result,
                       unwrap(send(error, "description")))

    def wait(self, receiver, message, *arguments):
        """The result, autoreleased; None if a minute goes by."""
        send(receiver, message, *arguments, byref(self.block))
        for _ in range(60):
            if self.answer:
                break
            pause(1)
        result, error = self.answer or (None, None)
        if error:
            raise Refused(error)
        return send(result, "autorelease") if self.retains else result


def plan(folder, units=CPU_AND_ENGINE, function=None, completion=None):
    return (completion or Completion()).wait(
        ml("MLComputePlan"), "loadContentsOfURL:configuration:completionHandler:", wrap(folder),
        configuration(units, function))


def devices(made_plan, function="main"):
    """The device of each operator that has one."""
    functions = get(made_plan, "modelStructure", "program", "functions")
    operations = get(send(functions, "objectForKey:", wrap(function)), "block", "operations")
    found = {}
    for index in range(send(operations, "count")):
        operation = send(operations, "objectAtIndex:", index)
        usage = send(made_plan, "computeDeviceUsageForMLProgramOperation:", operation)
        for name in ("CPU", "GPU", "NeuralEngine"):
            if usage and send(send(usage, "preferredComputeDevice"), "isKindOfClass:",
                              ml(f"ML{name}ComputeDevice"), returns=c_bool):
                found[unwrap(send(operation, "operatorName"))] = name
    return found


def planned(files, units=CPU_AND_ENGINE):
    """The devices, or the error; None if the plan never comes."""
    def walk():
        with compiled(files) as folder:
            result = plan(folder, units)
            return result and devices(result)
    return attempt(walk)
