"""Holds the server's replies against schemas/openapi.json."""
import json
import re
from urllib.parse import parse_qs, urlsplit

import jsonschema

from support.programs import ROOT, validate

DESCRIPTION = json.loads((ROOT / "schemas" / "openapi.json").read_text())


def resolve(node):
    if "$ref" not in node:
        return node
    _, components, kind, name = node["$ref"].split("/")
    return DESCRIPTION[components][kind][name]


def operation_for(method, path):
    """The operation's description, or None."""
    for template, operations in DESCRIPTION["paths"].items():
        if re.fullmatch(re.sub(r"\\\{\w+\\\}", "[^/]+", re.escape(template)), path):
            return operations.get(method.lower())
    return None


def check(method, target, reply):
    """A request that is described must get a reply that is. Returns the operation's id."""
    operation = operation_for(method, urlsplit(target).path)
    if not operation:
        return None
    assert str(reply.status) in operation["responses"], (target, reply)
    response = resolve(operation["responses"][str(reply.status)])
    for name, header in response.get("headers", {}).items():
        jsonschema.validate(reply.headers[name], resolve(header)["schema"])
    if "content" not in response:
        assert reply.body == b""
        return operation["operationId"]

    schema = response["content"][reply.headers.get_content_type()].get("schema", {})
    if "$ref" in schema:
        validate(reply.json(), schema["$ref"].removesuffix(".schema.json"))
    if reply.status == 200:
        sent = parse_qs(urlsplit(target).query)
        for parameter in map(resolve, operation.get("parameters", ())):
            for value in sent.get(parameter["name"], ()):
                jsonschema.validate(value, parameter["schema"])
    return operation["operationId"]
