#include "elementwise/arithmetic.hpp"
#include "elementwise/transform.cuh"
#include "gridkeel/ml/gemm.hpp"
#include "gridkeel/ml/normalization.hpp"
#include "rows/norm.hpp"
#include "tensor/checks.hpp"
#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

/// `pull` is the sum of the gradient times W.
struct WeightSlope {
  GK_HD float operator()(float gradient, float u, float v, float pull, float sigma) const {
    return (gradient - pull / sigma * u * v) / sigma;
  }
};

/// W in float, which is what the vectors are.
class Weight {
 public:
  Weight(const Device& device, const ConstTensorView& weight)
      : device_(device),
        matrix_(weight.type() == ElementType::float32
                    ? weight
                    : copy_.emplace(copy_of(device, weight, ElementType::float32)).view()),
        product_(device, weight.extent(0)),
        sigma_(device, 1) {}

  const ConstTensorView& matrix() const { return matrix_; }

  /// u' W v.
  ConstTensorView sigma(const ConstTensorView& u, const ConstTensorView& v) {
    gemv(device_, matrix_, v, product_);
    sum_products_into(device_, product_, u, sigma_);
    return sigma_;
  }

 private:
  const Device& device_;
  std::optional<ScratchTensor> copy_;
  ConstTensorView matrix_;
  Buffer<float> product_, sigma_;
};

void check_weight(const TensorChecks& check, const Named& weight, const Named& u, const Named& v) {
  check.layer_type(weight);
  check.rank(weight, 2, 2, "[rows, columns]");
  check.parameter(u, ElementType::float32, {weight.tensor->extent(0)});
  check.parameter(v, ElementType::float32, {weight.tensor->extent(1)});
}

}  // namespace

void spectral_norm(const Device& device, const ConstTensorView& weight, const TensorView& u,
                   const TensorView& v, const TensorView& out, const std::optional<TensorView>& sigma,
                   const SpectralNormOptions& options) {
  const TensorChecks check(device, "spectral_norm");
  const Named given("the weight", weight), left("u", u), right("v", v), result("out", out),
      value("sigma", sigma);
  check_weight(check, given, left, right);
  check.alike(result, weight);
  check.type(value, {ElementType::float32});
  check.one_element(value);
  check.within("iterations", options.iterations, 0);
  check.within("epsilon", options.epsilon, 0);
  check.memory({given}, {left, right, result, value});

  Weight w(device, weight);
  const auto epsilon = static_cast<float>(options.epsilon);
  for (int i = 0; i < options.iterations; ++i) {
    gemv(device, w.matrix(), v, u);
    scale_to_unit_length(device, u, u, epsilon);
    gemv(device, w.matrix().transposed(), u, v);
    scale_to_unit_length(device, v, v, epsilon);
  }
  const ConstTensorView found = w.sigma(u, v);
  divide(device, w.matrix(), found, out);
  if (sigma) copy_elements(device, as_scalar(found), as_scalar(*sigma));
}

void spectral_norm_backward(const Device& device, const ConstTensorView& weight, const ConstTensorView& u,
                            const ConstTensorView& v, const ConstTensorView& out_gradient,
                            const TensorView& weight_gradient) {
  const TensorChecks check(device, "spectral_norm_backward");
  const Named input("the weight", weight), left("u", u), right("v", v), given("out's gradient", out_gradient),
      wanted("the weight's gradient", weight_gradient);
  check_weight(check, input, left, right);
  check.alike(given, weight);
  check.alike(wanted, weight);
  check.memory({input, left, right, given}, {wanted});

  Weight w(device, weight);
  Buffer<float> pull(device, 1);
  sum_products_into(device, out_gradient, weight, pull);
  with_layer_type(weight.type(), [&]<class T>(T) {
    using Float = OrFloat<T>;
    transform<T>(device, extents_of(weight), WeightSlope{}, {wanted}, as<T>(out_gradient),
                 as<Float>(with_unit_axes(u, 1)), as<Float>(v), as<Float>(ConstTensorView(pull)),
                 as<Float>(w.sigma(u, v)));
  });
}

}  // namespace gridkeel::ml
