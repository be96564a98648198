"""Every way to store a weight, filled with seeded numbers."""
from math import lcm, prod

from support.mil.builder import Constant, MaskOf, Payload
from support.mil.elements import FLOATS, bits_of, pack, range_of, size_in_bytes
from support.mil.program import IOS16, IOS17, IOS18
from support.mil.tensors import Tensor, Type, literal, replaced

BLOCK = 3  # odd, so that blocks end inside bytes
FEW_DIGITS = [step / 64 for step in range(-63, 64) if step]


def grains_of(dims, counts):
    """A table or scale that serves a whole axis goes to every part, so it allows any cut."""
    return tuple(size // count if count > 1 else 1 for size, count in zip(dims, counts))


def coarsest(*grains):
    return tuple(map(lcm, *grains)) if all(grains) else None


class Source:
    """Makes constants of one shape. `out` and `across` are the axes of Cout and Cin.

    Operands go into blobs, or `inline`; and `by_name` gives each a `const` of its own.
    """

    def __init__(self, model, draw, dims, out=0, inline=False, by_name=False):
        self.model, self.draw, self.dims, self.rank = model, draw, tuple(dims), len(dims)
        self.out = out % self.rank
        self.across = 1 if self.out == 0 else self.out - 1
        self.inline, self.by_name = inline, by_name

    def tensor(self, element, dims):
        choices = FEW_DIGITS if element in FLOATS else range_of(element)
        return Tensor(element, dims, self.draw.choices(choices, k=prod(dims)))

    def placed(self, tensor):
        value = tensor if self.inline or not tensor.dims else self.model.blob(tensor)
        return Constant.of(value) if self.by_name else value

    def operand(self, element, dims):
        return self.placed(self.tensor(element, dims))

    def scales(self, element, dims):
        """Small enough for 8-bit data."""
        tensor = self.tensor(element, dims)
        return self.placed(Tensor(element, dims, [value / 64 for value in tensor.values]))

    def counts(self, rows, columns, dims=None):
        """Of blocks on each axis, for blocks of that many rows and columns. 0 means all."""
        dims, sizes = dims or self.dims, {self.out: rows, self.across: columns}
        return tuple(size // (sizes.get(axis) or size) for axis, size in enumerate(dims))

    def packed(self, tensor):
        data = list(pack(tensor.element, tensor.values))
        return self.placed(Tensor("uint8", [len(data)], data))

    def dense(self, element="fp16"):
        tensor = self.tensor(element, self.dims)
        return Constant.of(tensor if self.inline else self.model.blob(tensor))

    def made(self, operation, element, payload, grains, **operands):
        return Constant(f"constexpr_{operation}", Type(element, self.dims), operands, payload,
                        grains)

    def cast(self, source=None):
        plain = source or self.dense()
        return self.made("cast", "fp32", plain.payload, plain.grains, output_dtype=literal("fp32"),
                         source_val=plain if source or self.by_name else plain.operands["val"])

    def affine(self, element, axis=None, one_zero=False, result="fp16"):
        """With no axis there is one scale."""
        each = () if axis is None else (self.dims[axis],)
        return self.made(
            "affine_dequantize", result, Payload.of(Type(element, self.dims)), (1,) * self.rank,
            quantized_data=self.operand(element, self.dims), scale=self.scales(result, each),
            zero_point=self.operand(element, () if one_zero else each), axis=literal(axis or 0))

    def packed_lut(self, bits, result="fp16"):
        indices = self.tensor(f"uint{bits}", self.dims)
        payload = Payload("uint8", size_in_bytes(indices.element, prod(self.dims)), bits)
        return self.made("lut_to_dense", result, payload, (1,) * self.rank,
                         indices=self.packed(indices), lut=self.operand(result, [2**bits]),
                         shape=literal(self.dims, "uint32"))

    def lut(self, bits, rows=0, columns=0, vector_axis=None, result="fp16", scaled_tables=None):
        """`rows` and `columns` count indices. `scaled_tables` quantizes the tables themselves,
        with a scale for that many of them along Cout, or for all if it is 0."""
        length = 1 if vector_axis is None else BLOCK
        axis = (vector_axis or 0) % self.rank
        kind = Type(f"uint{bits}", replaced(self.dims, axis, self.dims[axis] // length))
        counts = self.counts(rows, columns, kind.dims)
        grains = coarsest(grains_of(self.dims, counts), replaced([1] * self.rank, axis, length))
        if scaled_tables is None:
            lut = self.operand(result, (*counts, 2**bits, length))
        else:
            tables = Source(self.model, self.draw, (*counts, 2**bits, length), self.out)
            lut = tables.blockwise("int8", scaled_tables)
            grains = coarsest(grains, grains_of(self.dims, tables.counts(scaled_tables, 0)))
        payload = Payload(kind.element, Payload.of(kind).size, bits / length)
        return self.made("lut_to_dense", result, payload, grains, indices=self.operand(*kind[:2]),
                         lut=lut, vector_axis=None if length == 1 else self.setting(vector_axis))

    def setting(self, number):
        return Constant.of(literal(number)) if self.by_name else literal(number)

    def blockwise(self, data, rows=1, columns=0, offset=None, result="fp16", cast_scale=False):
        """`data` is an element type, or a Constant to be scaled. `offset` is an element type."""
        counts = self.counts(rows, columns)
        if isinstance(data, str):
            payload, grains = Payload.of(Type(data, self.dims)), (1,) * self.rank
            data = self.operand(data, self.dims)
        else:
            payload, grains = data.payload, data.grains
        scale = Source(self.model, self.draw, counts).cast() if cast_scale else self.scales(
            result, counts)
        return self.made("blockwise_shift_scale", scale.type.element, payload,
                         coarsest(grains, grains_of(self.dims, counts)), data=data, scale=scale,
                         offset=offset and self.operand(offset, counts))

    def mask_and_data(self, element):
        """And their payload. The data fill whole bytes, so rounding cannot change the bits."""
        size = prod(self.dims)
        chosen = set(self.draw.sample(range(size), max(8, size // 24 * 8)))
        mask = Tensor("uint1", self.dims, [int(at in chosen) for at in range(size)])
        stored = size_in_bytes(element, len(chosen)) + size_in_bytes("uint1", size)
        return mask, self.operand(element, [len(chosen)]), Payload(
            element, stored, 1 + len(chosen) * bits_of(element) / size)

    def packed_sparse(self):
        mask, data, payload = self.mask_and_data("fp16")
        return self.made("sparse_to_dense", "fp16", payload, None, mask=self.packed(mask),
                         nonzero_data=data, shape=literal(self.dims, "uint32"))

    def sparse(self, element="fp16"):
        mask, data, payload = self.mask_and_data(element)
        return self.made("sparse_to_dense", element, payload, None, mask=self.placed(mask),
                         nonzero_data=data)

    def sparse_through(self, operation, element, keys, **operands):
        """`keys` names the mask and the data, for an operation that gives both again."""
        mask, data, payload = self.mask_and_data(element)
        inner = Constant(f"constexpr_{operation}", Type("fp16", data.type.dims),
                         {**dict(zip(keys, [self.placed(mask), data])), **operands}, mask=mask.type)
        return self.made("sparse_to_dense", "fp16", payload, None, mask=MaskOf(inner),
                         nonzero_data=inner)

    def sparse_lut(self, bits):
        return self.sparse_through(
            "lut_to_sparse", f"uint{bits}", ["indices_mask", "indices_nonzero_data"],
            lut=self.operand("fp16", (*self.counts(0, 0), 2**bits, 1)))

    def sparse_blockwise(self, element):
        return self.sparse_through(
            "sparse_blockwise_shift_scale", element, ["data_mask", "nonzero_data"],
            scale=self.scales("fp16", self.counts(1, 0)))


def inline(source):
    source.inline = True
    return source


def by_name(source):
    source.by_name = True
    return source


# Each takes a Source whose Cout is a multiple of BLOCK squared, and its Cin of BLOCK.
IN_ANY_DIALECT = {
    "fp16": lambda s: s.dense(),
    "fp32": lambda s: s.dense("fp32"),
    "fp16-inline": lambda s: inline(s).dense(),
    "cast": lambda s: s.cast(),
    "affine-rows": lambda s: s.affine("int8", s.out)}
BEFORE_IOS18 = {
    "affine-whole": lambda s: s.affine("uint8"),
    "affine-columns": lambda s: s.affine("uint8", s.across, result="fp32"),
    "affine-negative-axis": lambda s: s.affine("int8", s.out - s.rank, one_zero=True),
    "affine-inline": lambda s: inline(s).affine("int8", s.out),
    **{f"packed-lut{bits}": lambda s, bits=bits: s.packed_lut(bits) for bits in (1, 2, 4, 6, 8)},
    "packed-lut-inline": lambda s: inline(s).packed_lut(2, "fp32"),
    "packed-sparse": lambda s: s.packed_sparse()}
FROM_IOS18 = {
    **{f"lut-uint{bits}": lambda s, bits=bits: s.lut(bits) for bits in (1, 2, 3, 4, 6, 8)},
    "lut-row-groups": lambda s: s.lut(6, rows=BLOCK),
    "lut-column-groups": lambda s: s.lut(4, columns=BLOCK),
    "lut-tiles-by-name": lambda s: by_name(s).lut(3, BLOCK**2, BLOCK),
    "lut-inline": lambda s: inline(s).lut(2, rows=1),
    "lut-row-vectors": lambda s: s.lut(4, vector_axis=s.out),
    "lut-column-vectors": lambda s: s.lut(3, rows=BLOCK, vector_axis=s.across),
    "lut-grouped-vectors": lambda s: by_name(s).lut(2, rows=BLOCK, vector_axis=s.out - s.rank),
    "blockwise-whole": lambda s: s.blockwise("int8", rows=0),
    "blockwise-rows": lambda s: s.blockwise("uint8", offset="uint8", result="fp32"),
    "blockwise-int4": lambda s: s.blockwise("int4", 1, BLOCK, offset="int4"),
    "blockwise-tiles-by-name": lambda s: by_name(s).blockwise("uint4", BLOCK, BLOCK, "uint4"),
    "blockwise-inline": lambda s: inline(s).blockwise("int4", BLOCK, offset="fp16"),
    "blockwise-fp16": lambda s: s.blockwise("fp16", 0, 1),
    "cast-by-name": lambda s: by_name(s).cast(),
    "cast-of-lut": lambda s: s.cast(s.lut(4, rows=BLOCK)),
    "blockwise-of-lut": lambda s: s.blockwise(s.lut(3, rows=BLOCK, result="int8"), BLOCK**2),
    "blockwise-of-vectors": lambda s: s.blockwise(s.lut(4, vector_axis=s.out)),
    "blockwise-with-cast-scale": lambda s: s.blockwise("int4", cast_scale=True),
    "lut-with-one-scale": lambda s: s.lut(4, rows=BLOCK, scaled_tables=0),
    "lut-with-scaled-tables": lambda s: s.lut(2, rows=BLOCK, scaled_tables=BLOCK),
    "sparse": lambda s: s.sparse(),
    "sparse-by-name": lambda s: by_name(s).sparse("fp32"),
    "sparse-lut": lambda s: s.sparse_lut(3),
    "sparse-blockwise": lambda s: s.sparse_blockwise("int4"),
    "blockwise-of-sparse": lambda s: s.blockwise(s.sparse("int8"))}

STORAGES = {**IN_ANY_DIALECT, **BEFORE_IOS18, **FROM_IOS18}
CASES = [*((name, dialect) for name in IN_ANY_DIALECT for dialect in (IOS16, IOS18)),
         *((name, IOS16) for name in BEFORE_IOS18),
         *((name, IOS17) for name in ("cast", "affine-whole", "packed-lut6")),
         *((name, IOS18) for name in FROM_IOS18)]
