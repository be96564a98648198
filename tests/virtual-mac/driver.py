"""Calls the stand-ins as a C program would, so that the virtual Mac's own tests can misuse them.

`virtual-mac PROFILE -- python3 driver.py CODE` runs CODE with this module's names. What it passes
to `say` is printed as one line of JSON.
"""

import ctypes
import json
import math
import os
import shutil
import signal
import struct
import sys
import tempfile
import time
from ctypes import byref, c_bool, c_char_p, c_long, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path

ROOT = os.environ.get("ANEFLEET_SYSROOT", "")
UTF8 = 0x08000100
UPTIME_RAW = 8
POISON = b"\xff\x7f"
MIL_TYPE = {"kANEFModelType": "kANEFModelMIL"}
BLOB_TYPES = {"fp16": (1, 16), "uint8": (3, 8), "int8": (4, 8), "int4": (8, 4), "uint1": (9, 1),
              "uint2": (10, 2), "uint4": (11, 4), "uint3": (12, 3), "uint6": (13, 6)}
PATHS = {"libSystem": "/usr/lib/libSystem.B.dylib", "libobjc": "/usr/lib/libobjc.A.dylib"}


def say(value):
    print(json.dumps(value), flush=True)


@cache
def library(name):
    kind = "PrivateFrameworks" if name in ("AppleNeuralEngine", "ANECompiler") else "Frameworks"
    path = PATHS.get(name, f"/System/Library/{kind}/{name}.framework/{name}")
    return ctypes.CDLL(ROOT + path, os.RTLD_NOW | os.RTLD_LOCAL)


def call(where, name, *arguments, returns=c_void_p):
    function = library(where)[name]
    function.restype = returns
    return function(*(c_void_p(a) if isinstance(a, int) else a for a in arguments))


def cf(name, *arguments, returns=c_void_p):
    return call("CoreFoundation", name, *arguments, returns=returns)


def io(name, *arguments, returns=c_uint32):
    return call("IOKit", name, *arguments, returns=returns)


def objc(name, *arguments, returns=c_void_p):
    return call("libobjc", name, *arguments, returns=returns)


def class_named(name):
    library("AppleNeuralEngine")
    return objc("objc_getClass", name.encode())


def selector(name):
    return objc("sel_registerName", name.encode())


def send(receiver, message, *arguments, returns=c_void_p):
    if isinstance(receiver, str):
        receiver = class_named(receiver)
    return objc("objc_msgSend", receiver, selector(message), *arguments, returns=returns)


def pointers(values):
    return (c_void_p * len(values))(*values)


def address(name):
    return ctypes.addressof(c_long.in_dll(library("CoreFoundation"), name))


class Object(int):
    """An object's address, which `wrap` leaves as it is."""


def wrap(value):
    """A Python value as an autoreleased CoreFoundation object."""
    if isinstance(value, Object):
        return value
    if isinstance(value, bool):
        return c_void_p.from_address(address(f"kCFBoolean{value}")).value
    if isinstance(value, int):
        made = cf("CFNumberCreate", None, 4, byref(c_long(value)))
    elif isinstance(value, str):
        made = cf("CFStringCreateWithCString", None, value.encode(), UTF8)
    elif isinstance(value, bytes):
        made = cf("CFDataCreate", None, value, len(value))
    elif isinstance(value, Path):
        path = bytes(value)
        made = cf("CFURLCreateFromFileSystemRepresentation", None, path, len(path), True)
    elif isinstance(value, list):
        made = cf("CFArrayCreate", None, pointers([wrap(v) for v in value]), len(value),
                  address("kCFTypeArrayCallBacks"))
    else:
        made = cf("CFDictionaryCreate", None, pointers([wrap(k) for k in value]),
                  pointers([wrap(v) for v in value.values()]), len(value),
                  address("kCFTypeDictionaryKeyCallBacks"),
                  address("kCFTypeDictionaryValueCallBacks"))
    return send(made, "autorelease")


def unwrap(value):
    if value is None:
        return None
    kind = cf("CFGetTypeID", value)
    if kind == cf("CFStringGetTypeID"):
        return send(value, "UTF8String", returns=c_char_p).decode()
    if kind == cf("CFArrayGetTypeID"):
        count = cf("CFArrayGetCount", value, returns=c_long)
        return [unwrap(cf("CFArrayGetValueAtIndex", value, i)) for i in range(count)]
    if kind == cf("CFDictionaryGetTypeID"):
        return {key: unwrap(cf("CFDictionaryGetValue", value, wrap(key)))
                for key in unwrap(send(value, "allKeys"))}
    number = c_long()
    cf("CFNumberGetValue", value, 4, byref(number))
    return number.value


