"""What holds for single layer operators of gridkeel.torch: kinks, layouts, state and errors."""

import math

import layer_formulas
import pytest
from layer_table import CASES, Case, F, Input, assert_rounded_from, check, exactly, gkt, labels, normal, torch

EIGHT_BITS = [torch.int8, torch.float8_e4m3fn, torch.float8_e5m2]
TYPES = [torch.float32, torch.float16, torch.bfloat16]


def values(*numbers, dtype=None):
    return Input((), lambda _: torch.tensor(numbers), dtype is None, dtype)


def random(device, *shape, dtype=torch.float32):
    return torch.randn(shape, generator=torch.Generator().manual_seed(3)).to(device, dtype)


POINTS, APART = values(0.0, -3, 3, 20, 100, -100), values(-1, dtype=torch.int64)
# fmt: off
KINKS = [
    *(Case(name, input=POINTS) for name in ("relu", "leaky_relu", "hardsigmoid", "softplus", "mish")),
    Case("elu", input=POINTS, alpha=0.5),
    Case("softplus", input=POINTS, threshold=3),
    Case("huber_loss", input=values(1.0, -1, 0), target=values(0.0, 0, 0)),
    Case("hinge_loss", input=values(1.0, -1), target=values(1.0, -1)),
    Case("total_variation_distance", p=values(0.5, 0.5, 0), q=values(0.5, 0, 0.5)),
    Case("cosine_embedding_loss", input1=values([1.0, 0]), input2=values([0.0, 1]), target=APART),
    Case("contrastive_loss", input1=values([1.0, 2]), input2=values([1.0, 2]), target=APART),
    # At the margin, at a distance of 0, and with a tie between the distances that may be swapped.
    *(Case("triplet_margin_loss", anchor=values(a), positive=values(p), negative=values(n), eps=0, swap=swap)
      for a, p, n, swap in (([0.0, 0], [1.0, 0], [0.0, 2], False), ([1.0, 0], [1.0, 0], [1.0, 0.5], False),
                            ([1.0, 0], [-1.0, 0], [0.0, 2], True))),
    Case("cross_entropy", input=values([-math.inf, 2, -math.inf]), target=values(1, dtype=torch.int64)),
    Case("cross_entropy", input=normal(2, 3), target=values(-100, -100, dtype=torch.int64)),
    Case("max_pool1d", input=values([1, 1, math.nan, math.nan, -math.inf, -math.inf, math.nan, 2]),
         kernel_size=2),
]
# fmt: on


@pytest.mark.parametrize("case", KINKS, ids=lambda case: case.name)
def test_kinks_and_ties_are_as_in_pytorch(case, device):
    check(case, case.arguments(device))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_rms_norms_default_epsilon_is_that_of_float32(device, dtype):
    x = torch.full((4,), 2.0**-12, dtype=dtype, device=device)
    assert_rounded_from(gkt.rms_norm(x, (4,)), F.rms_norm(exactly(x), (4,), eps=2**-23))


@pytest.mark.parametrize("case", [case for case in CASES if "max_pool" in case.name], ids=repr)
def test_max_pool_returns_the_first_of_equals(case, device):
    arguments = case.arguments(device, lay_out=torch.round) | dict(return_indices=True)
    found, indices = case.ours(**arguments)
    exact, expected = case.theirs(**{name: exactly(each) for name, each in arguments.items()})
    assert indices.dtype == torch.int64 and not indices.requires_grad
    assert torch.equal(indices.cpu(), expected) and torch.equal(exactly(found), exact)


@pytest.mark.parametrize("case", [c for c in CASES if c.name[-2:] in ("1d", "2d", "3d")], ids=repr)
def test_channels_stay_first_or_last(case, device):
    def channels_last(x):
        return x.movedim(axis, -1).contiguous().movedim(-1, axis)

    axis, arguments = -1 - int(case.name[-2]), case.arguments(device)
    assert case.ours(**arguments).is_contiguous()
    arguments["input"] = channels_last(arguments["input"].detach()).requires_grad_()
    assert check(case, arguments).movedim(axis, -1).is_contiguous()


@pytest.mark.parametrize("name", ["add", "mul", "swiglu", "mse_loss", "cross_entropy"])
def test_two_types_are_promoted(device, name):
    pair = random(device, 5, 7, dtype=torch.bfloat16), random(device, 5, 7).softmax(1)
    found = getattr(gkt, name)(*pair)
    assert found.dtype == torch.float32
    assert_rounded_from(found, Case(name).theirs(*map(exactly, pair)))


