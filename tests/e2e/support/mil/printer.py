"""A program as MIL text, laid out as Core ML's compiler does."""
import json
import re

from support.mil.elements import FLOATS
from support.mil.program import Blob, Opaque
from support.mil.tensors import literal


def scalar(element, value):
    if element in FLOATS:
        return re.sub(r"\.?0*p", "p", float(value).hex())
    return json.dumps(value)


def nested(element, dims, values):
    items = [scalar(element, value) for value in values]
    for size in reversed(dims):
        items = [f"[{', '.join(items[at:at + size])}]" for at in range(0, len(items), size)]
    return items[0]


class Printer:
    def __init__(self, version):
        self.version = version

    def type(self, kind):
        if not kind.dims and self.version == "1.3":
            return kind.element
        text = f"tensor<{kind.element}, [{', '.join(str(size or '?') for size in kind.dims)}]>"
        return f"state<{text}>" if kind.is_state else text

    def typed_names(self, types):
        return ", ".join(f"{self.type(kind)} {name}" for name, kind in types.items())

    def argument(self, given):
        if isinstance(given, str):
            return given
        if isinstance(given, tuple):
            return f"({', '.join(map(self.argument, given))})"
        if isinstance(given, Opaque):
            return given.text
        if isinstance(given, Blob):
            return (f"{self.type(given.type)}(BLOBFILE("
                    f"path = {self.argument(literal(given.path))}, "
                    f"offset = {self.argument(literal(given.offset, 'uint64'))}))")
        return f"{self.type(given.type)}({nested(given.element, given.dims, given.values)})"

    def pairs(self, pairs):
        return ", ".join(f"{key} = {self.argument(pairs[key])}" for key in sorted(pairs))

    def attributes(self, pairs):
        return f"[{self.pairs(pairs)}]" if pairs else ""

    def statement(self, statement):
        results = f"{self.typed_names(statement.results)} = " if statement.results else ""
        return (f"{results}{statement.operation}({self.pairs(statement.arguments)})"
                f"{self.attributes(statement.attributes)};")

    def function(self, function):
        head = f"func {function.name}<{function.opset}>({self.typed_names(function.inputs)})"
        yield f"    {head} {self.attributes(function.attributes)}".rstrip() + " {"
        for statement in function.statements:
            yield " " * 12 + self.statement(statement)
        yield f"        }} -> ({', '.join(function.outputs)});"


def text_of(program):
    printer = Printer(program.version)
    return "\n".join([
        f"program({program.version})", printer.attributes(program.attributes), "{",
        *(line for function in program.functions.values() for line in printer.function(function)),
        "}"])
