"""The operations that make constants. Each takes tensors, under MIL's names for them."""
from math import prod

from support.mil.elements import FLOATS, bits_of, rounded, unpack
from support.mil.errors import require
from support.mil.tensors import Tensor, replaced, spread, take


def const(val):
    return val


def unpacked(data, bits, shape):
    """Before iOS 18, small elements came as a vector of bytes and a shape."""
    require((data.element, len(data.dims), shape.element, len(shape.dims)) == (
        "uint8", 1, "uint32", 1), f"{data.type} and {shape.type} are no packed tensor")
    element = f"uint{bits}"
    return Tensor(element, shape.values, unpack(element, bytes(data.values), prod(shape.values)))


def along(vector, axis, dims):
    """A scalar, or one value for each index of an axis, over a whole tensor."""
    require(vector.dims in ((), (dims[axis],)), f"{vector.dims} is not axis {axis} of {dims}")
    return spread(vector.reshaped(replaced([1] * len(dims), axis, len(vector.values))), dims)


def constexpr_cast(source_val, output_dtype):
    require((source_val.element, output_dtype.item("string")) == ("fp16", "fp32"),
            "only fp16 is cast, and only to fp32")
    return Tensor("fp32", source_val.dims, source_val.values)


def constexpr_blockwise_shift_scale(data, scale, offset=None):
    shifted = data.values
    if offset:
        require(offset.dims == scale.dims and offset.element in (data.element, *FLOATS),
                f"the offset {offset.type} does not go with the scale and data")
        shifted = [a - b for a, b in zip(shifted, spread(offset, data.dims).values)]
    products = [a * b for a, b in zip(shifted, spread(scale, data.dims).values)]
    return Tensor(scale.element, data.dims, rounded(scale.element, products))


def constexpr_affine_dequantize(quantized_data, zero_point, scale, axis):
    require(quantized_data.element in ("int8", "uint8"), "the quantized data are not bytes")
    place = quantized_data.axis(axis.item("int32")), quantized_data.dims
    return constexpr_blockwise_shift_scale(quantized_data, along(scale, *place),
                                           along(zero_point, *place))


def constexpr_lut_to_dense(indices, lut, vector_axis=None):
    require(len(lut.dims) == len(indices.dims) + 2, f"{lut.dims} are no tables for {indices.dims}")
    *groups, entries, length = lut.dims
    require(indices.element.startswith("uint") and entries == 2**bits_of(indices.element),
            f"{indices.element} does not count {entries} entries")
    require(vector_axis or length == 1, "vectors need an axis")
    axis = indices.axis(vector_axis.item("int32")) if vector_axis else 0
    tables = spread(Tensor("int32", groups, range(prod(groups))), indices.dims)
    starts = Tensor("int32", indices.dims, [
        (table * entries + index) * length for table, index in zip(tables.values, indices.values)])
    places = range(indices.dims[axis] * length)
    starts = take(starts, axis, [place // length for place in places])
    steps = along(Tensor("int32", [len(places)], [place % length for place in places]),
                  axis, starts.dims)
    return Tensor(lut.element, starts.dims,
                  [lut.values[start + step] for start, step in zip(starts.values, steps.values)])


def packed_lut_to_dense(indices, lut, shape):
    require(lut.dims in [(2,), (4,), (16,), (64,), (256,)], f"{lut.dims} is no table")
    indices = unpacked(indices, lut.dims[0].bit_length() - 1, shape)
    return Tensor(lut.element, indices.dims, [lut.values[index] for index in indices.values])


def constexpr_sparse_to_dense(nonzero_data, mask):
    require(mask.element == "uint1" and nonzero_data.dims == (sum(mask.values),),
            "the mask does not count the data")
    data = iter(nonzero_data.values)
    return Tensor(nonzero_data.element, mask.dims, [bit and next(data) for bit in mask.values])


def packed_sparse_to_dense(nonzero_data, mask, shape):
    return constexpr_sparse_to_dense(nonzero_data, unpacked(mask, 1, shape))


def mask_and_data(mask, dense):
    mask = spread(mask, dense.dims)
    data = [value for bit, value in zip(mask.values, dense.values) if bit]
    return mask, Tensor(dense.element, [len(data)], data)


def constexpr_lut_to_sparse(indices_mask, indices_nonzero_data, lut, vector_axis=None):
    indices = constexpr_sparse_to_dense(indices_nonzero_data, indices_mask)
    return mask_and_data(indices_mask, constexpr_lut_to_dense(indices, lut, vector_axis))


def constexpr_sparse_blockwise_shift_scale(data_mask, nonzero_data, scale, offset=None):
    data = constexpr_sparse_to_dense(nonzero_data, data_mask)
    return mask_and_data(data_mask, constexpr_blockwise_shift_scale(data, scale, offset))


BY_ATTRIBUTES = {
    "const": const, "constexpr_cast": constexpr_cast,
    "constexpr_affine_dequantize": constexpr_affine_dequantize,
    "constexpr_lut_to_dense": packed_lut_to_dense,
    "constexpr_sparse_to_dense": packed_sparse_to_dense}
BY_ARGUMENTS = {operation.__name__: operation for operation in [
    constexpr_cast, constexpr_blockwise_shift_scale, constexpr_lut_to_dense,
    constexpr_sparse_to_dense, constexpr_lut_to_sparse, constexpr_sparse_blockwise_shift_scale]}