def test_softmax_converts_its_input_first(device):
    x = random(device, 5, 7, dtype=torch.float16)
    found = gkt.softmax(x, 0, dtype=torch.float32)
    assert found.dtype == torch.float32
    assert_rounded_from(found, exactly(x).softmax(0))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("eight_bits", EIGHT_BITS, ids=str)
@pytest.mark.parametrize("scales", ["tensor", "row", (), (5, 1), (37,)], ids=str)
def test_quantization_is_exact(device, dtype, eight_bits, scales):
    x = random(device, 37, 5, dtype=dtype).T.requires_grad_()
    if isinstance(scales, str):
        options = dict(per_row=scales == "row")
    else:
        options = dict(scales=random(device, *scales).abs() / 300 + 1e-5)
    q, found_scales = gkt.quantize(x, eight_bits, **options)
    expected, scales = layer_formulas.quantize(
        x.cpu(), eight_bits, **{k: exactly(v) for k, v in options.items()}
    )
    assert q.dtype == eight_bits and not q.requires_grad and torch.equal(q.cpu().float(), expected.float())
    assert torch.equal(found_scales.cpu(), scales.float())
    restored = gkt.dequantize(q, found_scales, dtype)
    assert restored.dtype == dtype and torch.equal(restored, gkt.fake_quantize(x, eight_bits, **options))
    assert_rounded_from(restored, expected.double() * scales.double(), 2.0**-24)


def test_fake_quantize_clips_as_pytorchs(device):
    x = (torch.arange(-1100, 1100, device=device) / 16).requires_grad_()
    pair = (
        gkt.fake_quantize(x, scales=torch.full((1, 1), 0.5, device=device)),
        torch.fake_quantize_per_tensor_affine(x, 0.5, 0, -128, 127),
    )
    assert torch.equal(*pair) and torch.equal(*(torch.autograd.grad(y, x, x.detach())[0] for y in pair))


@pytest.mark.parametrize("dtype, tie", [(torch.float8_e4m3fn, 464.0), (torch.float8_e5m2, 61440.0)])
def test_fake_quantize_has_no_gradient_where_eight_bits_overflow(device, dtype, tie):
    near = torch.tensor(tie).nextafter(torch.tensor([0, tie, math.inf]))
    x = torch.cat([near, -near]).to(device).requires_grad_()
    gkt.fake_quantize(x, dtype, scales=torch.ones((), device=device)).sum().backward()
    # Halved, they round within the range.
    fits = (x.detach().cpu() / 2).to(dtype).float().abs() <= torch.finfo(dtype).max / 2
    assert torch.equal(x.grad.cpu(), fits.float()) and 0 < fits.sum() < 6


def test_spectral_norm_follows_pytorchs_over_two_calls(device):
    torch.manual_seed(1)
    layer = torch.nn.utils.parametrizations.spectral_norm(torch.nn.Conv2d(3, 5, 2).double())
    original, state = layer.parametrizations.weight.original, layer.parametrizations.weight[0]
    state._v.normal_()
    weight, u, v = (t.detach().to(device, torch.float32) for t in (original, state._u, state._v))
    weight.requires_grad_()
    found = gkt.spectral_norm(weight, u, v) * gkt.spectral_norm(weight, u, v)
    exact = layer.weight * layer.weight
    for result in (found, exact):
        result.sum().backward()
    for pair in ((found, exact), (weight.grad, original.grad), (u, state._u), (v, state._v)):
        assert_rounded_from(*pair)


def test_a_scaled_loss_keeps_gradients_that_float16_would_lose(device):
    head = dict(input=normal(64, 8, times=2**-14), linear_weight=normal(50, 8), target=labels(64, classes=50))
    arguments = Case("linear_cross_entropy", **head).arguments(device)
    exact = {name: exactly(each) for name, each in arguments.items()}
    with torch.autocast(device, torch.float16):
        (gkt.linear_cross_entropy(**arguments) * 2**16).backward()
    (layer_formulas.linear_cross_entropy(**exact) * 2**16).backward()
    assert_rounded_from(arguments["linear_weight"].grad, exact["linear_weight"].grad, 4 * 2.0**-11 / 2)


def test_a_retained_graph_gives_linear_cross_entropys_gradients_again(device):
    case = next(case for case in CASES if case.name == "linear_cross_entropy")

    def used_once(**arguments):
        loss = case.ours(**arguments)
        (3 * loss).backward(retain_graph=True)
        return loss

    check(case, case.arguments(device), used_once)


