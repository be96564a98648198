"""A program as the protobuf of an .mlpackage."""
from support.mil.elements import ELEMENTS, pack
from support.mil.program import Blob
from support.stand_ins import core_ml

field, entry, varint = core_ml.field, core_ml.entry, core_ml.varint

SPECIFICATIONS = {"ios16": (7, "CoreML6"), "ios17": (8, "CoreML7"), "ios18": (9, "CoreML8")}
ARRAY_TYPES = {"fp16": 65552, "fp32": 65568, "int32": 131104}


def encode_type(kind):
    dimensions = (field(3, field(1, field(1, size)) if size else field(2)) for size in kind.dims)
    tensor = field(1, field(1, ELEMENTS[kind.element].protobuf_code), field(2, len(kind.dims)),
                   *dimensions)
    return field(5, field(1, tensor)) if kind.is_state else tensor


def encode_immediate(tensor):
    if tensor.element == "string":
        return field(4, *(field(1, text) for text in tensor.values))
    if tensor.element in ("int32", "bool"):
        return field(2 if tensor.element == "int32" else 3, field(1, *map(varint, tensor.values)))
    return field(1 if tensor.element == "fp32" else 7,
                 field(1, pack(tensor.element, tensor.values)))


def encode_value(value):
    if isinstance(value, Blob):
        content = field(5, field(1, value.path), field(2, value.offset))
    else:
        content = field(3, field(1, encode_immediate(value)))
    return field(2, encode_type(value.type)) + content


def encode_argument(given):
    if isinstance(given, tuple):
        return b"".join(map(encode_argument, given))
    return field(1, field(1, given) if isinstance(given, str) else field(2, encode_value(given)))


def encode_statement(statement):
    return field(
        3, field(1, statement.operation),
        *(entry(2, key, encode_argument(given)) for key, given in statement.arguments.items()),
        *(entry(3, name, encode_type(kind)) for name, kind in statement.results.items()),
        *(entry(5, key, encode_value(value)) for key, value in statement.attributes.items()))


def encode_function(function):
    opset = SPECIFICATIONS[function.opset][1]
    return entry(2, function.name,
                 *(entry(1, name, encode_type(kind)) for name, kind in function.inputs.items()),
                 field(2, opset),
                 entry(3, opset, *(field(2, name) for name in function.outputs),
                       *map(encode_statement, function.statements)))


def encode_feature(number, name, kind):
    array = field(1, *(varint(size or 1) for size in kind.dims)) + field(
        2, ARRAY_TYPES[kind.element])
    return field(number, field(1, name),
                 field(3, field(8, field(1, array)) if kind.is_state else field(5, array)))


def encode_features(function, as_input, as_output, as_state):
    defined = function.definitions()
    return b"".join([
        *(encode_feature(as_state if kind.is_state else as_input, name, kind)
          for name, kind in function.inputs.items()),
        *(encode_feature(as_output, name, defined[name].results[name])
          for name in function.outputs)])


def specification(program):
    """The first function is the default one."""
    functions = list(program.functions.values())
    if list(program.functions) == ["main"]:
        description = encode_features(functions[0], 1, 10, 13)
    else:
        description = b"".join(field(20, field(1, each.name), encode_features(each, 2, 3, 6))
                               for each in functions) + field(21, functions[0].name)
    return (field(1, SPECIFICATIONS[functions[0].opset][0]) + field(2, description)
            + field(502, field(1, 1), *map(encode_function, functions)))


def write(folder, program):
    """Returns the folder that `@model_path` stands for."""
    core_ml.write_package(folder, specification(program), b"")
    data = folder / "Data" / "com.apple.CoreML"
    (data / "weights" / "weight.bin").unlink()
    return data
