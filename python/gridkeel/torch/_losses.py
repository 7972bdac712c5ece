"""Losses. A reduction is 'mean', 'sum', 'none', or 'batchmean' for the sum over the first axis's extent."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._autograd import autocast_type
from ._layer import Inputs, Kernel, operator, promoted, refuse, require_constant


def empty_loss(first: Tensor, terms: Sequence[int], reduction: str) -> Tensor:
    dtype = first.dtype if autocast_type(first) is None else torch.float32
    return first.new_empty(terms if reduction == "none" else (), dtype=dtype)


def _element_loss(name: str, input: Tensor, target: Tensor, **options: Any) -> Tensor:
    inputs = promoted(input=input, target=target)
    return Kernel(name, options).apply(inputs, lambda x: empty_loss(x, x.shape, options["reduction"]))


def row_loss(name: str, inputs: Inputs, **options: Any) -> Tensor:
    """With a term for each row, which is the last axis."""
    return Kernel(name, options).apply(inputs, lambda x: empty_loss(x, x.shape[:-1], options["reduction"]))


def _labelled_pairs(input1: Tensor, input2: Tensor, target: Tensor) -> Inputs:
    require_constant(target=target)
    labels = target if target.dtype in (torch.int32, torch.int64) else (target > 0).int()
    return promoted(input1=input1, input2=input2) | dict(target=labels)


@operator
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """PyTorch's: (input - target)^2."""
    refuse(size_average=size_average, reduce=reduce, weight=weight)
    return _element_loss("mse_loss", input, target, reduction=reduction)


@operator
def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0, weight: Tensor | None = None
) -> Tensor:
    """PyTorch's. With d = |input - target|: d^2 / 2 below delta, else delta (d - delta / 2)."""
    refuse(weight=weight)
    return _element_loss("huber_loss", input, target, reduction=reduction, delta=delta)


@operator
def hinge_loss(input: Tensor, target: Tensor, margin: float = 1.0, reduction: str = "mean") -> Tensor:
    """max(0, margin - target input), for targets of 1 and -1."""
    return _element_loss("hinge_loss", input, target, reduction=reduction, margin=margin)


@operator
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """PyTorch's: target (log target - input). The divergence between rows is the reduction 'batchmean'."""
    refuse(size_average=size_average, reduce=reduce)
    return _element_loss("kl_div", input, target, reduction=reduction, log_target=log_target)


@operator
def js_div(p: Tensor, q: Tensor, reduction: str = "mean") -> Tensor:
    """Jensen and Shannon's divergence between probabilities along the last axis."""
    return row_loss("js_div", promoted(p=p, q=q), reduction=reduction)


@operator
def total_variation_distance(p: Tensor, q: Tensor, reduction: str = "mean") -> Tensor:
    """sum |p - q| / 2 along the last axis."""
    return row_loss("total_variation_distance", promoted(p=p, q=q), reduction=reduction)


@operator
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """PyTorch's: 1 - cosine for rows whose target is above 0, else max(0, cosine - margin)."""
    refuse(size_average=size_average, reduce=reduce)
    inputs = _labelled_pairs(input1, input2, target)
    return row_loss("cosine_embedding_loss", inputs, reduction=reduction, margin=margin)


@operator
def contrastive_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 1.0, reduction: str = "mean"
) -> Tensor:
    """With two rows' distance d: d^2 / 2 if their target is above 0, else max(0, margin - d)^2 / 2."""
    return row_loss(
        "contrastive_loss", _labelled_pairs(input1, input2, target), reduction=reduction, margin=margin
    )


@operator
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """PyTorch's: max(0, margin + d(anchor, positive) - d(anchor, negative)), for a finite p of at least 1."""
    refuse(size_average=size_average, reduce=reduce)
    inputs = promoted(anchor=anchor, positive=positive, negative=negative)
    return row_loss(
        "triplet_margin_loss", inputs, reduction=reduction, margin=margin, p=p, eps=eps, swap=swap
    )


@operator
def histogram_loss(embeddings: Tensor, labels: Tensor, bins: int = 100) -> Tensor:
    """The chance that two rows with different labels have a cosine at least that of two with the same.

    embeddings: [rows, width]. labels: int32 or int64, [rows]. bins: the histograms' steps from -1 to 1.
    """
    inputs = dict(embeddings=embeddings, labels=labels)
    return Kernel("histogram_loss", dict(bins=bins)).apply(inputs, lambda x: empty_loss(x, (), "none"))
