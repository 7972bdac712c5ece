"""Symmetric quantisation to 8 bits: input ~ scales q."""

from typing import Any

import torch
from torch import Tensor

from .._native import InvalidArgument
from ._autograd import Gradients, first_order
from ._layer import Kernel, operator, require_constant

# The least and the greatest float32 that round into each type's range, with ties to even.
_UNCLIPPED = {
    torch.int8: (-128.5, 127.5 - 2**-17),
    torch.float8_e4m3fn: (-464.0, 464.0),
    torch.float8_e5m2: (2**-8 - 61440, 61440 - 2**-8),
}


@operator
def quantize(
    input: Tensor, dtype: torch.dtype = torch.int8, *, scales: Tensor | None = None, per_row: bool = False
) -> tuple[Tensor, Tensor]:
    """Returns q = input / scales, rounded to int8, float8_e4m3fn or float8_e5m2, and the scales.

    scales: float32, broadcast to the input. Without them the greatest magnitude becomes the greatest q: that
        of the tensor, or with `per_row` that along the last axis.
    Neither result has a gradient; `fake_quantize` is for training.
    """
    if dtype not in _UNCLIPPED:
        raise InvalidArgument(f"dtype is {dtype!r}, and must be one of {', '.join(map(str, _UNCLIPPED))}")
    input, q = input.detach(), torch.empty_like(input, dtype=dtype)
    if scales is None:
        scales = input.new_empty(
            (*input.shape[:-1], 1) if per_row and input.ndim else (), dtype=torch.float32
        )
        Kernel("quantize", {}).run(dict(input=input), [q, scales])
        return q, scales
    if per_row:
        raise InvalidArgument("per_row says how to find the scales, but they are given")
    require_constant(scales=scales)
    Kernel("quantize_with", {}).run(dict(input=input, scales=scales), [q])
    return q, scales


@operator
def dequantize(input: Tensor, scales: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """scales input, for what `quantize` returned."""
    require_constant(input=input, scales=scales)
    result = torch.empty_like(input, dtype=dtype)
    Kernel("dequantize", {}).run(dict(input=input, scales=scales), [result])
    return result


class FakeQuantize(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, input: Tensor, dtype: torch.dtype, scales: Tensor | None, per_row: bool) -> Tensor:
        result = dequantize(*quantize(input, dtype, scales=scales, per_row=per_row), input.dtype)
        ctx.save_for_backward(None if scales is None else input, scales)
        ctx.unclipped = _UNCLIPPED[dtype]
        return result

    @staticmethod
    @first_order("fake_quantize")
    def backward(ctx: Any, input: Tensor, scales: Tensor | None, gradient: Tensor) -> Gradients:
        if scales is not None:  # Scales that were found clip nothing.
            least, greatest = ctx.unclipped
            scaled = input.float() * (scales.reshape(()) if scales.numel() == 1 else scales).reciprocal()
            gradient = gradient.where((scaled >= least) & (scaled <= greatest), 0)
        return gradient, None, None, None


@operator
def fake_quantize(
    input: Tensor, dtype: torch.dtype = torch.int8, *, scales: Tensor | None = None, per_row: bool = False
) -> Tensor:
    """`quantize`, then `dequantize` to the input's type.

    As in PyTorch, the gradient passes straight through, but is 0 where a value was clipped.
    """
    require_constant(scales=scales)
    return FakeQuantize.apply(input, dtype, scales, per_row)
