"""Cross-entropy, alone and with the linear layer before it."""

from typing import Any

import torch
from torch import Tensor

from .._native import InvalidArgument
from ._autograd import Gradients, autocast, first_order
from ._layer import (
    Inputs,
    Kernel,
    empty_gradients,
    needs_gradient,
    operator,
    promoted,
    refuse,
    require_constant,
)
from ._losses import empty_loss, row_loss


@operator
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """PyTorch's, for logits [classes] or [batch, classes, ...], and labels or probabilities.

    A label that is no class raises an error on the CPU, and gives NaN on a GPU.
    """
    refuse(size_average=size_average, reduce=reduce)
    require_constant(weight=weight)
    inputs = dict(input=input, target=target)
    if target.is_floating_point():
        if ignore_index >= 0:
            raise InvalidArgument(f"ignore_index is {ignore_index}, but the target holds probabilities")
        if target.shape != input.shape:
            raise InvalidArgument(
                f"target holds {target.dtype} with the shape {tuple(target.shape)}: labels must be integers, "
                f"and probabilities must have the input's shape {tuple(input.shape)}"
            )
        inputs = promoted(**inputs)
    if input.ndim > 2:
        inputs = {name: t.movedim(1, -1) if t.is_floating_point() else t for name, t in inputs.items()}
    options = dict(reduction=reduction, ignore_index=ignore_index, label_smoothing=label_smoothing)
    return row_loss("cross_entropy", inputs | dict(weight=weight), **options)


def _in_kernel_order(*tensors: Tensor | None) -> Inputs:
    input, linear_weight, linear_bias, target, weight = tensors
    return dict(
        input=input, target=target, weight=weight, linear_weight=linear_weight, linear_bias=linear_bias
    )


class LinearCrossEntropy(torch.autograd.Function):
    """The tensors are the input, the layer's weight and bias, the labels and the class weights.

    Gradients that are found early are those of the loss itself. They save making the logits a second time.
    """

    @staticmethod
    def forward(ctx: Any, kernel: Kernel, finds_gradients_early: bool, *tensors: Tensor) -> Tensor:
        loss = empty_loss(tensors[0], tensors[0].shape[:-1], kernel.options["reduction"])
        ctx.save_for_backward(*tensors)
        ctx.kernel, ctx.early = kernel, None
        if finds_gradients_early:
            ctx.early = empty_gradients(tensors[:3], ctx.needs_input_grad[2:5])
            kernel.run(_in_kernel_order(*tensors), [*ctx.early, loss], torch.ones_like(loss))
        else:
            kernel.run(_in_kernel_order(*tensors), [loss])
        return loss

    @staticmethod
    @first_order()
    def backward(ctx: Any, *saved: Tensor) -> Gradients:
        *tensors, gradient = saved
        early, ctx.early = ctx.early, None  # They are scaled in place, so a retained graph finds them anew.
        if early is None:
            gradients = empty_gradients(tensors[:3], ctx.needs_input_grad[2:5])
            ctx.kernel.run(_in_kernel_order(*tensors), gradients, gradient)
        else:
            gradients = tuple(None if each is None else each.mul_(gradient) for each in early)
        return None, None, *gradients, None, None


@operator
def linear_cross_entropy(
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    *,
    linear_bias: Tensor | None = None,
    weight: Tensor | None = None,
    reduction: str = "mean",
    ignore_index: int | None = None,
    label_smoothing: float = 0.0,
    options: object = None,
    logit_bytes: int = 256 << 20,
) -> Tensor:
    """PyTorch's: `cross_entropy` of `linear(input, linear_weight, linear_bias)`, without storing the logits.

    input: [..., inputs]. linear_weight: [classes, inputs]. target: labels [...]. weight: of each class.
    logit_bytes: the logits are made for as many rows at a time as fit in this.
    """
    refuse(options=options)
    require_constant(weight=weight)
    layer = autocast(input, linear_weight, linear_bias)
    # In float16 the gradients would underflow before a GradScaler's factor reached them.
    early = needs_gradient(*layer) and reduction != "none" and layer[0].dtype != torch.float16
    settings = dict(
        reduction=reduction,
        ignore_index=-100 if ignore_index is None else ignore_index,
        label_smoothing=label_smoothing,
        logit_bytes=logit_bytes,
    )
    return LinearCrossEntropy.apply(Kernel("linear_cross_entropy", settings), early, *layer, target, weight)
