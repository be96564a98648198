"""Loading a compiled model, and running its functions."""
import inspect
import random
from functools import cache
from math import prod

from support.mil import constexprs, weight_file
from support.mil.elements import unpack
from support.mil.errors import Invalid, require
from support.mil.operations import OPERATIONS, State
from support.mil.parser import parse
from support.mil.program import Blob, has_operands_in_attributes
from support.mil.tensors import Tensor

FLEXIBLE_SIZE = 4

signature_of = cache(inspect.signature)


def implementation(statement, opset):
    """The Python function for a statement, and its operands."""
    attributes = {key: value for key, value in statement.attributes.items() if key != "name"}
    if has_operands_in_attributes(statement.operation, opset):
        known, operands, misplaced = constexprs.BY_ATTRIBUTES, attributes, statement.arguments
    else:
        known = constexprs.BY_ARGUMENTS if statement.is_constant else OPERATIONS
        operands, misplaced = statement.arguments, attributes
    require(statement.operation in known, f"the operation is unknown in {opset}")
    require(not misplaced, f"{opset} does not take {sorted(misplaced)} there")
    try:
        signature_of(known[statement.operation]).bind(**operands)
    except TypeError as error:
        raise Invalid(error) from None
    return known[statement.operation], operands


class Model:
    """An .mlmodelc whose text parses, and whose every BLOBFILE agrees with its record."""

    def __init__(self, folder):
        self.folder, self.program = folder, parse((folder / "model.mil").read_text())
        self.functions, self.constants = self.program.functions, {}
        self.definitions = {name: each.definitions() for name, each in self.functions.items()}
        blobs = {blob for function in self.functions.values()
                 for statement in function.statements for blob in statement.operands(Blob)}
        paths = {blob.path for blob in blobs} | {
            f"@model_path/weights/{path.name}" for path in folder.glob("weights/*.bin")}
        require(all(path.startswith("@model_path/") for path in paths), f"a bad path in {paths}")
        self.files = {path: weight_file.Reader(folder / path.removeprefix("@model_path/"))
                      for path in paths}
        for blob in blobs:
            self.files[blob.path].check(blob.type, blob.offset)

    def data(self, blob):
        return self.files[blob.path].data(blob.offset)

    def stored_bytes(self):
        return sum(record.size for file in self.files.values() for record in file.records.values())

    def dead_blobs(self):
        return {(path, offset) for path, file in self.files.items() for offset in file.records
                }.difference(*(function.blobs() for function in self.functions.values()))

    def is_constant(self, function, argument):
        statement = isinstance(argument, str) and self.definitions[function].get(argument)
        return statement.is_constant if statement else not isinstance(argument, str)

    def value(self, function, argument, variables=None):
        """Of a constant, which is computed on demand, or else of one of `variables`."""
        if isinstance(argument, tuple):
            return [self.value(function, item, variables) for item in argument]
        if isinstance(argument, Blob):
            element, dims, _ = argument.type
            return Tensor(element, dims, unpack(element, self.data(argument), prod(dims)))
        if not isinstance(argument, str):
            return argument
        if not self.is_constant(function, argument):
            require(variables, f"{argument} is not constant")
            return variables[argument]
        known = self.constants.setdefault(function, {})
        if argument not in known:
            known.update(self.results(function, self.definitions[function][argument]))
        return known[argument]

    def results(self, function, statement, variables=None):
        try:
            compute, operands = implementation(statement, self.functions[function].opset)
            made = compute(**{key: self.value(function, given, variables)
                              for key, given in operands.items()})
            made = made if isinstance(made, tuple) else (made,)
            declared = list(statement.results.values())
            require(len(made) == len(declared) and all(
                kind.admits(tensor) for kind, tensor in zip(declared, made)),
                f"it declares {declared}, and makes {[tensor.type for tensor in made]}")
        except Invalid as error:
            raise Invalid(f"{statement.operation} {list(statement.results)}: {error}") from None
        return dict(zip(statement.results, made))

    def random_inputs(self, function, seed=0):
        """Non-zero eighths. A state's input is its content."""
        draw, inputs = random.Random(seed), {}
        for name, kind in self.functions[function].inputs.items():
            dims = [size or FLEXIBLE_SIZE for size in kind.dims]
            inputs[name] = Tensor(kind.element, dims, draw.choices(
                [step / 8 for step in range(-8, 9) if step], k=prod(dims)))
        return inputs

    def run(self, function, inputs):
        """The outputs, and what the states hold afterwards, by name."""
        body, variables = self.functions[function], {}
        for name, kind in body.inputs.items():
            require(kind.admits(inputs[name]), f"the input {name} is no {kind}")
            variables[name] = State(inputs[name]) if kind.is_state else inputs[name]
        for statement in body.statements:
            if statement.is_constant:
                self.value(function, tuple(statement.results))
            else:
                variables.update(self.results(function, statement, variables))
        return {**{name: self.value(function, name, variables) for name in body.outputs},
                **{name: held.content for name, held in variables.items()
                   if isinstance(held, State)}}
