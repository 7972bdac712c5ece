"""What every operator shares.

An operator is a public function over a `torch.autograd.Function`, whose passes call the kernels.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch

#: One for each argument of the forward pass.
Gradients: TypeAlias = tuple[torch.Tensor | None, ...]


def device_of(tensor: torch.Tensor) -> str:
    """For a kernel's `device`, whose default would move a tensor on the host to a GPU."""
    return "auto" if tensor.is_cuda else "cpu"


def require_tensors(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, torch.Tensor):
            raise TypeError(f"{name} is a {type(value).__name__}, and must be a PyTorch tensor")


def autocast_type(tensor: torch.Tensor) -> torch.dtype | None:
    """None unless autocast is on where the tensor lies."""
    place = "cuda" if tensor.is_cuda else "cpu"
    return torch.get_autocast_dtype(place) if torch.is_autocast_enabled(place) else None


def autocast(
    first: torch.Tensor, *others: torch.Tensor | None, dtype: torch.dtype | None = None
) -> tuple[Any, ...]:
    """Under autocast, in `dtype` or else its type, as PyTorch's own arguments. float64 stays as it is."""
    if (narrow := autocast_type(first)) is None:
        return first, *others
    dtype, eligible = dtype or narrow, (torch.float32, torch.float16, torch.bfloat16)
    return tuple(t.to(dtype) if t is not None and t.dtype in eligible else t for t in (first, *others))


def apply(function: Any, *arguments: object) -> torch.Tensor:
    """`function.apply`, which torch.compile leaves out of its graphs."""
    if torch.compiler.is_compiling():
        return torch.compiler.disable(function.apply)(*arguments)
    return function.apply(*arguments)


class _LastDerivative(torch.autograd.Function):
    """Ties gradients to all that they depend on, so that differentiating them fails."""

    @staticmethod
    def forward(ctx: Any, name: str, compute: Callable[[], Gradients], *sources: torch.Tensor) -> Gradients:
        ctx.operator_name = name
        return compute()

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> Gradients:
        raise NotImplementedError(f"gridkeel.torch.{ctx.operator_name} has no double backward")


def first_order(name: str | None = None) -> Callable[[Callable[..., Gradients]], Callable[..., Gradients]]:
    """Decorates backward(ctx, *saved tensors, *gradients), which must use no other tensor.

    Without a name, the operator is that of `ctx.kernel`.
    PyTorch's once_differentiable looks at the gradients alone, and lets a gradient penalty come out as zero.
    """

    def decorate(backward: Callable[..., Gradients]) -> Callable[..., Gradients]:
        def guarded(ctx: Any, *gradients: torch.Tensor) -> Gradients:
            tensors = *ctx.saved_tensors, *gradients
            if not torch.is_grad_enabled():
                return backward(ctx, *tensors)
            operator = name or ctx.kernel.operator
            tied: Gradients = _LastDerivative.apply(operator, lambda: backward(ctx, *tensors), *tensors)
            return tied

        return guarded

    return decorate
