#pragma once

// Each activation's value(x), and pull_back(x, the gradient by that value), which is the gradient by x.

#include "elementwise/curves.hpp"
#include "gemm/activation.hpp"

namespace gridkeel::ml::activations {

struct None {
  GK_HD static float value(float x) { return x; }
  GK_HD static float pull_back(float /*x*/, float gradient) { return gradient; }
};

struct Relu {
  GK_HD static float value(float x) { return positive_part(x); }
  GK_HD static float pull_back(float x, float gradient) { return x <= 0 ? 0 : gradient; }
};

struct LeakyRelu {
  float negative_slope;

  GK_HD float value(float x) const { return pull_back(x, x); }
  GK_HD float pull_back(float x, float gradient) const {
    return x > 0 ? gradient : gradient * negative_slope;
  }
};

struct Elu {
  float alpha;

  GK_HD float value(float x) const {
    const float below = alpha * exponential_less_one(x);
    return x > 0 ? x : below;
  }
  GK_HD float pull_back(float x, float gradient) const {
    return gradient * (x > 0 ? 1 : alpha * exponential(x));
  }
};

struct Gelu {
  GK_HD static float value(float x) { return activate(Activation::gelu, x); }
  GK_HD static float pull_back(float x, float gradient) {
    constexpr float density_at_zero = 0.39894228040143267794F;
    return gradient * (normal_cdf(x) + x * density_at_zero * exponential(-x * x / 2));
  }
};

struct GeluTanh {
  GK_HD static float value(float x) { return activate(Activation::gelu_tanh, x); }
  GK_HD static float pull_back(float x, float gradient) {
    constexpr float linear = gelu_tanh_linear, cubic = gelu_tanh_linear * gelu_tanh_cubic;
    const Sigmoid gate(x * (linear + cubic * x * x));
    // Where the slope is 0, x^3 may be infinite.
    return gradient *
           (gate.slope == 0 ? gate.value : gate.value + gate.slope * x * (linear + 3 * cubic * x * x));
  }
};

struct Swish {
  GK_HD static float value(float x) { return activate(Activation::swish, x); }
  GK_HD static float pull_back(float x, float gradient) {
    const Sigmoid gate(x);
    return gradient * (gate.value + x * gate.slope);
  }
};

/// With e = exp(x) and n = e (e + 2), tanh(softplus x) = n / (n + 2). That is 1 long before n overflows.
struct Mish {
  GK_HD static float capped(float x) { return x > 20 ? 20 : x; }

  GK_HD static float value(float x) {
    const float e = exponential(capped(x)), n = e * (e + 2);
    return x > 20 ? x : x * (n * detail::reciprocal(n + 2));
  }
  GK_HD static float pull_back(float x, float gradient) {
    const float e = exponential(capped(x)), n = e * (e + 2), share = detail::reciprocal(n + 2);
    return gradient * (n * share + 4 * (e * share) * ((e + 1) * share) * capped(x));
  }
};

struct Softplus {
  float beta, inverse_beta, threshold;

  GK_HD float value(float x) const {
    const float z = beta * x,
                smooth = (std::fmax(z, 0.0F) + log_one_plus(exponential(-std::fabs(z)))) * inverse_beta;
    return z > threshold ? x : smooth;
  }
  GK_HD float pull_back(float x, float gradient) const {
    return gradient * (beta * x > threshold ? 1 : sigmoid(beta * x));
  }
};

struct Logistic {
  GK_HD static float value(float x) { return sigmoid(x); }
  GK_HD static float pull_back(float x, float gradient) { return gradient * Sigmoid(x).slope; }
};

struct HardSigmoid {
  GK_HD static float value(float x) { return x >= 3 ? 1 : positive_part(x + 3) * (1.0F / 6); }
  GK_HD static float pull_back(float x, float gradient) {
    return std::fabs(x) < 3 ? gradient * (1.0F / 6) : 0;
  }
};

struct Tanh {
  GK_HD static float value(float x) { return HyperbolicTangent(x).value; }
  GK_HD static float pull_back(float x, float gradient) { return gradient * HyperbolicTangent(x).slope; }
};

}  // namespace gridkeel::ml::activations