def clock(which=UPTIME_RAW):
    return call("libSystem", "clock_gettime_nsec_np", which, returns=c_uint64)


def pause(seconds):
    call("libSystem", "nanosleep", (c_long * 2)(*divmod(round(seconds * 1e9), 10**9)), None)


def sysctl(name):
    value, size = ctypes.create_string_buffer(256), c_size_t(256)
    failed = call("libSystem", "sysctlbyname", name.encode(), value, byref(size), None, 0,
                  returns=ctypes.c_int)
    return None if failed else value.raw[:size.value]


def temporary_folder():
    path = ctypes.create_string_buffer(1024)
    call("libSystem", "confstr", 65537, path, 1024)
    return Path(path.value.decode())


def services(kind):
    iterator = c_uint32()
    matching = io("IOServiceMatching", kind.encode(), returns=c_void_p)
    io("IOServiceGetMatchingServices", 0, matching, byref(iterator))
    found = list(iter(lambda: io("IOIteratorNext", iterator), 0))
    io("IOObjectRelease", iterator)
    return found


def smc(command=5):
    """The result byte and the watts of one reading of PSTR."""
    [service] = services("AppleSMC")
    connection = c_uint32()
    task = c_uint32.in_dll(library("libSystem"), "mach_task_self_")
    io("IOServiceOpen", service, task, 0, byref(connection))
    reply = ctypes.create_string_buffer(80)
    io("IOConnectCallStructMethod", connection, 2,
       struct.pack("<I24xI10xB37x", 0x50535452, 4, command), 80, reply, byref(c_size_t(80)))
    io("IOServiceClose", connection)
    io("IOObjectRelease", service)
    return struct.unpack_from("<40xB7xf", reply)


def halves(numbers):
    return struct.pack(f"<{len(numbers)}e", *numbers)


