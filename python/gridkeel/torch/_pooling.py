"""Pooling along 1, 2 or 3 axes."""

import math
from typing import Any

import torch
from torch import Tensor

from .. import _native
from ._autograd import Gradients, first_order
from ._layer import Kernel, needs_gradient, operator
from ._planes import Sizes, batched, batched_as, empty_planes, for_each_axis, memory_order


class Pool(torch.autograd.Function):
    """Returns the result, and the indices if they are given a type."""

    @staticmethod
    def forward(
        ctx: Any, input: Tensor, kernel: Kernel, index_type: torch.dtype | None
    ) -> tuple[Tensor, Tensor | None]:
        ctx.kernel, ctx.shape, ctx.order = kernel, input.shape, memory_order(input)
        result = empty_planes(input, _native.pooling_extents(input.shape, kernel.options), ctx.order)
        indices = None if index_type is None else torch.empty_like(result, dtype=index_type)
        kernel.run(dict(input=input), [result, indices])
        ctx.save_for_backward(indices)
        ctx.set_materialize_grads(False)  # Or the indices would get a gradient of zeros.
        return result, indices

    @staticmethod
    @first_order()
    def backward(ctx: Any, indices: Tensor | None, gradient: Tensor | None, _: None) -> Gradients:
        if gradient is None:
            return None, None, None
        by_input = empty_planes(gradient, ctx.shape, ctx.order)
        ctx.kernel.run({} if indices is None else dict(indices=indices), [by_input], gradient)
        return by_input, None, None


def _options(
    axes: int, kernel_size: Sizes, stride: Sizes | None, padding: Sizes, dilation: Sizes, **others: object
) -> dict[str, Any]:
    stride = kernel_size if stride is None or stride in ([], ()) else stride
    sizes = for_each_axis(axes, kernel_size=kernel_size, stride=stride, padding=padding, dilation=dilation)
    return {**sizes, "count_include_pad": True, "divisor_override": None, **others}


def _max_pool(
    axes: int,
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    dilation: Sizes,
    ceil_mode: bool,
    return_indices: bool,
) -> Any:
    planes, index_type = batched(input, axes), None
    if return_indices or needs_gradient(input):
        index_type = torch.int64 if return_indices or math.prod(planes.shape[2:]) >= 2**31 else torch.int32
    options = _options(axes, kernel_size, stride, padding, dilation, ceil_mode=ceil_mode)
    result, indices = Pool.apply(planes, Kernel("max_pool", options, f"max_pool{axes}d"), index_type)
    result = batched_as(input, result)
    return (result, batched_as(input, indices)) if return_indices else result


def _average_pool(
    axes: int,
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor_override: int | None = None,
) -> Tensor:
    counting = dict(count_include_pad=count_include_pad, divisor_override=divisor_override)
    options = _options(axes, kernel_size, stride, padding, 1, ceil_mode=ceil_mode, **counting)
    result, _ = Pool.apply(batched(input, axes), Kernel("average_pool", options, f"avg_pool{axes}d"), None)
    return batched_as(input, result)


@operator
def max_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """PyTorch's: each window's maximum, and with `return_indices` also its place in its plane."""
    return _max_pool(1, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


@operator
def max_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """PyTorch's: each window's maximum, and with `return_indices` also its place in its plane."""
    return _max_pool(2, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


@operator
def max_pool3d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """PyTorch's: each window's maximum, and with `return_indices` also its place in its plane."""
    return _max_pool(3, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


@operator
def avg_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """PyTorch's: each window's mean."""
    return _average_pool(1, input, kernel_size, stride, padding, ceil_mode, count_include_pad)


@operator
def avg_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """PyTorch's: each window's mean."""
    return _average_pool(
        2, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
    )


@operator
def avg_pool3d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """PyTorch's: each window's mean."""
    return _average_pool(
        3, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
    )
