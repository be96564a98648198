"""What must hold between a model and its copy with split layers, whatever the new names are."""
import re
from dataclasses import dataclass

from support.mil.program import Blob
from support.mil.tensors import joined

OFFSET = re.compile(r"(offset = (?:uint64|tensor<uint64, \[\]>)\()\d+")


@dataclass
class Split:
    weight: str
    rows: list


def content(model, statement):
    """Its text without the offsets, and the bytes at them."""
    return OFFSET.sub(r"\1", statement.text), list(map(model.data, statement.operands(Blob)))


def weight_of(model, function, layer):
    """The key of a layer's weight, and that weight's axis of Cout."""
    if layer.operation != "matmul":
        return "weight", 0
    key = "y" if model.is_constant(function, layer.arguments["y"]) else "x"
    flag = layer.arguments.get(f"transpose_{key}")
    is_transposed = bool(flag) and model.value(function, flag).item("bool")
    return key, int((key == "y") != is_transposed)


def reassemble(before, after, function, layer, join):
    """Requires the parts of a concat to be the layer again, but for slices of its constants."""
    assert join.operation == "concat" and join.results == layer.results, join.text
    parts = [after.definitions[function][name] for name in join.arguments["values"]]
    for part in parts:
        assert (part.operation, set(part.arguments)) == (layer.operation, set(layer.arguments))
    weight, axis = weight_of(before, function, layer)
    for key, old in layer.arguments.items():
        new = [part.arguments[key] for part in parts]
        if not before.is_constant(function, old):
            assert new == [old] * len(parts), layer.text
            continue
        whole, pieces = before.value(function, old), after.value(function, tuple(new))
        if key in (weight, "bias"):
            is_same = joined(pieces, axis if key == weight else 0) == whole
            assert is_same, f"the parts are not the {key} of {layer.text}"
        else:
            assert pieces == [whole] * len(parts), layer.text
    stored = storage(before, function, layer.arguments[weight])
    assert all(storage(after, function, part.arguments[weight]) == stored for part in parts), (
        f"the parts are stored otherwise than the weight of {layer.text}")
    return Split(layer.arguments[weight],
                 [after.value(function, part.arguments[weight]).dims[axis] for part in parts])


def storage(model, function, argument):
    """The operations and element types that make a constant, with no regard to names or sizes."""
    if not isinstance(argument, str):
        return argument.type.element
    statement = model.definitions[function][argument]
    operands = {key: storage(model, function, given) for key, given
                in {**statement.arguments, **statement.attributes}.items() if key != "name"}
    return operands["val"] if statement.operation == "const" else (statement.operation, operands)


def compare_function(before, after, name):
    old, new = before.functions[name], after.functions[name]
    assert (new.opset, list(new.inputs.items()), new.attributes, new.outputs) == (
        old.opset, list(old.inputs.items()), old.attributes, old.outputs)
    assert new.unused() == old.unused()

    found, kept = {}, []
    for statement in old.statements:
        result = next(iter(statement.results), None)
        successor = after.definitions[name].get(result)
        if successor and successor.operation != statement.operation:
            found[name, result] = reassemble(before, after, name, statement, successor)
        elif successor or not statement.is_constant:
            kept.append(statement)
    old_names = set(before.definitions[name]) - {result for _, result in found}
    survivors = [each for each in new.statements if set(each.results) <= old_names]
    assert [list(each.results) for each in survivors] == [list(each.results) for each in kept]
    for first, second in zip(kept, survivors):
        assert content(after, second) == content(before, first)
    return found


def splits(before, after):
    """The Split of each layer, by function and result. Requires that nothing else has changed,
    that nothing new is unused, and that functions with the same blobs still have the same."""
    assert (after.program.version, after.program.attributes, list(after.functions)) == (
        before.program.version, before.program.attributes, list(before.functions))
    assert not after.dead_blobs()
    for path in before.folder.rglob("*"):
        name = path.relative_to(before.folder)
        if path.is_file() and name.parts[0] not in ("model.mil", "weights"):
            assert (after.folder / name).read_bytes() == path.read_bytes()

    found, first_with = {}, {}
    for name, function in before.functions.items():
        found.update(compare_function(before, after, name))
        twin = first_with.setdefault(frozenset(function.blobs()), name)
        assert after.functions[name].blobs() == after.functions[twin].blobs()
    return found


def require_same_outputs(before, after):
    for function in before.functions:
        inputs = before.random_inputs(function)
        expected, computed = before.run(function, inputs), after.run(function, inputs)
        for name, tensor in expected.items():
            assert len(set(tensor.values)) > 1, f"{name} of {function} would show no mistake"
            is_same = computed[name] == tensor
            assert is_same, f"{name} of {function} differs"
