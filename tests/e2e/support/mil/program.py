"""A MIL program, as the parser reads it and the builder makes it.

A value is a Tensor, a Blob or an Opaque. An argument is a value, a name, or a tuple of those.
"""
from dataclasses import dataclass, field
from typing import NamedTuple

from support.mil.tensors import Type


class Dialect(NamedTuple):
    version: str
    opset: str

    def __str__(self):
        return f"{self.version}-{self.opset}"


IOS16, IOS17, IOS18 = Dialect("1.0", "ios16"), Dialect("1.3", "ios17"), Dialect("1.3", "ios18")


def has_operands_in_attributes(operation, opset):
    """iOS 18 made them arguments, in each constexpr_ operation that it defined anew."""
    return operation in ("const", "constexpr_affine_dequantize") or (
        operation.startswith("constexpr_") and int(opset.removeprefix("ios")) < 18)


@dataclass(frozen=True)
class Blob:
    type: Type
    path: str
    offset: int


@dataclass(frozen=True)
class Opaque:
    """A dictionary, list or tuple, as its text."""
    text: str


@dataclass
class Statement:
    results: dict  # the type of each name
    operation: str
    arguments: dict
    attributes: dict
    text: str = ""

    @property
    def is_constant(self):
        return self.operation == "const" or self.operation.startswith("constexpr_")

    def operands(self, kind):
        """The names (`str`) or values of one class, in arguments and attributes."""
        return [item for given in [*self.arguments.values(), *self.attributes.values()]
                for item in (given if isinstance(given, tuple) else [given])
                if isinstance(item, kind)]


@dataclass
class Function:
    name: str
    opset: str
    inputs: dict = field(default_factory=dict)
    attributes: dict = field(default_factory=dict)
    statements: list = field(default_factory=list)
    outputs: list = field(default_factory=list)

    def definitions(self):
        return {name: statement for statement in self.statements for name in statement.results}

    def unused(self):
        """The names of results that nothing reads."""
        read = {name for statement in self.statements for name in statement.operands(str)}
        return set(self.definitions()) - read - set(self.outputs)

    def blobs(self):
        return {(blob.path, blob.offset) for statement in self.statements
                for blob in statement.operands(Blob)}


@dataclass
class Program:
    version: str
    attributes: dict = field(default_factory=dict)
    functions: dict = field(default_factory=dict)
