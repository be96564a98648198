"""Small seeded models. Each function returns a Builder, which knows the layers in it."""
import itertools
import random

from support.mil.builder import GATES, Builder, Constant
from support.mil.program import IOS18, Opaque
from support.mil.storages import BLOCK, STORAGES, Source
from support.mil.tensors import Type, literal

COUTS, CINS = (5 * BLOCK**2, 7 * BLOCK**2), (BLOCK, 3 * BLOCK)


class Graph:
    """A model in the making, whose weights have one storage."""

    def __init__(self, storage, dialect, *seed):
        self.draw, self.storage = random.Random(repr((storage, str(dialect), seed))), storage
        self.model = Builder(dialect, labels=self.coin(), inline_settings=self.coin(),
                             file=self.draw.choice(["weight.bin", "weights.bin"]))

    def coin(self):
        return self.draw.random() < 0.5

    def sizes(self):
        return self.draw.choice(COUTS), self.draw.choice(CINS)

    def source(self, dims, out=0, **options):
        return Source(self.model, self.draw, dims, out, **options)

    def weight(self, *dims, out=0):
        return STORAGES[self.storage](self.source(dims, out))

    def bias(self, kind, weight):
        """`kind` is None, "blob", "inline" or "compressed"."""
        element, (cout, *_), _ = weight.type
        source = self.source([cout], inline=kind == "inline")
        if kind != "compressed":
            return kind and source.dense(element)
        if self.model.dialect == IOS18:
            return source.blockwise("int4", BLOCK, result=element)
        return source.packed_lut(6, element) if self.coin() else source.affine(
            "int8", 0, result=element)


def convs(graph, main):
    draw, biases = graph.draw, [None, "blob", "inline", "compressed"]
    for rank, bias in zip([1, 2, 1, 2], draw.sample(biases, len(biases))):
        cout, cin = graph.sizes()
        weight = graph.weight(cout, cin, *draw.choices([1, 1, 2, 3], k=rank))
        x = main.input((draw.choice([1, 2]), cin, *[3, 5][-rank:]), weight.type.element)
        main.output(main.conv(
            x, weight, graph.bias(bias, weight), strides=draw.choices([1, 2, 3], k=rank),
            dilations=[1, draw.choice([1, 2])][-rank:],
            pad=draw.choice(["valid", "same", draw.choices([0, 1], k=2 * rank)])))


def linears(graph, main):
    for batch, bias in zip([(), (2,), (2, 3)], graph.draw.sample([None, "blob", "compressed"], 3)):
        cout, cin = graph.sizes()
        weight = graph.weight(cout, cin)
        main.output(main.linear(main.input((*batch, cin), weight.type.element), weight,
                                graph.bias(bias, weight)))


def matmuls(graph, main):
    """Either side constant, with either flag, and a variable operand of rank 1 to 4."""
    for on_left, transposes_weight, transposes_input in itertools.product([False, True], repeat=3):
        cout, cin = graph.sizes()
        cout_is_first = on_left != transposes_weight
        weight = graph.weight(cout, cin) if cout_is_first else graph.weight(cin, cout, out=1)
        matrix = (cin, 2) if on_left != transposes_input else (2, cin)
        shapes = [matrix, (3, *matrix), (2, 1, *matrix), *([] if transposes_input else [(cin,)])]
        operands = [main.input(graph.draw.choice(shapes), weight.type.element), weight]
        flags = [flag or graph.draw.choice([False, None])
                 for flag in (transposes_input, transposes_weight)]
        step = -1 if on_left else 1
        main.output(main.matmul(*operands[::step], *flags[::step]))


LAYERS = {"conv": convs, "linear": linears, "matmul": matmuls}


def of_storage(operation, storage, dialect, seed=0):
    """Several independent layers of one operation."""
    graph = Graph(storage, dialect, operation, seed)
    LAYERS[operation](graph, graph.model.function())
    return graph.model


def shared_by_functions(storage, dialect):
    """Three functions on the same blobs. The last names them otherwise."""
    graph = Graph(storage, dialect, "functions")
    up, down = graph.weight(45, 9, 1, 1), graph.weight(63, 45, 1, 1)
    bias = graph.bias("blob", up)
    for name, width in [("infer", 1), ("prefill", 3), ("renamed", 2)]:
        function = graph.model.function(name)
        x = function.input((1, 9, 1, width), up.type.element)
        x = function.like("relu", x) if name == "renamed" else x
        function.output(function.conv(function.like("relu", function.conv(x, up, bias)), down))
    return graph.model


def used_twice(storage, dialect):
    graph = Graph(storage, dialect, "twice")
    main, weight = graph.model.function(), graph.weight(45, 9)
    first, second = (main.linear(main.input((2, 9), weight.type.element), weight) for _ in "12")
    main.output(main.like("mul", first, y=second), first)
    return graph.model


