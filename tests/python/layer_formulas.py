"""The layer operators that PyTorch lacks, written in PyTorch under the same names and arguments."""

import pytest

torch = pytest.importorskip("torch")
F = torch.nn.functional


def _reduced(terms, reduction):
    return terms if reduction == "none" else getattr(terms, reduction)()


def dynamic_tanh(input, alpha, weight=1, bias=0):
    return weight * torch.tanh(alpha * input) + bias


def swiglu(gate, value):
    return F.silu(gate) * value


def geglu(gate, value, approximate="none"):
    return F.gelu(gate, approximate=approximate) * value


def quantize(input, dtype=torch.int8, scales=None, per_row=False):
    """In float32, which is part of the definition."""
    limits, x = (torch.iinfo if dtype == torch.int8 else torch.finfo)(dtype), input.detach().float()
    if scales is None:
        scales = (x.abs().amax(-1, keepdim=True) if per_row else x.abs().max()) / limits.max
    scaled = (x * scales.float().reciprocal()).clamp(limits.min, limits.max)
    return (scaled.round() if dtype == torch.int8 else scaled).to(dtype), scales


def fake_quantize(input, **options):
    """For values that are not clipped."""
    q, scales = quantize(input, **options)
    return input + (q.double() * scales.double() - input).detach()


def spectral_norm(weight, u, v, n_power_iterations=1, eps=1e-12, dim=0):
    matrix = weight.movedim(dim, 0).flatten(1)
    for _ in range(n_power_iterations):
        u = F.normalize(matrix.detach() @ v, dim=0, eps=eps)
        v = F.normalize(u @ matrix.detach(), dim=0, eps=eps)
    return weight / (u @ matrix @ v)


def hinge_loss(input, target, margin=1.0, reduction="mean"):
    return _reduced((margin - target * input).clamp_min(0), reduction)


def js_div(p, q, reduction="mean"):
    middle = (p + q) / 2
    return _reduced((p * (p / middle).log() + q * (q / middle).log()).sum(-1) / 2, reduction)


def total_variation_distance(p, q, reduction="mean"):
    return _reduced((p - q).abs().sum(-1) / 2, reduction)


def contrastive_loss(input1, input2, target, margin=1.0, reduction="mean"):
    distances = (input1 - input2).norm(dim=-1)
    return _reduced(distances.where(target > 0, (margin - distances).clamp_min(0)).square() / 2, reduction)


def histogram_loss(embeddings, labels, bins=100):
    first, second = torch.triu_indices(len(labels), len(labels), 1)
    cosines = F.cosine_similarity(embeddings[first], embeddings[second])
    nodes = torch.linspace(-1, 1, bins + 1, dtype=embeddings.dtype)
    shares = (1 - (cosines[:, None] - nodes).abs() * bins / 2).clamp_min(0)
    alike = labels[first] == labels[second]
    return shares[~alike].mean(0) @ shares[alike].mean(0).cumsum(0)


def linear_cross_entropy(input, linear_weight, target, linear_bias=None, logit_bytes=None, **options):
    """Older releases of PyTorch lack it."""
    logits = F.linear(input, linear_weight, linear_bias)
    loss = F.cross_entropy(logits.reshape(-1, logits.shape[-1]), target.flatten(), **options)
    return loss.view(target.shape) if loss.ndim else loss
