"""Times gridkeel's layer operators in bfloat16 beside PyTorch's, on a GPU.

It needs PyTorch, and prints our speed over PyTorch's as lines of `gridkeel_bench --json`. Both run through
autograd. A backward pass is timed alone, but a loss's two passes together, since either may do the work.
Every result is first held against PyTorch's in float.
"""

import argparse
import functools
import gc
from collections.abc import Callable, Sequence
from typing import Any

import gridkeel
import gridkeel.torch
import torch
from turns import distance, print_ratio, time_in_turns_ms

MAX_ERROR = 1e-2
ROUNDS = 3
ROWS = (32768, 8192)
# Tokens, inputs and classes.
HEAD = (8192, 2048, 65536)
LIBRARIES = {"gridkeel": gridkeel.torch, "pytorch": torch.nn.functional}

Tensors = Sequence[torch.Tensor]
#: Takes a library, then the inputs.
Layer = Callable[..., torch.Tensor]


def random(*shape: int, scale: float = 1.0) -> torch.Tensor:
    return torch.randn(shape, dtype=torch.bfloat16, device="cuda").mul_(scale)


def both_passes(layer: Layer, library: Any, inputs: Tensors, gradient: torch.Tensor) -> Tensors:
    out = layer(library, *inputs)
    return out.detach(), *torch.autograd.grad(out, inputs, gradient.to(out.dtype))


def checked_errors(layer: Layer, inputs: Tensors, gradient: torch.Tensor) -> dict[str, float]:
    """The largest among each library's result and gradients."""
    wide = [tensor.detach().float().requires_grad_() for tensor in inputs]
    with torch.backends.cudnn.flags(enabled=True, benchmark=False, allow_tf32=False):
        expected = both_passes(layer, torch.nn.functional, wide, gradient)
    errors = {}
    for name, library in LIBRARIES.items():
        pairs = zip(both_passes(layer, library, inputs, gradient), expected, strict=True)
        # Unlike Python's max, PyTorch's keeps a NaN.
        errors[name] = float(torch.tensor([distance(*pair) for pair in pairs]).max())
    if not errors["gridkeel"] <= MAX_ERROR:
        raise RuntimeError(f"the errors {errors} are not within {MAX_ERROR}")
    return errors


def peak_mib(work: Callable[[], object]) -> float:
    """What the GPU has lost to the pools of both libraries, which keep all they took for the work."""
    gc.collect()
    torch.cuda.synchronize()
    gridkeel.release_memory()
    torch.cuda.empty_cache()
    torch.cuda.synchronize()
    before, _ = torch.cuda.mem_get_info()
    with torch.autograd.set_multithreading_enabled(False):  # release_memory() reaches only this thread.
        work()
    after, _ = torch.cuda.mem_get_info()
    return float(before - after) / 2**20


def report(workload: str, works: dict[str, Any], errors: dict[str, float], **details: object) -> None:
    ms = time_in_turns_ms(works, ROUNDS)
    details |= {"ms": ms["gridkeel"], "peer_ms": ms["pytorch"], "peer_error": errors["pytorch"]}
    print_ratio(workload, ms["pytorch"] / ms["gridkeel"], errors["gridkeel"], details)


def compare_passes(workload: str, layer: Layer, *inputs: torch.Tensor) -> None:
    gradient = torch.randn_like(layer(torch.nn.functional, *inputs))
    errors = checked_errors(layer, [tensor.requires_grad_() for tensor in inputs], gradient)
    forward = {name: functools.partial(layer, library, *inputs) for name, library in LIBRARIES.items()}
    backward = {
        name: functools.partial(torch.autograd.grad, work(), inputs, gradient, retain_graph=True)
        for name, work in forward.items()
    }
    for direction, works in (("forward", forward), ("backward", backward)):
        report(f"{workload}.{direction}", works, errors, shape=inputs[0].shape)


def compare_loss(workload: str, layer: Layer, *inputs: torch.Tensor) -> None:
    one = inputs[0].new_ones(())
    errors = checked_errors(layer, [tensor.requires_grad_() for tensor in inputs], one)
    works = {
        name: functools.partial(both_passes, layer, each, inputs, one) for name, each in LIBRARIES.items()
    }
    memory = {"peak_mib": peak_mib(works["gridkeel"]), "peer_peak_mib": peak_mib(works["pytorch"])}
    report(f"{workload}.both_passes", works, errors, shapes=[tensor.shape for tensor in inputs], **memory)


def compare_rows() -> None:
    x, row = random(*ROWS), ROWS[1:]
    labels = torch.randint(ROWS[1], ROWS[:1], device="cuda")
    compare_passes("softmax", lambda nn, x: nn.softmax(x, -1), x)
    compare_passes(
        "layer_norm", lambda nn, x, *rest: nn.layer_norm(x, row, *rest), x, random(*row), random(*row)
    )
    compare_passes("rms_norm", lambda nn, x, weight: nn.rms_norm(x, row, weight, 1e-6), x, random(*row))
    compare_loss("cross_entropy", lambda nn, x: nn.cross_entropy(x, labels), x)


def compare_head() -> None:
    tokens, inputs, classes = HEAD
    labels = torch.randint(classes, (tokens,), device="cuda")

    def head(nn: Any, x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        if nn is gridkeel.torch:
            return nn.linear_cross_entropy(x, weight, labels)
        return nn.cross_entropy(nn.linear(x, weight), labels)

    compare_loss(
        "linear_cross_entropy", head, random(tokens, inputs), random(classes, inputs, scale=inputs**-0.5)
    )


def compare_convolution() -> None:
    x, weight = (
        tensor.contiguous(memory_format=torch.channels_last)
        for tensor in (random(64, 256, 56, 56), random(256, 256, 3, 3, scale=1 / 48))
    )
    compare_passes("conv2d", lambda nn, x, weight: nn.conv2d(x, weight, padding=1), x, weight)
    compare_passes(
        "conv2d.depthwise",
        lambda nn, x, weight: nn.conv2d(x, weight, padding=1, groups=256),
        torch.cat([x.detach()] * 4),  # With fewer images, both libraries' time is Python's.
        random(256, 1, 3, 3, scale=1 / 3).to(memory_format=torch.channels_last),
    )


def compare_pooling() -> None:
    for name, layout in (("nchw", torch.contiguous_format), ("nhwc", torch.channels_last)):
        x = random(256, 64, 112, 112).contiguous(memory_format=layout)
        compare_passes(f"max_pool.{name}", lambda nn, x: nn.max_pool2d(x, 3, 2, 1), x)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    torch.manual_seed(1)
    torch.backends.cudnn.benchmark = True
    compare_rows()
    compare_head()
    compare_convolution()
    compare_pooling()


if __name__ == "__main__":
    main()
