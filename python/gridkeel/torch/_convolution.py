"""Convolution along 1, 2 or 3 axes."""

from torch import Tensor

from .. import _native
from .._arrays import require_axes
from .._native import InvalidArgument
from ._autograd import autocast
from ._layer import Kernel, operator
from ._planes import Sizes, batched, batched_as, empty_planes, for_each_axis, memory_order


def _paddings(padding: Sizes | str, weight: Tensor, steps: dict[str, tuple[int, ...]]) -> dict[str, Sizes]:
    """Before each axis and after it."""
    if not isinstance(padding, str):
        return dict(padding=padding, padding_after=padding)
    if padding == "valid":
        return dict(padding=0, padding_after=0)
    if padding != "same":
        raise InvalidArgument(f"padding is {padding!r}, and must be 'same', 'valid' or numbers")
    if set(steps["stride"]) != {1}:
        raise InvalidArgument(f"padding is 'same', which needs a stride of 1, not {steps['stride']}")
    totals = [step * (taps - 1) for step, taps in zip(steps["dilation"], weight.shape[2:], strict=True)]
    return dict(
        padding=[total // 2 for total in totals], padding_after=[(total + 1) // 2 for total in totals]
    )


def _convolve(
    axes: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes | str,
    dilation: Sizes,
    groups: int,
) -> Tensor:
    require_axes(weight, (axes + 2,), "weight")
    planes, weight, bias = autocast(batched(input, axes), weight, bias)
    steps = for_each_axis(axes, stride=stride, dilation=dilation)
    options = {**steps, **for_each_axis(axes, **_paddings(padding, weight, steps)), "groups": groups}
    shape = _native.convolution_extents(planes.shape, weight.shape, options)
    result = Kernel("convolution", options, f"conv{axes}d").apply(
        dict(input=planes, weight=weight, bias=bias), lambda x: empty_planes(x, shape, memory_order(x))
    )
    return batched_as(input, result)


@operator
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """PyTorch's. The result has the input's memory format, and with the channels last it is not copied."""
    return _convolve(1, input, weight, bias, stride, padding, dilation, groups)


@operator
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """PyTorch's. The result has the input's memory format, and with the channels last it is not copied."""
    return _convolve(2, input, weight, bias, stride, padding, dilation, groups)


@operator
def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """PyTorch's. The result has the input's memory format, and with the channels last it is not copied."""
    return _convolve(3, input, weight, bias, stride, padding, dilation, groups)
