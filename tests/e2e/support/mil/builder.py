"""Making models.

    model = Builder()
    weight = Constant.of(model.filled("fp16", (4096, 2048, 1, 1), pattern))
    main = model.function("main")
    main.output(main.conv(main.input((1, 2048, 1, 1)), weight))
    model.save(folder / "one.mlmodelc")

A Constant belongs to no function. Each function that uses it defines it once, on the same blobs.
"""
from dataclasses import dataclass
from math import lcm, prod

from support.mil import package, weight_file
from support.mil.elements import bits_of, pack, size_in_bytes
from support.mil.printer import Printer, text_of
from support.mil.program import (IOS18, Blob, Function, Opaque, Program, Statement,
                                 has_operands_in_attributes)
from support.mil.tensors import Type, common_dims, literal

GATES = {"rnn": 1, "gru": 3, "lstm": 4}


@dataclass
class Payload:
    """What a weight stores, apart from its tables and scales."""
    element: str
    size: int
    bits: float

    @classmethod
    def of(cls, kind):
        return cls(kind.element, size_in_bytes(kind.element, prod(kind.dims)),
                   bits_of(kind.element))


@dataclass(eq=False)
class Constant:
    """An operand may be a value, or another Constant, which is then given by name.

    On each axis, a cut must fall on a multiple of that axis's `grains`. None allows no cut.
    With `mask`, there are two results, and the mask is the first.
    """
    operation: str
    type: Type
    operands: dict
    payload: Payload = None
    grains: tuple = None
    mask: Type = None

    @classmethod
    def of(cls, value):
        payload = Payload.of(value.type) if bits_of(value.type.element) else None
        return cls("const", value.type, {"val": value}, payload, (1,) * len(value.type.dims))


@dataclass
class MaskOf:
    constant: Constant


@dataclass
class Use:
    """One weight of one layer. `layer` has the fields of `check`, but for the count."""
    result: str
    layer: dict
    most_parts: int
    grain: int


