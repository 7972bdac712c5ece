"""Operators that treat each element alone."""

from typing import Any

import torch
from torch import Tensor

from .._native import InvalidArgument
from ._autograd import Gradients, first_order
from ._layer import Kernel, operator, promoted, refuse, widened

_GELUS = {"none": "gelu", "tanh": "gelu_tanh"}


def _operands(input: Tensor, other: Tensor) -> dict[str, Tensor]:
    dtype = torch.result_type(input, other)
    return dict(input=input.to(dtype), other=other.to(dtype))


def _empty_broadcast(*operands: Tensor) -> Tensor:
    """Laid out as the larger."""
    return torch.empty_like(torch.broadcast_tensors(*sorted(operands, key=Tensor.numel, reverse=True))[0])


class Add(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, input: Tensor, other: Tensor, kernel: Kernel) -> Tensor:
        result = _empty_broadcast(input, other)
        kernel.run(dict(input=input, other=other), [result])
        ctx.kernel, ctx.shapes = kernel, (input.shape, other.shape)
        return result

    @staticmethod
    @first_order()
    def backward(ctx: Any, gradient: Tensor) -> Gradients:
        gradients: list[Tensor | None] = [None, None]
        computed: list[Tensor | None] = [None, None]
        for place, factor in enumerate((1, ctx.kernel.options["alpha"])):
            if not ctx.needs_input_grad[place]:
                continue
            if factor == 1 and ctx.shapes[place] == gradient.shape:
                gradients[place] = gradient
            else:
                gradients[place] = computed[place] = gradient.new_empty(ctx.shapes[place])
        if any(each is not None for each in computed):
            ctx.kernel.run({}, computed, gradient)
        return *gradients, None


@operator
def add(input: Tensor, other: Tensor, *, alpha: float = 1, out: Tensor | None = None) -> Tensor:
    """`torch.add` for two tensors: input + alpha other."""
    refuse(out=out)
    return Add.apply(*_operands(input, other).values(), Kernel("add", dict(alpha=alpha)))


@operator
def mul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`torch.mul` for two tensors."""
    refuse(out=out)
    return Kernel("mul", {}).apply(_operands(input, other), lambda first: _empty_broadcast(first, other))


def _activate(name: str, input: Tensor, inplace: bool = False, **options: object) -> Tensor:
    refuse(inplace=inplace or None)
    return Kernel("activate", dict(activation=name) | options, name).apply(dict(input=input))


def _gelu_named(approximate: str) -> str:
    if approximate not in _GELUS:
        raise InvalidArgument(f"approximate is {approximate!r}, and must be 'none' or 'tanh'")
    return _GELUS[approximate]


@operator
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """PyTorch's: max(x, 0)."""
    return _activate("relu", input, inplace)


@operator
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """PyTorch's: x if x > 0, else negative_slope x."""
    return _activate("leaky_relu", input, inplace, negative_slope=negative_slope)


@operator
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """PyTorch's: x if x > 0, else alpha (exp(x) - 1)."""
    return _activate("elu", input, inplace, alpha=alpha)


@operator
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """PyTorch's: x (1 + erf(x / sqrt 2)) / 2, or its approximation by 'tanh'."""
    return _activate("gelu", input, activation=_gelu_named(approximate))


@operator
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """PyTorch's, also called swish: x sigmoid(x)."""
    return _activate("silu", input, inplace)


@operator
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """PyTorch's: x tanh(softplus(x))."""
    return _activate("mish", input, inplace)


@operator
def softplus(input: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    """PyTorch's: log(1 + exp(beta x)) / beta, and x where beta x > threshold."""
    return _activate("softplus", widened(input)[0], beta=beta, threshold=threshold)


@operator
def sigmoid(input: Tensor) -> Tensor:
    """PyTorch's: 1 / (1 + exp(-x))."""
    return _activate("sigmoid", input)


@operator
def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """PyTorch's: x / 6 + 1 / 2, kept within [0, 1]."""
    return _activate("hardsigmoid", input, inplace)


@operator
def tanh(input: Tensor) -> Tensor:
    """PyTorch's."""
    return _activate("tanh", input)


@operator
def dynamic_tanh(
    input: Tensor, alpha: Tensor, weight: Tensor | None = None, bias: Tensor | None = None
) -> Tensor:
    """weight tanh(alpha input) + bias. `alpha` has one element, and the others broadcast to the input."""
    return Kernel("dynamic_tanh", {}).apply(dict(input=input, alpha=alpha, weight=weight, bias=bias))


@operator
def swiglu(gate: Tensor, value: Tensor) -> Tensor:
    """silu(gate) value, of one shape. The two halves of a tensor are used in place."""
    return Kernel("gated_unit", dict(activation="silu"), "swiglu").apply(promoted(gate=gate, value=value))


@operator
def geglu(gate: Tensor, value: Tensor, approximate: str = "none") -> Tensor:
    """gelu(gate, approximate) value, of one shape. The two halves of a tensor are used in place."""
    kernel = Kernel("gated_unit", dict(activation=_gelu_named(approximate)), "geglu")
    return kernel.apply(promoted(gate=gate, value=value))
