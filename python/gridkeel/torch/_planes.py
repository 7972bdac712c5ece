"""What convolution and pooling share. Their tensors are [batch, channels, ...]."""

from collections.abc import Sequence
from typing import TypeAlias

import torch
from torch import Tensor

from .._arrays import require_axes
from .._native import InvalidArgument

#: A number for each axis that the window moves along, or one for all.
Sizes: TypeAlias = int | Sequence[int]


def for_each_axis(axes: int, **options: Sizes) -> dict[str, tuple[int, ...]]:
    result = {}
    for name, given in options.items():
        sizes = tuple(given) if isinstance(given, Sequence) else (given,)
        if len(sizes) not in (1, axes):
            raise InvalidArgument(f"{name} is {given!r}, but the window moves along {axes} axes")
        result[name] = sizes * (axes // len(sizes))
    return result


def batched(input: Tensor, axes: int) -> Tensor:
    require_axes(input, (axes + 1, axes + 2), "input")
    return input if input.ndim == axes + 2 else input.unsqueeze(0)


def batched_as(input: Tensor, result: Tensor) -> Tensor:
    return result if result.ndim == input.ndim else result.squeeze(0)


def memory_order(planes: Tensor) -> tuple[int, ...]:
    """The axes from the slowest: with the channels last if the tensor has them so."""
    axes = tuple(range(planes.ndim))
    return (0, *axes[2:], 1) if 0 < planes.stride(1) < planes.stride(2) else axes


def empty_planes(like: Tensor, shape: Sequence[int], order: Sequence[int]) -> Tensor:
    return torch.empty_permuted(shape, order, dtype=like.dtype, device=like.device)
