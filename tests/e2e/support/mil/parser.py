"""A strict reader of MIL text."""
import re

from support.mil.elements import ELEMENTS, FLOATS, range_of, rounded
from support.mil.errors import Invalid
from support.mil.program import Blob, Function, Opaque, Program, Statement
from support.mil.tensors import Tensor, Type

TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|->|-inf|-?\d[\w.]*(?:(?<=[pe])[-+]\d+)?|\w+|\S')
CONTAINERS = ("dict", "list", "tuple")
KEYWORDS = {*ELEMENTS, *CONTAINERS, "tensor", "state", "program", "func", "true", "false"}
CLOSERS = {"(": ")", "[": "]", "{": "}"}


def parse(text):
    """Raises Invalid, with the line, for bad syntax, a name that is undefined or defined twice,
    a literal that its type cannot hold, or a scalar in the other version's spelling."""
    parser = Parser(text)
    try:
        return parser.program()
    except (Invalid, ValueError, OverflowError) as error:
        line = text.count("\n", 0, parser.end_of_last()) + 1
        raise Invalid(f"line {line}: {error}") from None


class Parser:
    def __init__(self, text):
        self.text, self.matches = text, list(TOKEN.finditer(text))
        self.tokens, self.at = [match[0] for match in self.matches] + [""], 0
        self.version, self.defined = None, set()

    def peek(self):
        return self.tokens[self.at]

    def next(self):
        if not self.peek():
            raise Invalid("the text ends early")
        self.at += 1
        return self.tokens[self.at - 1]

    def expect(self, *tokens):
        for token in tokens:
            if (found := self.next()) != token:
                raise Invalid(f"expected {token}, found {found}")

    def end_of_last(self):
        return self.matches[self.at - 1].end() if self.at else 0

    def text_from(self, first):
        return self.text[self.matches[first].start():self.end_of_last()]

    def separated(self, read, closer):
        items = []
        while self.peek() != closer:
            if items:
                self.expect(",")
            items.append(read())
        self.next()
        return items

    def enclosed(self, opener, read):
        self.expect(opener)
        return self.separated(read, CLOSERS[opener])

    def name(self):
        name = self.next()
        if not name.isidentifier() or name in KEYWORDS:
            raise Invalid(f"{name} is no name")
        return name

    def known_name(self):
        if (name := self.name()) not in self.defined:
            raise Invalid(f"{name} is undefined")
        return name

    def define(self, typed_names):
        for name, _ in typed_names:
            if name in self.defined:
                raise Invalid(f"{name} is defined twice")
            self.defined.add(name)
        return dict(typed_names)

    def dimension(self):
        size = self.next()
        if size != "?" and not (size.isdigit() and int(size)):
            raise Invalid(f"{size} is no dimension")
        return None if size == "?" else int(size)

    def element(self):
        if (element := self.next()) not in ELEMENTS:
            raise Invalid(f"{element} is no element type")
        return element

    def type(self):
        """None for a container."""
        if self.peek() in CONTAINERS:
            self.next()
            self.expect("<")
            self.separated(lambda: self.type() if self.peek().isidentifier() else self.next(), ">")
            return None
        if self.peek() == "state":
            self.expect("state", "<")
            held = self.type()
            self.expect(">")
            return held._replace(is_state=True)
        is_bare = self.peek() != "tensor"
        if is_bare:
            element, dims = self.element(), ()
        else:
            self.expect("tensor", "<")
            element = self.element()
            self.expect(",")
            dims = tuple(self.enclosed("[", self.dimension))
            self.expect(">")
        if not dims and is_bare != (self.version == "1.3"):
            raise Invalid(f"a scalar {element} is not in the spelling of version {self.version}")
        return Type(element, dims)

    def typed_name(self):
        kind = self.type()
        return self.name(), kind

    def scalar(self, element):
        token = self.next()
        if element in FLOATS:
            return float.fromhex(token) if "0x" in token else float(token)
        if element == "string" and len(token) > 1 and token[0] == '"':
            return token[1:-1]
        if element == "bool" and token in ("true", "false"):
            return token == "true"
        if "int" in element and int(token) in range_of(element):
            return int(token)
        raise Invalid(f"{token} is no {element}")

    def nested(self, element, dims):
        if not dims:
            return [self.scalar(element)]
        rows = self.enclosed("[", lambda: self.nested(element, dims[1:]))
        if len(rows) != dims[0]:
            raise Invalid(f"{len(rows)} items where the type has {dims[0]}")
        return [value for row in rows for value in row]

    def skip_brackets(self):
        closer = CLOSERS[self.next()]
        while self.peek() not in CLOSERS.values():
            self.skip_brackets() if self.peek() in CLOSERS else self.next()
        self.expect(closer)

    def blob(self, kind):
        self.expect("BLOBFILE", "(", "path", "=")
        path = self.value().item("string")
        self.expect(",", "offset", "=")
        offset = self.value().item("uint64")
        self.expect(")")
        return Blob(kind, path, offset)

    def value(self):
        first, kind = self.at, self.type()
        if kind is None and self.peek() == "(":
            self.skip_brackets()
            return Opaque(self.text_from(first))
        self.expect("(")
        if self.peek() == "BLOBFILE":
            value = self.blob(kind)
        else:
            values = self.nested(kind.element, kind.dims)
            value = Tensor(kind.element, kind.dims,
                           rounded(kind.element, values) if kind.element in FLOATS else values)
        self.expect(")")
        return value

    def argument(self):
        if self.peek() == "(":
            return tuple(self.enclosed("(", self.argument))
        return self.value() if self.peek() in KEYWORDS else self.known_name()

    def pairs(self, opener, read):
        def pair():
            key = self.name()
            self.expect("=")
            return key, read()
        pairs = self.enclosed(opener, pair)
        if len(dict(pairs)) != len(pairs):
            raise Invalid("a key is given twice")
        return dict(pairs)

    def attributes(self):
        return self.pairs("[", self.value) if self.peek() == "[" else {}

    def statement(self):
        first = self.at
        results = self.separated(self.typed_name, "=") if self.peek() in KEYWORDS else []
        operation, arguments = self.name(), self.pairs("(", self.argument)
        attributes = self.attributes()
        self.expect(";")
        return Statement(self.define(results), operation, arguments, attributes,
                         self.text_from(first))

    def function(self):
        self.defined = set()
        self.expect("func")
        name = self.name()
        self.expect("<")
        function = Function(name, self.name())
        self.expect(">")
        function.inputs = self.define(self.enclosed("(", self.typed_name))
        function.attributes = self.attributes()
        self.expect("{")
        while self.peek() != "}":
            function.statements.append(self.statement())
        self.expect("}", "->")
        function.outputs = self.enclosed("(", self.known_name)
        self.expect(";")
        return function

    def program(self):
        self.expect("program", "(")
        self.version = self.next()
        if self.version not in ("1.0", "1.3"):
            raise Invalid(f"version {self.version} is unknown")
        self.expect(")")
        program = Program(self.version, self.attributes())
        self.expect("{")
        while self.peek() != "}" or not program.functions:
            function = self.function()
            if program.functions.setdefault(function.name, function) is not function:
                raise Invalid(f"{function.name} is defined twice")
        self.expect("}")
        if self.peek():
            raise Invalid("text follows the program")
        return program
