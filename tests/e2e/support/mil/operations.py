"""The operations that compute. Each takes tensors, under MIL's names for them.

A sum is exact until its one rounding, so the order of its terms cannot change it.
"""
import itertools
import operator
from dataclasses import dataclass
from math import fsum, prod

from support.mil.elements import rounded
from support.mil.errors import require
from support.mil.tensors import Tensor, broadcast, common_dims, joined, take, transposed


@dataclass
class State:
    content: Tensor


def result(inputs, dims, values):
    elements = {tensor.element for tensor in inputs if tensor}
    require(len(elements) == 1, f"the operands mix {sorted(elements)}")
    return Tensor(inputs[0].element, dims, rounded(inputs[0].element, values))


def dot(first, second, start=0):
    return fsum([start, *map(operator.mul, first, second)])


def biases(bias, cout):
    require(not bias or bias.dims == (cout,), f"the bias is not {cout} long")
    return bias.values if bias else [0] * cout


def integers(given, count, default):
    require(not given or given.type[:2] == ("int32", (count,)), f"{given} is not {count} integers")
    return given.values if given else [default] * count


def windows(size, side, stride, dilation, pad_type, pads):
    """For each output along one axis, the inputs that it reads. Some lie in the padding."""
    span = (side - 1) * dilation + 1
    needed = max(0, (size - 1) // stride * stride + span - size)
    less, more = needed // 2, needed - needed // 2
    before, after = {"valid": (0, 0), "custom": pads, "same": (less, more),
                     "same_lower": (more, less)}[pad_type]
    return [range(first, first + span, dilation)
            for first in range(-before, size + after - span + 1, stride)]


def conv(x, weight, bias=None, strides=None, pad_type=None, pad=None, dilations=None, groups=None):
    (batch, channels, *sizes), (cout, cin, *sides) = x.dims, weight.dims
    groups, rank = groups.item("int32") if groups else 1, len(sizes)
    require(rank == len(sides) and channels == cin * groups and cout % groups == 0,
            f"{weight.dims} in {groups} groups does not fit {x.dims}")
    pads = integers(pad, 2 * rank, 0)
    axes = list(map(windows, sizes, sides, integers(strides, rank, 1), integers(dilations, rank, 1),
                    [pad_type.item("string") if pad_type else "valid"] * rank,
                    zip(pads[::2], pads[1::2])))
    places = list(itertools.product(*map(range, sizes)))
    planes = [dict(zip(places, plane)) for plane in x.rows(len(places))]
    filters, values = list(zip(weight.rows(cin * prod(sides)), biases(bias, cout))), []
    for item, group in itertools.product(range(batch), range(groups)):
        patches = [[plane.get(place, 0) for plane in planes[item * channels + group * cin:][:cin]
                    for place in itertools.product(*window)] for window in itertools.product(*axes)]
        values += [dot(row, patch, start) for row, start
                   in filters[group * cout // groups:][:cout // groups] for patch in patches]
    return result([x, weight, bias], (batch, cout, *map(len, axes)), values)


def linear(x, weight, bias=None):
    require(weight.dims[1:] == x.dims[-1:], f"{weight.dims} does not fit {x.dims}")
    cout, cin = weight.dims
    filters = list(zip(weight.rows(cin), biases(bias, cout)))
    return result([x, weight, bias], (*x.dims[:-1], cout),
                  [dot(row, item, start) for item in x.rows(cin) for row, start in filters])


def vectors_of(tensor, needs_transposing):
    """A matmul's operand with the summed axis last, and what it adds to the result's shape."""
    if len(tensor.dims) == 1:
        return tensor.reshaped((1, *tensor.dims)), ()
    tensor = transposed(tensor) if needs_transposing else tensor
    return tensor, tensor.dims[-2:-1]


def matmul(x, y, transpose_x=None, transpose_y=None):
    x, height = vectors_of(x, transpose_x and transpose_x.item("bool"))
    y, width = vectors_of(y, not (transpose_y and transpose_y.item("bool")))
    require(x.dims[-1] == y.dims[-1], f"vectors of {x.dims[-1]} meet vectors of {y.dims[-1]}")
    batch, length = common_dims(x.dims[:-2], y.dims[:-2]), x.dims[-1]
    rows, columns = (broadcast(each, batch + each.dims[-2:]).rows(length) for each in (x, y))
    return result([x, y], batch + height + width, [
        dot(row, column) for number, row in enumerate(rows)
        for column in columns[number // x.dims[-2] * y.dims[-2]:][:y.dims[-2]]])


def concat(values, axis, interleave):
    require(not interleave.item("bool"), "the parts are interleaved")
    return joined(values, axis.item("int32"))


def elementwise(combine, x, y):
    dims = common_dims(x.dims, y.dims)
    return result([x, y], dims,
                  list(map(combine, broadcast(x, dims).values, broadcast(y, dims).values)))


def add(x, y):
    return elementwise(operator.add, x, y)


def mul(x, y):
    return elementwise(operator.mul, x, y)


def relu(x):
    return result([x], x.dims, [max(value, 0) for value in x.values])


def cast(x, dtype):
    return Tensor(dtype.item("string"), x.dims, rounded(dtype.item("string"), x.values))


def gather(x, indices, axis, batch_dims=None, validate_indices=None):
    require(not batch_dims or batch_dims.item("int32") == 0, "batch_dims is not supported")
    axis = x.axis(axis.item("int32"))
    return take(x, axis, indices.values).reshaped(x.dims[:axis] + indices.dims + x.dims[axis + 1:])


def read_state(input):
    return input.content


def write_state(input, data):
    require(data.type == input.content.type, f"{data.type} does not fit the state")
    input.content = data
    return ()


OPERATIONS = {operation.__name__: operation for operation in [
    conv, linear, matmul, concat, add, mul, relu, cast, gather, read_state, write_state]}
