"""Calls of every layer operator, and how to hold one against PyTorch's in float64 on the CPU."""

import importlib
from dataclasses import dataclass, replace

import layer_formulas
from layer_formulas import F, torch

gkt = importlib.import_module("gridkeel.torch")

# What arithmetic in float may cost beside the result's own rounding: a sum here has up to some 256 terms.
FLOAT_ERROR = 256 * 2.0**-24


@dataclass
class Input:
    """A tensor argument: make(standard normal values of that shape)."""

    shape: tuple
    make: object = torch.clone
    has_gradient: bool = True
    #: Without it, the call's.
    dtype: object = None


def normal(*shape, times=1.0, plus=0.0):
    return Input(shape, lambda x: x * times + plus)


def floats(*shape):
    """A parameter that is float32 whatever the call's type."""
    return replace(normal(*shape), dtype=torch.float32)


def constants(*shape, plus=0.25):
    return Input(shape, lambda x: x.abs() + plus, False, torch.float32)


def probabilities(*shape, axis=-1):
    return Input(shape, lambda x: x.softmax(axis))


def logarithms(*shape):
    return Input(shape, lambda x: x.log_softmax(-1))


def labels(*shape, classes):
    return Input(shape, lambda x: (x * 1000).long() % classes, False, torch.int64)


def signs(*shape, dtype=None):
    return Input(shape, torch.sign, False, dtype)


class Case:
    """`roundings` counts those to the call's type on the way to a result, each weighed by its effect."""

    def __init__(self, name, roundings=0, **given):
        self.name, self.roundings, self.given = name, roundings, given
        self.ours = getattr(gkt, name)
        self.theirs = getattr(layer_formulas, name, None) or getattr(F, name, None) or getattr(torch, name)

    def __repr__(self):
        parts = (
            "x".join(map(str, v.shape)) if isinstance(v, Input) else f"{k}={v}" for k, v in self.given.items()
        )
        return f"{self.name}({','.join(parts)})".replace(" ", "")

    def arguments(self, device, dtype=torch.float32, lay_out=lambda tensor: tensor):
        """The same values each time."""
        generator, arguments = torch.Generator().manual_seed(1), dict(self.given)
        for name, each in self.given.items():
            if isinstance(each, Input):
                tensor = each.make(torch.randn(each.shape, generator=generator)).to(
                    device, each.dtype or dtype
                )
                arguments[name] = lay_out(tensor).requires_grad_() if each.has_gradient else tensor
        return arguments


def exactly(argument):
    if not torch.is_tensor(argument):
        return argument
    dtype = torch.float64 if argument.is_floating_point() else argument.dtype
    return argument.detach().to("cpu", dtype, copy=True).requires_grad_(argument.requires_grad)


def leaves(arguments):
    return {name: each for name, each in arguments.items() if getattr(each, "requires_grad", False)}


def gradient_for(result):
    """That of a reduced loss is large, so that the gradients of a mean are near 1 too."""
    if result.ndim == 0:
        return torch.full_like(result, 48)
    return torch.randn(result.shape, generator=torch.Generator().manual_seed(2)).to(result)


def assert_rounded_from(found, exact, other_error=FLOAT_ERROR, what="the result"):
    """One rounding, and `other_error` relative to the largest value, or to the terms' size of 1."""
    assert found.shape == exact.shape, what
    limits, found, exact = torch.finfo(found.dtype), found.detach().cpu().double(), exact.detach()
    scale = max([1, *exact.nan_to_num(0, 0, 0).abs().flatten().tolist()])
    torch.testing.assert_close(
        found,
        exact,
        rtol=limits.eps / 2,
        atol=other_error * scale,
        equal_nan=True,
        msg=lambda m: f"{what}: {m}",
    )


def check(case, arguments, ours=None, lay_out=lambda gradient: gradient):
    """Holds the result and every gradient against PyTorch's. Returns the result."""
    exact_arguments = {name: exactly(each) for name, each in arguments.items()}
    found, exact = (ours or case.ours)(**arguments), case.theirs(**exact_arguments)
    other_error = FLOAT_ERROR + case.roundings * torch.finfo(found.dtype).eps / 2
    assert_rounded_from(found, exact, other_error)
    gradient, wanted = lay_out(gradient_for(found)), leaves(arguments)
    pairs = zip(
        torch.autograd.grad(found, list(wanted.values()), gradient),
        torch.autograd.grad(exact, list(leaves(exact_arguments).values()), exactly(gradient)),
        strict=True,
    )
    for name, pair in zip(wanted, pairs, strict=True):
        assert_rounded_from(*pair, other_error, f"the gradient by {name}")
    return found


