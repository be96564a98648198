"""Models as their authors ship them, with shapes and no weights: for `check`, which reads none."""
import json
import struct
from math import prod

from support.stand_ins import core_ml
from support.volunteer import on_terminal, screen

BYTES = {"F32": 4, "I32": 4, "BF16": 2, "F16": 2, "I8": 1}
BLOB = 'BLOBFILE(path = string("@model_path/weights/weight.bin"), offset = uint64(64))'


def conv(name, cout, cin, kernel=(1, 1), groups=1, width=1):
    """The statements of one convolution of the input x."""
    kind = f"tensor<fp16, {[cout, cin, *kernel]}>"
    return (f"{kind} {name} = const()[val = {kind}({BLOB})];\n"
            f"tensor<fp16, [1, {cout}, 1, {width}]> {name}_out = "
            f"conv(groups = int32({groups}), weight = {name}, x = x);\n")


def program(**functions):
    bodies = (f"func {name}<ios18>(tensor<fp16, [1, 8, 1, 1]> x) {{\n{body}}} -> (x);\n"
              for name, body in functions.items())
    return f"program(1.3)\n{{\n{''.join(bodies)}}}"


def compiled(folder, main=None, **functions):
    folder.mkdir(parents=True)
    (folder / "model.mil").write_text(program(**(functions or {"main": main})))
    (folder / "coremldata.bin").touch()
    return folder


def safetensors(path, tensors):
    """`tensors` gives each name's dtype and shape. Their data is a hole in the file."""
    header, end = {"__metadata__": {"format": "pt"}}, 0
    for name, (dtype, shape) in tensors.items():
        start, end = end, end + prod(shape) * BYTES[dtype]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode() + b"  "
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        file.truncate(file.tell() + end)
    return path


def specification(number, body):
    """An .mlmodel with one input, of the kind that the field's number says."""
    field = core_ml.field
    return b"\x08\x07" + field(2, field(1, field(1, b"x"))) + field(number, body)


def shown(*command, status=0):
    """The lines that a terminal shows, which must fit it."""
    ended, text = on_terminal(*command, answer=b"")
    lines = screen(text.rstrip("\n"))
    assert ended == status and max(map(len, lines)) <= 80, text
    return lines
