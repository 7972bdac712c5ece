// The layer operators, for gridkeel.torch. Each function serves both passes, and reads its options under the
// names that PyTorch gives them.

#include <map>

#include "bindings.hpp"
#include "gridkeel/ml/convolution.hpp"
#include "gridkeel/ml/elementwise.hpp"
#include "gridkeel/ml/losses.hpp"
#include "gridkeel/ml/normalization.hpp"
#include "gridkeel/ml/pooling.hpp"
#include "gridkeel/ml/quantization.hpp"
#include "layer_pass.hpp"

namespace gridkeel::python {
namespace {

using Pass = const LayerPass&;
using Extents = std::vector<Index>;

void add(Pass pass) {
  const auto alpha = pass.get<double>("alpha");
  if (pass.is_forward()) return pass.run(ml::add, pass.in(0), pass.in(1), pass.out(), alpha);
  pass.run(ml::add_backward, pass.gradient(), pass.pair_gradients(), alpha);
}

void multiply(Pass pass) {
  if (pass.is_forward()) return pass.run(ml::multiply, pass.in(0), pass.in(1), pass.out());
  pass.run(ml::multiply_backward, pass.in(0), pass.in(1), pass.gradient(), pass.pair_gradients());
}

ml::Activation activation_of(Pass pass) {
  ml::Activation activation{};
  pass.choose("activation", activation,
              {"none", "relu", "gelu", "gelu_tanh", "silu", "leaky_relu", "elu", "mish", "softplus",
               "sigmoid", "hardsigmoid", "tanh"});
  return activation;
}

void activate(Pass pass) {
  const ml::Activation activation = activation_of(pass);
  ml::ActivationOptions options;
  if (activation == ml::Activation::leaky_relu) pass.read("negative_slope", options.negative_slope);
  if (activation == ml::Activation::elu) pass.read("alpha", options.alpha);
  if (activation == ml::Activation::softplus) {
    pass.read("beta", options.beta);
    pass.read("threshold", options.threshold);
  }
  if (pass.is_forward()) return pass.run(ml::activate, activation, pass.in(0), pass.out(), options);
  pass.run(ml::activate_backward, activation, pass.in(0), pass.gradient(), pass.out(), options);
}

void gated_unit(Pass pass) {
  const ml::Activation activation = activation_of(pass);
  if (pass.is_forward()) return pass.run(ml::gated_unit, activation, pass.in(0), pass.in(1), pass.out());
  pass.run(ml::gated_unit_backward, activation, pass.in(0), pass.in(1), pass.gradient(),
           pass.pair_gradients());
}

void dynamic_tanh(Pass pass) {
  const ml::DynamicTanh layer{pass.in(1), pass.in_if_given(2), pass.in_if_given(3)};
  if (pass.is_forward()) return pass.run(ml::dynamic_tanh, pass.in(0), layer, pass.out());
  pass.run(ml::dynamic_tanh_backward, pass.in(0), layer, pass.gradient(),
           {pass.out_if_wanted(0), pass.out_if_wanted(1), pass.out_if_wanted(2), pass.out_if_wanted(3)});
}

void quantize(Pass pass) { pass.run(ml::quantize, pass.in(0), pass.out(0), pass.out(1)); }
void quantize_with(Pass pass) { pass.run(ml::quantize_with, pass.in(0), pass.in(1), pass.out()); }
void dequantize(Pass pass) { pass.run(ml::dequantize, pass.in(0), pass.in(1), pass.out()); }

/// The backward pass's input is the result.
template <auto Forward, auto Backward>
void softmax(Pass pass) {
  const auto axis = pass.get<int>("dim");
  if (pass.is_forward()) return pass.run(Forward, pass.in(0), pass.out(), axis);
  pass.run(Backward, pass.in(0), pass.gradient(), pass.out(), axis);
}

template <auto Forward, auto Backward>
void row_norm(Pass pass) {
  const ml::NormOptions options{pass.in_if_given(1), pass.in_if_given(2),
                                pass.get<std::optional<double>>("eps"), pass.get<int>("axes")};
  if (pass.is_forward()) return pass.run(Forward, pass.in(0), pass.out(), options);
  pass.run(Backward, pass.in(0), pass.gradient(), pass.layer_gradients(), options);
}

void group_norm(Pass pass) {
  const auto groups = pass.get<Index>("num_groups");
  const ml::GroupNormOptions options{pass.in_if_given(1), pass.in_if_given(2), pass.get<double>("eps")};
  if (pass.is_forward()) return pass.run(ml::group_norm, pass.in(0), groups, pass.out(), options);
  pass.run(ml::group_norm_backward, pass.in(0), groups, pass.gradient(), pass.layer_gradients(), options);
}

/// u and v are the forward pass's last outputs, and the backward pass's last inputs.
void spectral_norm(Pass pass) {
  if (pass.is_forward()) {
    return pass.run(ml::spectral_norm, pass.in(0), pass.out(1), pass.out(2), pass.out(0), std::nullopt,
                    {pass.get<int>("n_power_iterations"), pass.get<double>("eps")});
  }
  pass.run(ml::spectral_norm_backward, pass.in(0), pass.in(1), pass.in(2), pass.gradient(), pass.out());
}

ml::Reduction reduction_of(Pass pass) {
  ml::Reduction reduction{};
  pass.choose("reduction", reduction, {"mean", "sum", "none", "batchmean"});
  return reduction;
}

ml::LossOptions plain_options(Pass pass) { return {reduction_of(pass)}; }
ml::HuberOptions huber_options(Pass pass) { return {reduction_of(pass), pass.get<double>("delta")}; }
ml::MarginOptions margin_options(Pass pass) { return {reduction_of(pass), pass.get<double>("margin")}; }
ml::KlOptions kl_options(Pass pass) { return {reduction_of(pass), pass.get<bool>("log_target")}; }

/// The class weights are the third input.
ml::CrossEntropyOptions entropy_options(Pass pass) {
  return {reduction_of(pass), pass.in_if_given(2), pass.get<Index>("ignore_index"),
          pass.get<double>("label_smoothing")};
}

template <auto Forward, auto Backward, auto Options>
void pair_loss(Pass pass) {
  if (pass.is_forward()) return pass.run(Forward, pass.in(0), pass.in(1), pass.out(), Options(pass));
  pass.run(Backward, pass.in(0), pass.in(1), pass.gradient(), pass.pair_gradients(), Options(pass));
}

template <auto Forward, auto Backward>
void labelled_pair_loss(Pass pass) {
  const ml::MarginOptions options = margin_options(pass);
  if (pass.is_forward()) return pass.run(Forward, pass.in(0), pass.in(1), pass.in(2), pass.out(), options);
  pass.run(Backward, pass.in(0), pass.in(1), pass.in(2), pass.gradient(), pass.pair_gradients(), options);
}

void triplet_loss(Pass pass) {
  const ml::Triplets rows{pass.in(0), pass.in(1), pass.in(2)};
  const ml::TripletOptions options{reduction_of(pass), pass.get<double>("margin"), pass.get<double>("p"),
                                   pass.get<double>("eps"), pass.get<bool>("swap")};
  if (pass.is_forward()) return pass.run(ml::triplet_loss, rows, pass.out(), options);
  pass.run(ml::triplet_loss_backward, rows, pass.gradient(),
           {pass.out_if_wanted(0), pass.out_if_wanted(1), pass.out_if_wanted(2)}, options);
}

void histogram_loss(Pass pass) {
  const ml::HistogramLossOptions options{pass.get<int>("bins")};
  if (pass.is_forward()) return pass.run(ml::histogram_loss, pass.in(0), pass.in(1), pass.out(), options);
  pass.run(ml::histogram_loss_backward, pass.in(0), pass.in(1), pass.gradient(), pass.out(), options);
}

/// The inputs are cross_entropy's three, then the layer's weight and bias. The backward pass's outputs are
/// the layer's three gradients, then the loss.
void linear_cross_entropy(Pass pass) {
  const ml::Classifier layer{pass.in(3), pass.in_if_given(4), pass.get<Index>("logit_bytes")};
  const ml::CrossEntropyOptions options = entropy_options(pass);
  if (pass.is_forward())
    return pass.run(ml::linear_cross_entropy, pass.in(0), layer, pass.in(1), pass.out(), options);
  pass.run(ml::linear_cross_entropy_backward, pass.in(0), layer, pass.in(1), pass.gradient(),
           pass.layer_gradients(), options, pass.out_if_wanted(3));
}

ml::ConvolutionOptions convolution_options(const Arguments& given) {
  return {.stride = given.get<Extents>("stride"),
          .padding = given.get<Extents>("padding"),
          .padding_after = given.get<Extents>("padding_after"),
          .dilation = given.get<Extents>("dilation"),
          .groups = given.get<Index>("groups")};
}

void convolution(Pass pass) {
  ml::ConvolutionOptions options = convolution_options(pass);
  options.bias = pass.in_if_given(2);
  if (pass.is_forward()) return pass.run(ml::convolution, pass.in(0), pass.in(1), pass.out(), options);
  pass.run(ml::convolution_backward, pass.in(0), pass.in(1), pass.gradient(), pass.layer_gradients(),
           options);
}

ml::PoolingOptions pooling_options(const Arguments& given) {
  return {.window = given.get<Extents>("kernel_size"),
          .stride = given.get<Extents>("stride"),
          .padding = given.get<Extents>("padding"),
          .dilation = given.get<Extents>("dilation"),
          .ceil_mode = given.get<bool>("ceil_mode"),
          .count_padding = given.get<bool>("count_include_pad"),
          .divisor = given.get<std::optional<Index>>("divisor_override")};
}

/// The backward pass's input is the indices.
void max_pool(Pass pass) {
  const ml::PoolingOptions options = pooling_options(pass);
  if (pass.is_forward())
    return pass.run(ml::max_pool, pass.in(0), pass.out(), options, pass.out_if_wanted(1));
  pass.run(ml::max_pool_backward, pass.in(0), pass.gradient(), pass.out(), options);
}

void average_pool(Pass pass) {
  if (pass.is_forward()) return pass.run(ml::average_pool, pass.in(0), pass.out(), pooling_options(pass));
  pass.run(ml::average_pool_backward, pass.gradient(), pass.out(), pooling_options(pass));
}

void run_layer(const Context& context, const std::string& kernel, LayerPass::Tensors inputs,
               LayerPass::Tensors outputs, const Tensor* gradient, nb::dict options) {
  static const std::map<std::string_view, void (*)(Pass)> kernels = {
      {"add", add},
      {"mul", multiply},
      {"activate", activate},
      {"gated_unit", gated_unit},
      {"dynamic_tanh", dynamic_tanh},
      {"quantize", quantize},
      {"quantize_with", quantize_with},
      {"dequantize", dequantize},
      {"softmax", softmax<ml::softmax, ml::softmax_backward>},
      {"log_softmax", softmax<ml::log_softmax, ml::log_softmax_backward>},
      {"layer_norm", row_norm<ml::layer_norm, ml::layer_norm_backward>},
      {"rms_norm", row_norm<ml::rms_norm, ml::rms_norm_backward>},
      {"group_norm", group_norm},
      {"spectral_norm", spectral_norm},
      {"mse_loss", pair_loss<ml::mse_loss, ml::mse_loss_backward, plain_options>},
      {"huber_loss", pair_loss<ml::huber_loss, ml::huber_loss_backward, huber_options>},
      {"hinge_loss", pair_loss<ml::hinge_loss, ml::hinge_loss_backward, margin_options>},
      {"kl_div", pair_loss<ml::kl_divergence, ml::kl_divergence_backward, kl_options>},
      {"js_div", pair_loss<ml::js_divergence, ml::js_divergence_backward, plain_options>},
      {"total_variation_distance",
       pair_loss<ml::total_variation_distance, ml::total_variation_distance_backward, plain_options>},
      {"cross_entropy", pair_loss<ml::cross_entropy, ml::cross_entropy_backward, entropy_options>},
      {"cosine_embedding_loss", labelled_pair_loss<ml::cosine_loss, ml::cosine_loss_backward>},
      {"contrastive_loss", labelled_pair_loss<ml::contrastive_loss, ml::contrastive_loss_backward>},
      {"triplet_margin_loss", triplet_loss},
      {"histogram_loss", histogram_loss},
      {"linear_cross_entropy", linear_cross_entropy},
      {"convolution", convolution},
      {"max_pool", max_pool},
      {"average_pool", average_pool}};
  kernels.at(kernel)(LayerPass(context, std::move(inputs), std::move(outputs), gradient, std::move(options)));
}

}  // namespace

void bind_layers(nb::module_& module) {
  using nb::arg;
  module.def("run_layer", run_layer, arg(), arg(), arg().none(), arg().none(), arg().none(), arg());
  module.def("convolution_extents", [](const Extents& x, const Extents& weight, const nb::dict& given) {
    return ml::convolution_extents(x, weight, convolution_options(Arguments(given)));
  });
  module.def("pooling_extents", [](const Extents& x, const nb::dict& given) {
    return ml::pooling_extents(x, pooling_options(Arguments(given)));
  });
}

}  // namespace gridkeel::python