# fmt: off
X, ROWS, ROW, NONE, ONE = normal(3, 5, 37, times=3), normal(12, 19), normal(19), normal(0, 19), normal()
LINE, IMAGE, VOLUME = normal(2, 4, 13), normal(2, 4, 9, 10), normal(2, 4, 5, 6, 7)
P, CLASSES, PAIRS = probabilities(12, 19), labels(12, classes=19), dict(input1=ROWS, input2=ROWS)
TRIPLETS = dict(anchor=ROWS, positive=ROWS, negative=ROWS)
HEAD = dict(linear_weight=normal(23, 19, times=0.2), roundings=8)
ACTIVATIONS = "relu leaky_relu elu gelu silu mish softplus sigmoid hardsigmoid tanh".split()

#: Each operator's first call has a batch, and all its tensors.
CASES = [
    *(Case(name, input=first, other=second) for name in ("add", "mul") for first, second in (
        (X, X), (X, normal(5, 1)), (normal(4, 1), ROW), (ONE, ROWS), (ONE, ONE), (NONE, ROW))),
    Case("add", input=X, other=X, alpha=-0.5),
    *(Case(name, input=x) for name in ACTIVATIONS for x in (X, ONE, NONE)),
    Case("leaky_relu", input=X, negative_slope=-0.3),
    Case("elu", input=X, alpha=0.3),
    Case("gelu", input=X, approximate="tanh"),
    Case("softplus", input=X, beta=2, threshold=3),
    Case("dynamic_tanh", input=ROWS, alpha=normal(1), weight=ROW, bias=ROW),
    Case("dynamic_tanh", input=IMAGE, alpha=floats(), weight=floats(4, 1, 1)),
    Case("dynamic_tanh", input=NONE, alpha=ONE, bias=ROW),
    *(Case(name, gate=x, value=x) for name in ("swiglu", "geglu") for x in (X, ONE, NONE)),
    Case("geglu", gate=X, value=X, approximate="tanh"),
    Case("fake_quantize", input=X),
    Case("fake_quantize", input=X, dtype=torch.float8_e4m3fn, per_row=True),
    Case("fake_quantize", input=ROWS, dtype=torch.float8_e5m2, scales=constants(19)),
    Case("fake_quantize", input=ONE, per_row=True),
    Case("fake_quantize", input=NONE, scales=constants()),

    # Their backward passes read the rounded result.
    *(Case(name, 4, input=x, dim=dim) for name in ("softmax", "log_softmax") for x, dim in (
        (X, -1), (X, 1), (X, 0), (ONE, 0), (NONE, 1), (NONE, 0))),
    Case("layer_norm", input=ROWS, normalized_shape=(19,), weight=ROW, bias=ROW),
    Case("layer_norm", input=X, normalized_shape=[5, 37], bias=floats(5, 37), eps=0.5),
    Case("layer_norm", input=NONE, normalized_shape=(19,), weight=floats(19)),
    Case("rms_norm", input=ROWS, normalized_shape=(19,), weight=ROW),
    Case("rms_norm", input=X, normalized_shape=(3, 5, 37), eps=0.5),
    Case("rms_norm", input=NONE, normalized_shape=(19,), weight=floats(19)),
    Case("group_norm", input=IMAGE, num_groups=2, weight=normal(4), bias=normal(4)),
    Case("group_norm", input=VOLUME, num_groups=4, weight=floats(4), bias=floats(4), eps=0.5),
    Case("group_norm", input=normal(5, 24), num_groups=3),
    Case("group_norm", input=normal(0, 4, 5), num_groups=2),
    Case("spectral_norm", weight=ROWS, u=constants(12), v=constants(19)),
    Case("spectral_norm", weight=LINE, u=constants(4), v=constants(26), n_power_iterations=3, dim=1),
    Case("spectral_norm", weight=normal(5, 7, plus=1), u=constants(5), v=constants(7), n_power_iterations=0),

    *(Case(name, **given, reduction=reduction) for reduction in ("mean", "sum", "none") for name, given in (
        ("mse_loss", dict(input=ROWS, target=ROWS)),
        ("mse_loss", dict(input=ONE, target=ONE)),
        ("mse_loss", dict(input=NONE, target=NONE)),
        ("huber_loss", dict(input=ROWS, target=ROWS)),
        ("hinge_loss", dict(input=ROWS, target=signs(12, 19))),
        ("kl_div", dict(input=logarithms(12, 19), target=P)),
        ("js_div", dict(p=P, q=P)),
        ("total_variation_distance", dict(p=P, q=P)),
        ("cosine_embedding_loss", dict(**PAIRS, target=signs(12))),
        ("contrastive_loss", dict(**PAIRS, target=labels(12, classes=2), margin=6)),
        ("triplet_margin_loss", TRIPLETS),
        ("cross_entropy", dict(input=ROWS, target=CLASSES)),
        ("cross_entropy", dict(input=NONE, target=labels(0, classes=19))),
        ("cross_entropy", dict(input=ROW, target=labels(classes=19))),
        ("cross_entropy", dict(input=IMAGE, target=labels(2, 9, 10, classes=4), weight=constants(4),
                               ignore_index=1, label_smoothing=0.2)),
        ("cross_entropy", dict(input=LINE, target=probabilities(2, 4, 13, axis=1), weight=constants(4),
                               label_smoothing=0.2)),
        ("linear_cross_entropy", dict(input=ROWS, **HEAD, target=CLASSES, linear_bias=normal(23))),
        ("linear_cross_entropy", dict(input=NONE, **HEAD, target=labels(0, classes=23))),
        ("linear_cross_entropy", dict(input=normal(3, 5, 19), **HEAD, target=labels(3, 5, classes=4),
                                      weight=constants(23), ignore_index=1, label_smoothing=0.2,
                                      logit_bytes=400)),
    )),
    Case("huber_loss", input=X, target=X, delta=2.5),
    Case("hinge_loss", input=X, target=signs(3, 5, 37, dtype=torch.int64), margin=2),
    Case("kl_div", input=logarithms(12, 19), target=logarithms(12, 19), reduction="batchmean",
         log_target=True),
    Case("js_div", p=probabilities(19), q=probabilities(19)),
    Case("cosine_embedding_loss", **PAIRS, target=signs(12, dtype=torch.int64), margin=-0.2),
    Case("cosine_embedding_loss", input1=ROW, input2=ROW, target=signs(), margin=-0.9),
    Case("contrastive_loss", input1=normal(12, 1), input2=normal(12, 1), target=signs(12)),
    Case("triplet_margin_loss", **TRIPLETS, margin=0.5, p=3, eps=0.1, swap=True),
    Case("triplet_margin_loss", **TRIPLETS, p=1),
    Case("histogram_loss", embeddings=ROWS, labels=labels(12, classes=2), bins=7),
    Case("histogram_loss", embeddings=normal(12, 5), labels=labels(12, classes=3)),
    Case("cross_entropy", input=ROWS, target=P),
    Case("linear_cross_entropy", input=ROW, **HEAD, target=labels(classes=23)),

    Case("conv1d", input=LINE, weight=normal(6, 4, 3), bias=normal(6)),
    Case("conv1d", input=LINE, weight=normal(6, 2, 4), padding="same", dilation=3, groups=2),
    Case("conv1d", input=normal(4, 13), weight=normal(6, 4, 3), stride=(2,), padding=2),
    Case("conv2d", input=IMAGE, weight=normal(6, 4, 3, 2), bias=normal(6), stride=(2, 1), padding=(1, 2)),
    Case("conv2d", input=normal(2, 16, 8, 8), weight=normal(16, 16, 3, 3), bias=floats(16), padding=1),
    Case("conv2d", input=IMAGE, weight=normal(8, 1, 2, 3), padding="same", dilation=(1, 2), groups=4),
    Case("conv2d", input=normal(4, 9, 10), weight=normal(6, 4, 1, 1), stride=2, padding="valid"),
    Case("conv2d", input=normal(0, 4, 9, 10), weight=normal(6, 4, 3, 3), bias=normal(6)),
    Case("conv3d", input=VOLUME, weight=normal(3, 4, 2, 3, 2), bias=normal(3), stride=(1, 2, 3), padding=1),
    Case("conv3d", input=normal(4, 5, 6, 7), weight=normal(6, 2, 2, 2, 3), padding="same", groups=2),
    *(Case(f"{kind}_pool{axes}d", input=input, **options) for kind in ("max", "avg")
      for axes, x in enumerate((LINE, IMAGE, VOLUME), 1) for input, options in (
        (x, dict(kernel_size=3, stride=2, padding=1)),
        (x, dict(kernel_size=(2, 4, 3)[:axes], padding=(1, 0, 1)[:axes], ceil_mode=True)),
        (normal(*x.shape[1:]), dict(kernel_size=2, stride=())),
        (normal(0, *x.shape[1:]), dict(kernel_size=2)))),
    Case("max_pool2d", input=IMAGE, kernel_size=(2, 3), stride=(1, 2), dilation=(3, 2), ceil_mode=True),
    Case("avg_pool2d", input=IMAGE, kernel_size=3, stride=2, padding=1, ceil_mode=True,
         count_include_pad=False),
    Case("avg_pool2d", input=IMAGE, kernel_size=3, stride=2, padding=1, ceil_mode=True),
    Case("avg_pool3d", input=VOLUME, kernel_size=2, divisor_override=3),
]
# fmt: on

FIRST_CASES = list({case.name: case for case in reversed(CASES)}.values())[::-1]
