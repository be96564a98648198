"""Tensors as flat lists in row-major order, and the ways to rearrange them."""
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from support.mil.errors import require


class Type(NamedTuple):
    """A scalar has no dimensions, and a flexible dimension is None."""
    element: str
    dims: tuple
    is_state: bool = False

    def admits(self, tensor):
        return (self.element, len(self.dims)) == (tensor.element, len(tensor.dims)) and all(
            declared in (None, size) for declared, size in zip(self.dims, tensor.dims))


@dataclass
class Tensor:
    element: str
    dims: tuple
    values: list

    def __post_init__(self):
        self.dims = tuple(self.dims)
        require(len(self.values) == prod(self.dims), f"{len(self.values)} values for {self.dims}")

    def __repr__(self):
        return f"Tensor({self.element}, {self.dims}, {self.values[:8]}..)"

    @property
    def type(self):
        return Type(self.element, self.dims)

    def item(self, element):
        require(self.type == Type(element, ()), f"{self} is no scalar of {element}")
        return self.values[0]

    def axis(self, number):
        """Counted from the front."""
        require(-len(self.dims) <= number < len(self.dims), f"{self.dims} has no axis {number}")
        return number % len(self.dims)

    def reshaped(self, dims):
        return Tensor(self.element, dims, self.values)

    def rows(self, length):
        return [self.values[at:at + length] for at in range(0, len(self.values), length)]


def literal(value, element=None):
    """A scalar or a vector of a Python value."""
    values = list(value) if isinstance(value, (list, tuple)) else [value]
    element = element or {bool: "bool", int: "int32", str: "string"}[type(values[0])]
    return Tensor(element, (len(values),) if isinstance(value, (list, tuple)) else (), values)


def replaced(dims, axis, size):
    return (*dims[:axis], size, *dims[axis + 1:])


def pick(tensor, choices):
    """`choices` has a list of indices for each axis."""
    offsets = [0]
    for size, indices in zip(tensor.dims, choices):
        offsets = [offset * size + index for offset in offsets for index in indices]
    return Tensor(tensor.element, map(len, choices), [tensor.values[at] for at in offsets])


def take(tensor, axis, indices):
    require(all(0 <= index < tensor.dims[axis] for index in indices), "an index is out of range")
    return pick(tensor, replaced([range(size) for size in tensor.dims], axis, indices))


def spread(tensor, dims):
    """Each element repeated over its block."""
    require(len(dims) == len(tensor.dims) and not any(
        size % count for size, count in zip(dims, tensor.dims)),
        f"{tensor.dims} blocks do not divide {dims}")
    return pick(tensor, [[index * count // size for index in range(size)]
                         for size, count in zip(dims, tensor.dims)])


def with_rank(dims, rank):
    return (1,) * (rank - len(dims)) + tuple(dims)


def common_dims(first, second):
    rank = max(len(first), len(second))
    pairs = list(zip(with_rank(first, rank), with_rank(second, rank)))
    require(all(a == b or 1 in (a, b) for a, b in pairs), f"{first} and {second} do not broadcast")
    return tuple(map(max, pairs))


def broadcast(tensor, dims):
    return spread(tensor.reshaped(with_rank(tensor.dims, len(dims))), dims)


def transposed(tensor):
    """The last two axes swapped."""
    *batch, height, width = tensor.dims
    return Tensor(tensor.element, (*batch, width, height), [
        value for matrix in tensor.rows(height * width) for column in range(width)
        for value in matrix[column::width]])


def joined(parts, axis):
    axis = parts[0].axis(axis)
    require(len({(part.element, replaced(part.dims, axis, 0)) for part in parts}) == 1,
            f"{[part.type for part in parts]} cannot be joined on axis {axis}")
    runs = zip(*(part.rows(prod(part.dims[axis:])) for part in parts))
    dims = replaced(parts[0].dims, axis, sum(part.dims[axis] for part in parts))
    return Tensor(parts[0].element, dims, [value for run in runs for row in run for value in row])