def pack(numbers, bits):
    """Integers of that many bits, each byte filled from its lowest bit."""
    whole = sum(number % 2**bits << bits * i for i, number in enumerate(numbers))
    return whole.to_bytes(-(-bits * len(numbers) // 8), "little")


def blob(*records):
    """A weight file of (type code, bytes) records, which may add a count of padding bits."""
    file = struct.pack("<II56x", len(records), 2)
    for code, data, *padding in records:
        file += bytes(-len(file) % 64)
        file += struct.pack("<IIQQQ32x", 0xDEADBEEF, code, len(data), len(file) + 64,
                            sum(padding)) + data
    return file


class Mil:
    """Writes MIL in one dialect."""

    def __init__(self, dialect="ios18", width=1):
        self.dialect = dialect
        self.width = width
        self.lines = []
        self.functions = []
        self.records = []

    def type(self, element, *dims):
        if not dims and self.dialect == "ios18":
            return element
        return f"tensor<{element}, {list(dims)}>"

    def literal(self, element, value):
        dims, inner = [], value
        while isinstance(inner, list):
            dims, inner = [*dims, len(inner)], inner[0]
        return f"{self.type(element, *dims)}({json.dumps(value)})"

    def stored(self, element, dims, code, data, padding_bits=0):
        offset = 64 + sum(64 + len(old) + -len(old) % 64 for _, old, _ in self.records)
        self.records.append((code, data, padding_bits))
        path = self.literal("string", "@model_path/weights/weight.bin")
        return (f"{self.type(element, *dims)}(BLOBFILE(path = {path}, "
                f"offset = {self.literal('uint64', offset)}))")

    def tensor(self, element, dims, numbers):
        """Stores the numbers as Apple's writer would."""
        code, bits = BLOB_TYPES[element]
        data = halves(numbers) if element == "fp16" else pack(numbers, bits)
        return self.stored(element, dims, code, data, -bits * len(numbers) % 8)

    def add(self, result, operation, attributes=None, **inputs):
        """`result` is a type, or the dimensions of an FP16 tensor, or None."""
        name = f"v{len(self.lines)}"
        if isinstance(result, list):
            result = self.type("fp16", *result)
        attributes = {"name": self.literal("string", name), **(attributes or {})}
        round_, square = (", ".join(f"{k} = {v}" for k, v in part.items())
                          for part in (inputs, attributes))
        self.lines.append(f"{f'{result} {name} = ' if result else ''}"
                          f"{operation}({round_})[{square}];")
        return name

    def const(self, literal):
        return self.add(literal[:literal.index("(")], "const", {"val": literal})

    def weight(self, cout, cin, numbers=None):
        data = halves(numbers) if numbers else halves([1]) * (cout * cin)
        return self.const(self.stored("fp16", [cout, cin, 1, 1], 1, data))

    def conv(self, x, weight, cout):
        settings = {"strides": [1, 1], "dilations": [1, 1], "pad": [0, 0, 0, 0], "groups": 1}
        return self.add([1, cout, 1, self.width], "conv", x=x, weight=weight,
                        pad_type=self.const(self.literal("string", "valid")),
                        **{k: self.const(self.literal("int32", v)) for k, v in settings.items()})

    def function(self, inputs, outputs, name="main"):
        """`inputs` gives each name a type, or a count of channels."""
        declared = ", ".join(
            f"{t if isinstance(t, str) else self.type('fp16', 1, t, 1, self.width)} {n}"
            for n, t in inputs.items())
        self.functions.append("\n".join([f"func {name}<{self.dialect}>({declared}) {{",
                                         *self.lines, f"}} -> ({', '.join(outputs)});"]))
        self.lines = []
        return self

    def files(self):
        string = self.type("string")
        version = "1.3" if self.dialect == "ios18" else "1.0"
        text = "\n".join([
            f"program({version})",
            f'[buildInfo = dict<{string}, {string}>({{{{"coremlc-version", "3505.4.1"}}}})]',
            "{", *self.functions, "}"])
        return text, blob(*self.records)


def plain(cout=2, cin=3, numbers=None, dialect="ios18", width=1):
    mil = Mil(dialect, width)
    return mil.function({"x": cin}, [mil.conv("x", mil.weight(cout, cin, numbers), cout)]).files()


def row_stride(width):
    return 2 * width + -2 * width % 64


class Surface:
    """A tensor, poisoned and then filled with `numbers`: for each channel a number, or a row."""

    def __init__(self, channels, numbers=(), stride=64):
        self.channels, self.stride = channels, stride
        self.size = channels * stride
        self.reference = call("IOSurface", "IOSurfaceCreate",
                              wrap({"IOSurfaceWidth": self.size, "IOSurfaceHeight": 1}))
        self.wrapper = Object(send("_ANEIOSurfaceObject", "objectWithIOSurface:", self.reference))
        cf("CFRelease", self.reference)
        self.base = call("IOSurface", "IOSurfaceGetBaseAddress", self.reference)
        self.write(numbers)

    def lock(self, verb="Lock", options=0):
        call("IOSurface", "IOSurface" + verb, self.reference, options, None)

    def write(self, numbers):
        self.lock()
        ctypes.memmove(self.base, POISON * (self.size // 2), self.size)
        for channel, number in enumerate(numbers):
            row = halves(number if isinstance(number, list) else [number])
            ctypes.memmove(self.base + channel * self.stride, row, len(row))
        self.lock("Unlock")

    def read(self, column=0):
        """One number for each channel; None where the poison is still there."""
        cells = (ctypes.string_at(self.base + channel * self.stride + 2 * column, 2)
                 for channel in range(self.channels))
        return [None if cell == POISON else struct.unpack("<e", cell)[0] for cell in cells]


def request(inputs, outputs, procedure=0, first_input=0, first_output=0):
    sides = [wrap(part) for surfaces, first in ((inputs, first_input), (outputs, first_output))
             for part in ([surface.wrapper for surface in surfaces],
                          list(range(first, first + len(surfaces))))]
    return send("_ANERequest", "requestWithInputs:inputIndices:outputs:outputIndices:"
                "weightsBuffer:perfStats:procedureIndex:", *sides, None, None, wrap(procedure))


class Refused(Exception):
    """A call returned false. The argument is the error's description, or None."""


def checked(receiver, message, *arguments):
    error = c_void_p()
    if not send(receiver, message, *arguments, byref(error), returns=c_bool):
        raise Refused(unwrap(send(error.value, "description")))


class Model:
    """The client route. A `with` block compiles and loads, and cleans up after itself."""

    def __init__(self, files, folder=None):
        self.files = files
        self.folder = folder or Path(tempfile.mkdtemp(dir=temporary_folder()))
        self.client = send("_ANEClient", "sharedConnection")
        self.model = send("_ANEModel", "modelAtURL:key:", wrap(self.folder), wrap("key"))
        self.options = wrap(MIL_TYPE)
        self.stage()

    def stage(self):
        (self.folder / "weights").mkdir(parents=True, exist_ok=True)
        (self.folder / "model.mil").write_text(self.files[0])
        (self.folder / "weights/weight.bin").write_bytes(self.files[1])

    def step(self, verb):
        checked(self.client, f"{verb}Model:options:qos:error:", self.model, self.options, 21)
        return self

    def evaluate(self, bound):
        checked(self.client, "evaluateWithModel:options:request:qos:error:", self.model,
                self.options, bound, 33)

    def purge(self):
        send(self.client, "purgeCompiledModel:", self.model)

    def attributes(self):
        return unwrap(send(self.model, "modelAttributes"))

    def run(self, numbers, cout):
        output = Surface(cout)
        self.evaluate(request([Surface(len(numbers), numbers)], [output]))
        return output.read()

    def __enter__(self):
        try:
            return self.step("compile").step("load")
        except Refused:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if send(self.model, "state") == 3:
            self.step("unload")
        self.purge()
        shutil.rmtree(self.folder, ignore_errors=True)


class MemoryModel(Model):
    """The in-memory route."""

    def __init__(self, files, entry=None):
        self.files = files
        weights = {"@model_path/weights/weight.bin": entry or {"data": files[1]}}
        descriptor = send("_ANEInMemoryModelDescriptor", "modelWithMILText:weights:optionsPlist:",
                          wrap(files[0].encode()), wrap(weights), None)
        self.model = send("_ANEInMemoryModel", "inMemoryModelWithDescriptor:", descriptor)
        self.folder = Path(unwrap(send(self.model, "localModelPath")))
        self.options = wrap({})
        self.stage()

    def step(self, verb):
        if verb == "unload":
            checked(self.model, "unloadWithQoS:error:", 21)
        else:
            checked(self.model, f"{verb}WithQoS:options:error:", 21, self.options)
        return self

    def evaluate(self, bound):
        checked(self.model, "evaluateWithQoS:options:request:error:", 33, self.options, bound)

    def purge(self):
        send(self.model, "purgeCompiledModel")


def attempt(action, *arguments):
    """What the action returns, or the description of the error that it met."""
    try:
        return action(*arguments)
    except Refused as refusal:
        return refusal.args[0]


def once(files, numbers=(1, 1, 1), cout=2, route=Model):
    """The output of one walk of the whole path, or the error that ended it."""
    def walk():
        with route(files) as model:
            return model.run(numbers, cout)
    return attempt(walk)


def columns(files, rows, cout, wanted, route=Model):
    """The `wanted` columns of the output for an input of `rows`, or the error."""
    def walk():
        stride = row_stride(len(rows[0]))
        with route(files) as model:
            output = Surface(cout, stride=stride)
            model.evaluate(request([Surface(len(rows), rows, stride)], [output]))
            return [output.read(column) for column in wanted]
    return attempt(walk)


def run_rows(model, rows, shape, procedure=0):
    """The rows of an output of that shape. A row is the last axis of a tensor of any rank."""
    output = Surface(math.prod(shape[:-1]), stride=row_stride(shape[-1]))
    model.evaluate(request([Surface(len(rows), rows, row_stride(len(rows[0])))], [output],
                           procedure, procedure, procedure))
    return list(zip(*map(output.read, range(shape[-1]))))


def calls_us(files, cin, cout, calls, width=1):
    """The times of consecutive calls to a warm engine."""
    stride = row_stride(width)
    with Model(files) as model:
        bound = request([Surface(cin, [0] * cin, stride)], [Surface(cout, stride=stride)])
        warm_ns = clock() + 450_000_000
        while clock() < warm_ns:
            model.evaluate(bound)
        times = []
        for _ in range(calls):
            started = clock()
            model.evaluate(bound)
            times.append((clock() - started) / 1000)
    return times


def median_us(files, cin, cout, calls=41, width=1):
    return sorted(calls_us(files, cin, cout, calls, width))[calls // 2]


def spawn(code):
    """Starts another process of this driver, and returns its id."""
    arguments = [sys.executable, "-BS", __file__, code]
    return os.posix_spawn(sys.executable, arguments, os.environ)


def finish(process):
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def hangs(code):
    """Whether the code, in a process of its own, stays asleep. Its temporary files are removed."""
    process, asleep = spawn(code), 0
    while asleep < 10 and os.waitpid(process, os.WNOHANG)[0] == 0:
        time.sleep(0.02)
        asleep = asleep + 1 if ") S " in Path(f"/proc/{process}/stat").read_text() else 0
    if asleep == 10:
        os.kill(process, signal.SIGKILL)
        finish(process)
    for left in temporary_folder().iterdir():
        shutil.rmtree(left)
    return asleep == 10


def main(code):
    """The code may pop the pool that it is given, from the list `pools`."""
    pools = [objc("objc_autoreleasePoolPush")]
    exec(code, {**globals(), "pools": pools})
    for pool in pools:
        objc("objc_autoreleasePoolPop", pool)


if __name__ == "__main__":
    main(sys.argv[1])