def used_both_ways(storage, dialect):
    """Two matmuls cut one weight along different axes."""
    graph = Graph(storage, dialect, "both ways")
    main, weight = graph.model.function(), graph.weight(45, 63)
    there = main.matmul(main.input((2, 45), weight.type.element), weight, False, False)
    main.output(main.matmul(there, weight, False, True))
    return graph.model


def shared_bias(storage, dialect):
    """Two layers that can be split, a grouped one and an `add` all read one bias."""
    graph = Graph(storage, dialect, "bias")
    main, weight = graph.model.function(), graph.weight(45, 9, 1)
    bias, element = graph.bias("blob", weight), weight.type.element
    x = main.input((1, 9, 2), element)
    plain = main.linear(main.input((9,), element), graph.source((45, 9)).dense(element), bias)
    main.output(main.conv(x, weight, bias), main.like("add", plain, y=bias),
                main.conv(x, graph.weight(45, 3, 1), bias, groups=3))
    return graph.model


def tied_embedding(storage, dialect):
    """A `gather` reads the weight of the head."""
    graph = Graph(storage, dialect, "tied")
    main, table = graph.model.function(), graph.weight(45, 9)
    rows = main.add("gather", Type(table.type.element, (3, 9)), x=table,
                    **main.settings(indices=[44, 0, 17], axis=0))
    main.output(main.linear(rows, table))
    return graph.model


def with_unused(storage, dialect):
    """Unused definitions: one on a blob of its own, and one on each operand of the weight."""
    graph = Graph(storage, dialect, "unused")
    main, weight = graph.model.function(), graph.weight(45, 9)
    main.argument(graph.weight(45, 3))
    for operand in weight.operands.values():
        if operand is not None and not isinstance(operand, Constant):
            main.argument(Constant.of(operand))
    main.output(main.linear(main.input((9,), weight.type.element), weight))
    return graph.model


def stateful(storage, dialect):
    graph = Graph(storage, dialect, "state")
    main, weight = graph.model.function(), graph.weight(45, 9, 1, 1)
    state = main.input((1, 45, 1, 2), is_state=True)
    x = main.add("cast", Type("fp16", (1, 9, 1, 2)), x=main.input((1, 9, 1, 2), "fp32"),
                 dtype=literal("fp16"))
    fresh = main.conv(x, weight)
    total = main.like("add", fresh, y=main.add("read_state", main.types[fresh], input=state))
    main.add("write_state", input=state, data=fresh)
    main.output(total)
    return graph.model


def flexible(storage, dialect):
    """The width is `?`."""
    graph = Graph(storage, dialect, "flexible")
    main, weight = graph.model.function(), graph.weight(45, 9, 1, 1)
    x = main.input((1, 9, 1, None), weight.type.element)
    string = "string" if dialect.version == "1.3" else "tensor<string, []>"
    main.body.attributes["FlexibleShapeInformation"] = Opaque(
        f"tuple<tuple<{string}, dict<{string}, tensor<int32, [?]>>>, "
        f"tuple<{string}, dict<{string}, list<tensor<int32, [2]>, ?>>>>("
        f'(("DefaultShapes", {{{{"{x}", [1, 9, 1, 4]}}}}), '
        f'("RangeDims", {{{{"{x}", [[1, 1], [9, 9], [1, 1], [1, 8]]}}}})))')
    main.output(main.conv(x, weight, graph.bias("blob", weight)))
    return graph.model


def attention(storage, dialect):
    """The matmul of two variables has no weight."""
    graph = Graph(storage, dialect, "attention")
    main, weights = graph.model.function(), [graph.weight(45, 9), graph.weight(45, 9)]
    x = main.input((2, 9), weights[0].type.element)
    main.output(main.matmul(*(main.linear(x, weight) for weight in weights), False, True))
    return graph.model


ARRANGEMENTS = {make.__name__: make for make in [
    shared_by_functions, used_twice, used_both_ways, shared_bias, tied_embedding, with_unused,
    stateful, flexible, attention]}


def others(graph, main):
    """Each kind of layer that cannot be split. The evaluator lacks some of these operations."""
    grouped = graph.weight(45, 3, 3, 1)
    image, sequence = (main.input(dims, grouped.type.element) for dims in [(1, 9, 3, 3), (2, 1, 3)])
    main.output(main.conv(image, grouped, groups=3),
                main.conv_transpose(image, graph.weight(9, 18, 2, 3, out=1)),
                main.conv_transpose(image, graph.weight(9, 18, 1, 1, out=1), groups=3),
                main.matmul(sequence, graph.weight(2, 3, 45, out=2), False, False))
    for operation, directions in [("rnn", [""]), ("gru", [""]), ("lstm", [""]),
                                  ("lstm", ["", "_back"])]:
        main.output(main.recurrent(operation, sequence, **{
            f"weight_{key}{direction}": graph.weight(GATES[operation] * 9, cin)
            for direction in directions for key, cin in [("ih", 3), ("hh", 9)]}))


def of_every_operation(storage, dialect):
    graph = Graph(storage, dialect, "every")
    main = graph.model.function()
    for add_layers in [others, *LAYERS.values()]:
        add_layers(graph, main)
    return graph.model
