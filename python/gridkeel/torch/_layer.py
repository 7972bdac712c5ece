"""What the layer operators share: each names a kernel of python/src/layers.cpp, its tensors and options."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

import torch
from torch import Tensor

from .. import _native
from .._native import InvalidArgument
from .._tensor_call import TensorCall
from ._autograd import Gradients, autocast, device_of, first_order, require_tensors

#: A kernel's inputs in its order, under the names that errors give them.
Inputs: TypeAlias = Mapping[str, Tensor | None]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def operator(function: _Function) -> _Function:
    """Checks the arguments that are annotated as tensors, and keeps torch.compile out."""
    parameters = inspect.signature(function).parameters
    kinds = {name: p.annotation for name, p in parameters.items() if p.annotation in (Tensor, Tensor | None)}

    @functools.wraps(function)
    def checked(*arguments: object, **keywords: object) -> Any:
        for name, value in (*zip(parameters, arguments, strict=False), *keywords.items()):
            if not isinstance(value, kinds.get(name, object)):
                require_tensors(**{name: value})
        return function(*arguments, **keywords)

    return cast(_Function, torch.compiler.disable(checked))


@dataclass(slots=True)
class Kernel:
    name: str
    options: dict[str, Any]
    #: The public function's name, if it is another.
    operator: str = ""

    def __post_init__(self) -> None:
        self.operator = self.operator or self.name

    def run(self, inputs: Inputs, outputs: Sequence[Tensor | None], gradient: Tensor | None = None) -> None:
        """The forward pass, or with the result's gradient the backward pass."""
        first_name, first = next(iter(inputs.items()), ("the gradient", gradient))
        call = TensorCall(first, first_name, device_of(first))
        _native.run_layer(
            call.context,
            self.name,
            [call.first if t is first else call.read_if_given(t, name) for name, t in inputs.items()],
            [None if tensor is None else call.write(tensor) for tensor in outputs],
            call.read_if_given(gradient, "the gradient"),
            self.options,
        )

    def apply(self, inputs: Inputs, allocate: Callable[[Tensor], Tensor] = torch.empty_like) -> Tensor:
        """With autograd, for a backward pass that takes the inputs. The result is allocate(first input)."""
        return _FromInputs.apply(self, allocate, tuple(inputs), *inputs.values())


class _FromInputs(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, kernel: Kernel, allocate: Callable[[Tensor], Tensor], names: Sequence[str], *inputs: Tensor
    ) -> Tensor:
        result = allocate(inputs[0])
        kernel.run(dict(zip(names, inputs, strict=True)), [result])
        ctx.save_for_backward(*inputs)
        ctx.kernel, ctx.names = kernel, names
        return result

    @staticmethod
    @first_order()
    def backward(ctx: Any, *tensors: Tensor) -> Gradients:
        *inputs, gradient = tensors
        gradients = empty_gradients(inputs, ctx.needs_input_grad[3:])
        ctx.kernel.run(dict(zip(ctx.names, inputs, strict=True)), gradients, gradient)
        return None, None, None, *gradients


def empty_gradients(inputs: Sequence[Tensor | None], needs: Sequence[bool]) -> Gradients:
    return tuple(torch.empty_like(t) if needed else None for t, needed in zip(inputs, needs, strict=True))


def needs_gradient(*tensors: Tensor | None) -> bool:
    """Unlike a context's needs_input_grad, it heeds torch.no_grad."""
    return torch.is_grad_enabled() and any(t is not None and t.requires_grad for t in tensors)


def require_constant(**tensors: Tensor | None) -> None:
    for name, tensor in tensors.items():
        if needs_gradient(tensor):
            raise InvalidArgument(f"{name} requires a gradient, and this operator gives it none; detach it")


def refuse(**arguments: object) -> None:
    """For those of PyTorch's that must be left at None."""
    for name, value in arguments.items():
        if value is not None:
            raise InvalidArgument(f"gridkeel.torch does not support the argument {name}; leave it out")


def promoted(**tensors: Tensor) -> dict[str, Tensor]:
    """In the one type that holds them all."""
    dtype = functools.reduce(torch.promote_types, (tensor.dtype for tensor in tensors.values()))
    return {name: tensor.to(dtype) for name, tensor in tensors.items()}


def widened(first: Tensor, *others: Tensor | None) -> tuple[Any, ...]:
    """For the operators that PyTorch's autocast runs in float32 on a GPU, and leaves alone on the CPU."""
    return autocast(first, *others, dtype=torch.float32) if first.is_cuda else (first, *others)
