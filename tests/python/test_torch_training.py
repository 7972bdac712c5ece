"""A small network of gridkeel.torch's operators learns as the same of PyTorch's does."""

import functools
import types

import layer_formulas
import pytest
from conftest import Kind, need
from layer_table import F, assert_rounded_from, exactly, gkt, torch
from test_streams import keep_busy

PYTORCH = types.SimpleNamespace(**vars(F) | vars(layer_formulas), add=torch.add)
SHAPES = [(8, 1, 3, 3), (8,), (8,), (8, 8, 3, 3), (32, 32), (16,), (4, 16)]
STEPS = 12


def loss_of(nn, images, labels, first, bias, gain, second, dense, norm, head):
    x = nn.max_pool2d(nn.gelu(nn.conv2d(images, first, bias, padding=1)), 2)
    x = nn.add(x, nn.conv2d(nn.silu(nn.group_norm(x, 2, gain)), second, padding="same"))
    x = nn.swiglu(*nn.linear(nn.avg_pool2d(x, 2).flatten(1), dense).chunk(2, 1))
    return nn.linear_cross_entropy(nn.layer_norm(x, (16,), norm), head, labels, label_smoothing=0.05)


def problem(device):
    """Noisy copies of four patterns, their labels, and the first parameters."""
    random = functools.partial(torch.randn, generator=torch.Generator().manual_seed(1))
    labels = torch.arange(16) % 4
    images = random(4, 1, 8, 8)[labels] + 0.3 * random(16, 1, 8, 8)
    parameters = [random(shape) * 0.2 + (len(shape) == 1) for shape in SHAPES]
    return [images.to(device), labels.to(device), *(each.to(device).requires_grad_() for each in parameters)]


def train(loss_function, tensors, scale=1):
    """Returns each step's loss."""
    optimizer, losses = torch.optim.SGD(tensors[2:], lr=0.02 / scale), []
    for _ in range(STEPS):
        optimizer.zero_grad()
        losses.append(loss_function(*tensors))
        (losses[-1] * scale).backward()
        optimizer.step()
    return torch.stack(losses).detach()


@pytest.mark.parametrize("is_compiled", [False, True])
def test_training_follows_pytorchs(device, is_compiled):
    tensors, ours = problem(device), functools.partial(loss_of, gkt)
    exact = [exactly(each) for each in tensors]
    found = train(torch.compile(ours, backend="aot_eager") if is_compiled else ours, tensors)
    expected = train(functools.partial(loss_of, PYTORCH), exact)
    assert expected[-1] < expected[0] / 2
    for pair in ((found, expected), *zip(tensors[2:], exact[2:], strict=True)):
        assert_rounded_from(*pair, STEPS * 2.0**-18)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_training_under_autocast_stays_near_pytorchs(device, dtype):
    tensors = problem(device)
    expected = train(functools.partial(loss_of, PYTORCH), [exactly(each) for each in tensors])
    found = train(torch.autocast(device, dtype)(functools.partial(loss_of, gkt)), tensors, scale=256)
    # A rounding in each of a dozen layers.
    assert_rounded_from(found, expected, 12 * torch.finfo(dtype).eps / 2)


def test_both_passes_run_on_the_current_stream():
    on_gpu = Kind(need("torch", "cuda"), "cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        images, *others = problem("cuda")
        square = torch.ones(4096, 4096, device="cuda")
        for factor in (0, 1):  # The first round loads every kernel.
            loss = loss_of(gkt, images * factor + keep_busy(on_gpu, square), *others)
            gradients = torch.autograd.grad(loss, others[1:], factor + keep_busy(on_gpu, square))
        exact = [exactly(each) for each in (images, *others)]
        expected = torch.autograd.grad(loss_of(PYTORCH, *exact), exact[2:])
        for pair in zip(gradients, expected, strict=True):
            assert_rounded_from(*pair)
