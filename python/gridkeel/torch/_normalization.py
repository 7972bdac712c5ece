"""Softmaxes and norms."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._arrays import batch_axes, require_axes
from .._native import InvalidArgument
from ._autograd import Gradients, first_order
from ._layer import Kernel, operator, require_constant, widened


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, input: Tensor, kernel: Kernel) -> Tensor:
        result = torch.empty_like(input)
        kernel.run(dict(input=input), [result])
        ctx.save_for_backward(result)
        ctx.kernel = kernel
        return result

    @staticmethod
    @first_order()
    def backward(ctx: Any, result: Tensor, gradient: Tensor) -> Gradients:
        by_input = torch.empty_like(result)
        ctx.kernel.run(dict(result=result), [by_input], gradient)
        return by_input, None


def _softmax(name: str, input: Tensor, dim: int | None, dtype: torch.dtype | None) -> Tensor:
    if dim is None:
        raise InvalidArgument(f"{name} needs a dim: gridkeel.torch does not guess one")
    input = widened(input)[0] if dtype is None else input.to(dtype)
    kernel = Kernel(name, dict(dim=dim))
    return Softmax.apply(input, kernel) if input.ndim else Softmax.apply(input[None], kernel)[0]


@operator
def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: torch.dtype | None = None
) -> Tensor:
    """PyTorch's: exp(x) / sum exp(x) along `dim`, which must be given."""
    return _softmax("softmax", input, dim, dtype)


@operator
def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: torch.dtype | None = None
) -> Tensor:
    """PyTorch's: x - log sum exp(x) along `dim`, which must be given."""
    return _softmax("log_softmax", input, dim, dtype)


def _row_norm(name: str, row: Sequence[int], eps: float | None, **inputs: Tensor | None) -> Tensor:
    batch_axes(inputs["input"], row, "input")
    return Kernel(name, dict(eps=eps, axes=len(row))).apply(inputs)


@operator
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """PyTorch's: weight (x - mean) / sqrt(variance + eps) + bias over the last axes."""
    input, weight, bias = widened(input, weight, bias)
    return _row_norm("layer_norm", normalized_shape, eps, input=input, weight=weight, bias=bias)


@operator
def rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """PyTorch's: weight x / sqrt(mean(x^2) + eps) over the last axes. `eps` is 2^-23 by default."""
    input, weight = widened(input, weight)
    return _row_norm("rms_norm", normalized_shape, eps, input=input, weight=weight)


@operator
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """PyTorch's: `layer_norm` over each sample's groups of channels, for input [batch, channels, ...]."""
    input, weight, bias = widened(input, weight, bias)
    kernel = Kernel("group_norm", dict(num_groups=num_groups, eps=eps))
    return kernel.apply(dict(input=input, weight=weight, bias=bias))


class SpectralNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, vectors: tuple[Tensor, Tensor], kernel: Kernel) -> Tensor:
        (u, v), result = vectors, torch.empty_like(weight)
        kernel.run(dict(weight=weight, u=u, v=v), [result, u, v])
        if ctx.needs_input_grad[0]:  # The next call may change the vectors before this one's backward pass.
            ctx.save_for_backward(weight, u.clone(), v.clone())
        ctx.kernel = kernel
        return result

    @staticmethod
    @first_order()
    def backward(ctx: Any, weight: Tensor, u: Tensor, v: Tensor, gradient: Tensor) -> Gradients:
        by_weight = torch.empty_like(weight)
        ctx.kernel.run(dict(weight=weight, u=u, v=v), [by_weight], gradient)
        return by_weight, None, None


@operator
def spectral_norm(
    weight: Tensor, u: Tensor, v: Tensor, n_power_iterations: int = 1, eps: float = 1e-12, dim: int = 0
) -> Tensor:
    """The weight over its largest singular value, as `torch.nn.utils.parametrizations.spectral_norm` gives.

    The weight counts as a matrix with a row for each index along `dim`.
    u, v: float32, [rows] and [columns], random at first. Each iteration improves them in place, so keep them
        between calls, and evaluate with 0 iterations.
    """
    require_axes(weight, range(2, 9), "weight")
    require_constant(u=u, v=v)
    kernel = Kernel("spectral_norm", dict(n_power_iterations=n_power_iterations, eps=eps))
    by_rows = weight.movedim(dim, 0)
    return SpectralNorm.apply(by_rows.flatten(1), (u, v), kernel).reshape(by_rows.shape).movedim(0, dim)
