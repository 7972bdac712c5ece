"""The dense kernels and the layer operators for PyTorch, with first derivatives.

Each runs where its tensors lie.
"""

from ._attention import attention
from ._convolution import conv1d, conv2d, conv3d
from ._cross_entropy import cross_entropy, linear_cross_entropy
from ._elementwise import (
    add,
    dynamic_tanh,
    elu,
    geglu,
    gelu,
    hardsigmoid,
    leaky_relu,
    mish,
    mul,
    relu,
    sigmoid,
    silu,
    softplus,
    swiglu,
    tanh,
)
from ._linear import linear, lora_linear
from ._losses import (
    contrastive_loss,
    cosine_embedding_loss,
    hinge_loss,
    histogram_loss,
    huber_loss,
    js_div,
    kl_div,
    mse_loss,
    total_variation_distance,
    triplet_margin_loss,
)
from ._normalization import group_norm, layer_norm, log_softmax, rms_norm, softmax, spectral_norm
from ._pooling import avg_pool1d, avg_pool2d, avg_pool3d, max_pool1d, max_pool2d, max_pool3d
from ._quantization import dequantize, fake_quantize, quantize
from ._rope import rope

__all__ = [
    "add",
    "attention",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "contrastive_loss",
    "conv1d",
    "conv2d",
    "conv3d",
    "cosine_embedding_loss",
    "cross_entropy",
    "dequantize",
    "dynamic_tanh",
    "elu",
    "fake_quantize",
    "geglu",
    "gelu",
    "group_norm",
    "hardsigmoid",
    "hinge_loss",
    "histogram_loss",
    "huber_loss",
    "js_div",
    "kl_div",
    "layer_norm",
    "leaky_relu",
    "linear",
    "linear_cross_entropy",
    "log_softmax",
    "lora_linear",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "mish",
    "mse_loss",
    "mul",
    "quantize",
    "relu",
    "rms_norm",
    "rope",
    "sigmoid",
    "silu",
    "softmax",
    "softplus",
    "spectral_norm",
    "swiglu",
    "tanh",
    "total_variation_distance",
    "triplet_margin_loss",
]