class FunctionBuilder:
    """Its operations return their result's name."""

    def __init__(self, model, name):
        self.model, self.body = model, Function(name, model.dialect.opset)
        self.types, self.names = {}, {}

    def declare(self, stem, kind):
        name = f"{stem}_{len(self.types)}"
        self.types[name] = kind
        return name

    def input(self, dims, element="fp16", is_state=False):
        name = self.declare("x", Type(element, tuple(dims), is_state))
        self.body.inputs[name] = self.types[name]
        return name

    def output(self, *names):
        self.body.outputs += names

    def append(self, operation, types, operands):
        names = [self.declare(operation.removeprefix("constexpr_"), kind) for kind in types]
        label = {"name": literal(f"op_{len(self.body.statements)}")} if self.model.labels else {}
        arguments, attributes = ({}, operands) if has_operands_in_attributes(
            operation, self.body.opset) else (operands, {})
        self.body.statements.append(
            Statement(dict(zip(names, types)), operation, arguments, {**attributes, **label}))
        return names

    def argument(self, given):
        """Defines a Constant, unless this function has it."""
        if isinstance(given, tuple):
            return tuple(map(self.argument, given))
        if isinstance(given, MaskOf):
            self.argument(given.constant)
            return self.names[given.constant][0]
        if not isinstance(given, Constant):
            return given
        if given not in self.names:
            types = [given.mask, given.type] if given.mask else [given.type]
            self.names[given] = self.append(given.operation, types, self.arguments(given.operands))
        return self.names[given][-1]

    def arguments(self, operands):
        return {key: self.argument(given) for key, given in operands.items() if given is not None}

    def settings(self, **values):
        wrap = (lambda value: value) if self.model.inline_settings else Constant.of
        return {key: wrap(literal(value)) for key, value in values.items() if value is not None}

    def add(self, operation, *types, **operands):
        """Any operation, with those types of results. Returns the first's name."""
        return next(iter(self.append(operation, types, self.arguments(operands))), None)

    def like(self, operation, x, **operands):
        """An operation whose result has the type of `x`."""
        return self.add(operation, self.types[x], x=x, **operands)

    def note(self, result, operation, weight, cout, cin, kernel=1, groups=1, axis=None, bias=None):
        """`axis` is the weight's axis of Cout, if the layer is of a kind that can be split."""
        can_split = axis is not None and weight.grains and (not bias or bias.grains)
        grain = lcm(weight.grains[axis], bias.grains[0] if bias else 1) if can_split else cout
        self.model.uses.append(Use(result, {
            "name": self.argument(weight), "function": self.body.name, "operation": operation,
            "producer": weight.operation, "dims": list(weight.type.dims), "cout": cout, "cin": cin,
            "kernel": kernel, "groups": groups, "bits": weight.payload.bits,
            "stored_type": weight.payload.element, "stored_bytes": weight.payload.size},
            cout // grain, grain))
        return result

    def conv(self, x, weight, bias=None, strides=None, dilations=None, pad="valid", groups=1):
        """`pad` is "valid", "same", or two numbers for each side of the kernel."""
        (batch, _, *sizes), (cout, cin, *sides) = self.types[x].dims, weight.type.dims
        strides, dilations = strides or [1] * len(sides), dilations or [1] * len(sides)
        pad_type, pads = (pad, [0, 0] * len(sides)) if isinstance(pad, str) else ("custom", pad)
        for axis, size in enumerate(sizes):
            lost = 0 if pad == "same" else (
                (sides[axis] - 1) * dilations[axis] - sum(pads[2 * axis:2 * axis + 2]))
            sizes[axis] = size and (size - lost - 1) // strides[axis] + 1
        result = self.add(
            "conv", Type(weight.type.element, (batch, cout, *sizes)), x=x, weight=weight, bias=bias,
            **self.settings(strides=strides, dilations=dilations, pad_type=pad_type, pad=pads,
                            groups=groups))
        return self.note(result, "conv", weight, cout, cin, prod(sides), groups,
                         0 if groups == 1 else None, bias)

    def conv_transpose(self, x, weight, groups=1):
        (batch, _, *sizes), (cin, share, *sides) = self.types[x].dims, weight.type.dims
        dims = (batch, share * groups, *(size + side - 1 for size, side in zip(sizes, sides)))
        ones = [1] * len(sides)
        result = self.add("conv_transpose", Type(weight.type.element, dims), x=x, weight=weight,
                          **self.settings(strides=ones, dilations=ones, pad_type="valid",
                                          pad=[0, 0] * len(sides), groups=groups))
        return self.note(result, "conv_transpose", weight, share * groups, cin // groups,
                         prod(sides), groups)

    def linear(self, x, weight, bias=None):
        cout, cin = weight.type.dims
        result = self.add("linear", Type(weight.type.element, (*self.types[x].dims[:-1], cout)),
                          x=x, weight=weight, bias=bias)
        return self.note(result, "linear", weight, cout, cin, axis=0, bias=bias)

    def matmul(self, x, y, transpose_x=None, transpose_y=None):
        """At most one operand is a Constant. A flag that is None is left out."""
        left, right = (each.type if isinstance(each, Constant) else self.types[each]
                       for each in (x, y))
        x_axis, y_axis = -1 if transpose_x else -2, -2 if transpose_y else -1
        kept = [kind.dims[axis] for kind, axis in [(left, x_axis), (right, y_axis)]
                if len(kind.dims) > 1]
        result = self.add(
            "matmul", Type(left.element, (*common_dims(left.dims[:-2], right.dims[:-2]), *kept)),
            x=x, y=y, **self.settings(transpose_x=transpose_x, transpose_y=transpose_y))
        for weight, axis in [(x, x_axis), (y, y_axis)]:
            if isinstance(weight, Constant):
                dims, stack = weight.type.dims, prod(weight.type.dims[:-2])
                self.note(result, "matmul", weight, stack * dims[axis], dims[-3 - axis], 1, stack,
                          axis=axis if len(dims) == 2 else None)
        return result

    def recurrent(self, operation, x, **weights):
        """An lstm, gru or rnn, with `weight_ih` and `weight_hh`, and perhaps their `_back`s."""
        (steps, batch, _), element = self.types[x].dims, self.types[x].element
        is_two_way = "weight_hh_back" in weights
        width = weights["weight_hh"].type.dims[1] * (2 if is_two_way else 1)
        states = {key: self.input((batch, width), element)
                  for key in ["initial_h", "initial_c"][:2 if operation == "lstm" else 1]}
        result = self.add(
            operation, Type(element, (steps, batch, width)),
            *[Type(element, (batch, width))] * len(states), x=x, **states, **weights,
            **self.settings(direction="bidirectional" if is_two_way else "forward",
                            output_sequence=True, activation="tanh"))
        for weight in weights.values():
            self.note(result, operation, weight, *weight.type.dims)
        return result


class Builder:
    """Without `labels`, statements have no `name` attribute, and so most have none at all."""

    def __init__(self, dialect=IOS18, labels=True, inline_settings=False, file="weight.bin"):
        self.dialect, self.labels, self.inline_settings = dialect, labels, inline_settings
        self.file, self.weights, self.uses = file, weight_file.Writer(), []
        string = Printer(dialect.version).type(Type("string", ()))
        self.program = Program(dialect.version, {"buildInfo": Opaque(
            f'dict<{string}, {string}>({{{{"coremlc-version", "3505.4.1"}}}})')})

    def filled(self, element, dims, pattern=b""):
        """A blob that repeats those bytes. With none it is a hole in the file."""
        kind = Type(element, tuple(dims))
        return Blob(kind, f"@model_path/weights/{self.file}", self.weights.add(kind, pattern))

    def blob(self, tensor):
        return self.filled(tensor.element, tensor.dims, pack(tensor.element, tensor.values))

    def function(self, name="main"):
        made = FunctionBuilder(self, name)
        self.program.functions[name] = made.body
        return made

    def layers(self):
        """What `check` should list, by function and name."""
        layers = {}
        for use in self.uses:
            key = use.layer["function"], use.layer["name"]
            layers.setdefault(key, {**use.layer, "count": 0})["count"] += 1
        return layers

    def save(self, folder):
        """An .mlpackage if the folder is named so, and otherwise an .mlmodelc."""
        if folder.suffix == ".mlpackage":
            root = package.write(folder, self.program)
        else:
            root = folder
            folder.mkdir(parents=True)
            (folder / "model.mil").write_text(text_of(self.program))
            (folder / "coremldata.bin").write_bytes(b"private to Core ML")
        if self.weights.blobs:
            self.weights.save(root / "weights" / self.file)
        return folder