X, W, PLANES, LABELS = (
    torch.ones(4, 6),
    torch.ones(3, 6),
    torch.ones(1, 2, 5, 5),
    torch.zeros(4, dtype=torch.long),
)
FILTERS, LEARNT = torch.ones(3, 2, 2, 2), torch.ones(6, requires_grad=True)
# fmt: off
REFUSALS = [
    *((name, (X,), dict(inplace=True), "support the argument inplace")
      for name in ("relu", "leaky_relu", "elu", "silu", "mish", "hardsigmoid")),
    *((name, (X, X), dict(out=X), "support the argument out") for name in ("add", "mul")),
    *((name, (X, X), dict(weight=X), "support the argument weight") for name in ("mse_loss", "huber_loss")),
    *((name, given, {old: False}, f"support the argument {old}") for old in ("size_average", "reduce")
      for name, given in (("mse_loss", (X, X)), ("kl_div", (X, X)), ("cross_entropy", (X, LABELS)),
                          ("cosine_embedding_loss", (X, X, LABELS)), ("triplet_margin_loss", (X, X, X)))),
    ("linear_cross_entropy", (X, W, LABELS), dict(options=object()), "support the argument options"),
    ("linear_cross_entropy", (X, W, torch.ones(4, 3)), {}, "labels"),
    ("linear_cross_entropy", (X, W.T, LABELS), {}, "weight"),
    ("cross_entropy", (X, LABELS), dict(weight=LEARNT), "weight requires a gradient"),
    ("cross_entropy", (X, X), dict(ignore_index=1), "holds probabilities"),
    ("cross_entropy", (X, LABELS.float()), {}, "labels must be integers"),
    ("cross_entropy", (X, LABELS + 6), {}, "label"),
    ("mse_loss", (X, X[0]), {}, "target"),
    ("mse_loss", (X, X), dict(reduction="max"), "reduction is 'max'"),
    ("triplet_margin_loss", (X, X, X), dict(p=math.inf), "inf"),
    ("relu", (X.double(),), {}, "float64"),
    ("gelu", (X, "erf"), {}, "'none' or 'tanh'"),
    ("softmax", (X,), {}, "needs a dim"),
    ("softmax", (X, 2), {}, "axis"),
    ("layer_norm", (X, (4,)), {}, r"does not end in \(4,\)"),
    ("group_norm", (X, 4), {}, "groups"),
    ("spectral_norm", (X, X[:, 0].clone(), LEARNT), {}, "v requires a gradient"),
    ("quantize", (X, torch.uint8), {}, "must be one of torch.int8"),
    ("quantize", (X,), dict(scales=X[0], per_row=True), "they are given"),
    ("fake_quantize", (X,), dict(scales=LEARNT), "scales requires a gradient"),
    ("dequantize", (X.char(), LEARNT), {}, "scales requires a gradient"),
    ("conv2d", (PLANES, FILTERS), dict(padding="same", stride=2), "needs a stride of 1"),
    ("conv2d", (PLANES, FILTERS), dict(padding="full"), "'same', 'valid' or numbers"),
    ("conv2d", (PLANES, FILTERS), dict(stride=(1, 1, 1)), "moves along 2 axes"),
    ("conv2d", (X, FILTERS), {}, "needs 3 or 4 axes"),
    ("conv3d", (PLANES, FILTERS), {}, "needs 5 axes"),
    ("max_pool2d", (PLANES, 2), dict(padding=2), "padding"),
    ("avg_pool2d", (PLANES, 2), dict(divisor_override=0), "divisor"),
]
WRONG_TYPES = [
    ("mul", (X, 2.0), {}, "other is a float, and must be a PyTorch tensor"),
    ("relu", (), dict(input=X.numpy()), "input is a ndarray"),
    ("layer_norm", (X, (6,), [1] * 6), {}, "weight is a list"),
    ("elu", (X, None), {}, "alpha cannot be None"),
    ("max_pool2d", (PLANES, 1.5), {}, "kernel_size cannot be"),
    ("tanh", (X.to_sparse(),), {}, "sparse"),
]
# fmt: on


@pytest.mark.parametrize(
    "error, name, arguments, options, message",
    [(ValueError, *row) for row in REFUSALS] + [(TypeError, *row) for row in WRONG_TYPES],
)
def test_what_is_not_supported_is_refused(error, name, arguments, options, message):
    with pytest.raises(error, match=message):
        getattr(gkt, name)(*arguments, **options)
