"""Models of real size, written as fast as the disk takes them."""
import random
from math import log2, sqrt

from support.mil.builder import Builder, Constant, Payload
from support.mil.elements import pack
from support.mil.program import IOS18
from support.mil.tensors import Tensor, Type, literal

FUNCTIONS = {"infer": 1, "prefill": 64}
STEPS = (-4, -3, -2, -1, 1, 2, 3, 4)
RMS_STEP = sqrt(sum(step**2 for step in STEPS) / len(STEPS))
PERIOD = 65537  # a prime above any count of rows, so that no two rows start at one place in it


def random_pattern(draw, element, values):
    """PERIOD elements, drawn from a power of two of values."""
    choices, packed = draw.randbytes(PERIOD), [pack(element, [value]) for value in values]
    size = len(packed[0])
    pattern = bytearray(PERIOD * size)
    for place in range(size):
        pattern[place::size] = choices.translate(
            bytes(packed[byte % len(values)][place] for byte in range(256)))
    return pattern


def projection(model, draw, cout, cin, bits, holes):
    """A 1x1 weight that shrinks its input to between a quarter and a half."""
    dims, unit = (cout, cin, 1, 1), 2.0**(-2 - int(log2(RMS_STEP * sqrt(cin))))
    values = [step * unit for step in STEPS]

    def blob(element, pattern):
        return model.filled(element, dims, b"" if holes else pattern)

    if bits == 16:
        return Constant.of(blob("fp16", random_pattern(draw, "fp16", values)))
    if bits == 8:
        operation, data = "affine_dequantize", blob("int8", random_pattern(draw, "int8", STEPS))
        operands = {"quantized_data": data, "scale": literal(unit, "fp16"),
                    "zero_point": literal(0, "int8"), "axis": literal(0)}
    else:
        operation, data = "lut_to_dense", blob(f"uint{bits}", draw.randbytes(PERIOD))
        operands = {"indices": data, "lut": model.blob(
            Tensor("fp16", (1, 1, 1, 1, 2**bits, 1), values * (2**bits // len(values))))}
    return Constant(f"constexpr_{operation}", Type("fp16", dims), operands, Payload.of(data.type),
                    (1,) * len(dims))


def feed_forward(folder, layers, hidden=2048, width=8192, functions=FUNCTIONS, bits=16,
                 holes=False, dialect=IOS18, seed=0):
    """Saves `layers` of x + down(relu(gate(x)) * up(x)), and returns the folder.

    Without the sum, each layer would square the size of its input, and a few would leave FP16.
    `functions` gives the W of each one's input, [1, hidden, 1, W]; they share the blobs.
    `bits` is 16, 8 for int8, or 3, 4 or 6 for a palette, which needs iOS 18.
    With `holes` the blobs are all zeros, and take no room on the disk.
    """
    model, draw = Builder(dialect), random.Random(seed)
    weights = [[projection(model, draw, *sizes, bits, holes)
                for sizes in [(width, hidden), (width, hidden), (hidden, width)]]
               for _ in range(layers)]
    for name, columns in functions.items():
        function = model.function(name)
        x = function.input((1, hidden, 1, columns))
        for gate, up, down in weights:
            opened = function.like("relu", function.conv(x, gate))
            inner = function.like("mul", opened, y=function.conv(x, up))
            x = function.like("add", x, y=function.conv(inner, down))
        function.output(x)
    return model.save(folder)
