"""Reads tests/fixtures/frozen/surface-0.1.0/, and holds documents and schemas against it."""
import itertools
import json
import re
from collections import defaultdict
from dataclasses import dataclass

from support.programs import FIXTURES, ROOT

FROZEN = FIXTURES / "frozen"
SURFACE = FROZEN / "surface-0.1.0"
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer",
         float: "number", type(None): "null"}
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minItems", "minLength")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxItems", "maxLength")


def sections(name):
    """The lines under each `[heading]` of a file, without comments."""
    found = {}
    for line in (SURFACE / name).read_text().splitlines():
        if heading := re.fullmatch(r"\[(.+)\]", line):
            lines = found[heading[1]] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


def assert_lines(name, text):
    """Each pattern of that section of lines.txt matches a whole line, in order."""
    lines = iter(text.splitlines())
    for pattern in sections("lines.txt")[name]:
        assert any(re.fullmatch(pattern, line) for line in lines), (pattern, text)


def with_integer(types):
    return types | {"integer"} if "number" in types else types


def fields(output):
    """{path: (types, mark)} for an output of fields.txt."""
    lines = (line.split() + [None] for line in sections("fields.txt")[output])
    return {path: (set(types.split("|")), mark) for path, types, mark, *_ in lines}


def type_of(path, value):
    """A document's `schema` is held to its very value."""
    return json.dumps(value) if path == ".schema" else TYPES[type(value)]


def values_by_path(documents, known):
    """An object whose `.*` is among the `known` paths is a map, and its keys are not fields."""
    found = defaultdict(list)

    def visit(path, value):
        found[path].append(value)
        if isinstance(value, list):
            for item in value:
                visit(f"{path}[]", item)
        elif isinstance(value, dict):
            for name, member in value.items():
                visit(f"{path}.*" if f"{path}.*" in known else f"{path}.{name}", member)

    for document in documents:
        visit("", document)
    return found


def broken_fields(frozen, documents):
    """What a program that was written against the `frozen` fields would trip over."""
    found, broken = values_by_path(documents, frozen), []
    for path, (types, mark) in frozen.items():
        seen = {type_of(path, value) for value in found[path]}
        parent, _, name = path.rpartition(".")
        if strange := seen - with_integer(types):
            broken.append(f"{path} is {'|'.join(sorted(strange))}")
        elif mark != "rare" and types != {"null"} and seen <= {"null"}:
            broken.append(f"{path} never has a value")
        elif not mark and not name.endswith(("[]", "*")) and any(
                isinstance(each, dict) and name not in each for each in found[parent]):
            broken.append(f"{path} is missing")
    return broken


@dataclass
class Rule:
    """What a schema asks at one path. None stands for anything."""
    types: set
    values: set
    required: set
    limits: set


def _at(root, pointer):
    for step in pointer.split("/")[1:]:
        root = root[step]
    return root


def _ways(root, nodes):
    """The ways to satisfy all the nodes, each as a list of nodes that need no expanding."""
    choices = []
    for node in nodes:
        parts = node.get("allOf", []) + ([_at(root, node["$ref"])] if "$ref" in node else [])
        choices.append([[node]])
        if parts:
            choices.append(_ways(root, parts))
        for options in filter(None, (node.get("oneOf"), node.get("anyOf"))):
            choices.append([way for option in options for way in _ways(root, [option])])
    return [sum(chosen, []) for chosen in itertools.product(*choices)]


def _listed(node):
    return [node["const"]] if "const" in node else node.get("enum")


def _types(node):
    if _listed(node):
        return {TYPES[type(value)] for value in _listed(node)}
    named = node.get("type")
    return named and with_integer({named} if isinstance(named, str) else set(named))


def _values(node):
    return _listed(node) and set(map(json.dumps, _listed(node)))


def _limits(node):
    named = (*LOWER_BOUNDS, *UPPER_BOUNDS, "pattern", "uniqueItems")
    closed = {("additionalProperties", False)} if node.get("additionalProperties") is False else ()
    return {(name, node[name]) for name in named if name in node}.union(closed)


def _allowed(ways, read):
    each = [[found for found in map(read, way) if found] for way in ways]
    return set().union(*(set.intersection(*sets) for sets in each)) if all(each) else None


def _demanded(ways, read):
    return set.intersection(*(set().union(*map(read, way)) for way in ways))


def _children(node):
    named = {f".{name}": child for name, child in node.get("properties", {}).items()}
    unnamed = {"[]": node.get("items"), ".*": node.get("additionalProperties")}
    return {step: child for step, child in {**named, **unnamed}.items() if isinstance(child, dict)}


def rules(schema, pointer="#"):
    """{path: Rule}. Alternatives are merged, and `if`, `not` and `prefixItems` are passed over."""
    found = {}

    def visit(path, ways):
        solid = [way for way in ways if _allowed([way], _types) != {"null"}] or ways
        found[path] = Rule(_allowed(ways, _types), _allowed(solid, _values),
                           _demanded(solid, lambda node: node.get("required", ())),
                           _demanded(solid, _limits))
        below = defaultdict(list)
        for way in ways:
            children = list(map(_children, way))
            for step in dict.fromkeys(itertools.chain(*children)):
                below[step] += _ways(schema, [each[step] for each in children if step in each])
        for step, child_ways in below.items():
            visit(path + step, child_ways)

    visit("", _ways(schema, [_at(schema, pointer)]))
    return found


def read_schema(name, root=ROOT):
    return json.loads((root / "schemas" / f"{name}.schema.json").read_text())


def rules_for(output):
    """An output is named after its schema, or as SCHEMA#DEFINITION."""
    name, _, definition = output.partition("#")
    return rules(read_schema(name), f"#/$defs/{definition}" if definition else "#")


def misdescribed_fields(frozen, current):
    """Where the `current` rules refuse a type of the `frozen` fields, or add null to them."""
    wrong = []
    for path, (types, _) in frozen.items():
        allowed = path in current and current[path].types
        if allowed and path != ".schema":
            wrong += [f"{path} may not be {name}" for name in sorted(types - allowed)]
            wrong += [f"{path} may be null"] * ("null" in allowed - types)
    return wrong


def _implied(limit, limits):
    name, bound = limit
    return any(name == other and (was >= bound if name in LOWER_BOUNDS else
                                  was <= bound if name in UPPER_BOUNDS else was == bound)
               for other, was in limits)


def narrowings(old, new):
    """What the `new` rules refuse and the `old` ones allowed, or no longer describe."""
    found = [f"{path} is gone" for path in old if path not in new]
    for path in filter(new.__contains__, old):
        was, now = old[path], new[path]
        for before, after in (was.types, now.types), (was.values, now.values):
            if after and not (before and before <= after):
                found.append(f"{path} may only be {'|'.join(sorted(after))}")
        found += [f"{path}.{name} is required" for name in sorted(now.required - was.required)]
        found += [f"{path} has the limit {limit}" for limit in now.limits
                  if not _implied(limit, was.limits)]
    return found


def holds(new, old):
    """Whether a JSON value is the old one, apart from members that were added."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(
            name in new and holds(new[name], old[name]) for name in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return new == old
