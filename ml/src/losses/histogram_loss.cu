#include "elementwise/arithmetic.hpp"
#include "gridkeel/core/launch.cuh"
#include "gridkeel/ml/gemm.hpp"
#include "losses/terms.hpp"
#include "rows/norm.hpp"
#include "tensor/copy.hpp"

namespace gridkeel::ml {
namespace {

constexpr float least_length = 1e-12F;

/// The cosines of all rows with all, and the histograms [kind, node] that they fall into.
struct Pairs {
  static constexpr int alike = 0, unlike = 1, kinds = 2;

  float* cosines;
  Rows labels;
  Index rows;
  int bins;

  /// The node below a pair, and the share that goes to the next.
  struct Bin {
    int node;
    float upper_share;
  };

  GK_HD Bin bin_of(Index pair) const {
    const float place = (cosines[pair] + 1) * (static_cast<float>(bins) / 2);
    const int node = place >= 1 ? detail::smaller(static_cast<int>(place), bins - 1) : 0;
    const float share = place - static_cast<float>(node);
    const int kind = labels.label(pair / rows) == labels.label(pair % rows) ? alike : unlike;
    return {kind * (bins + 1) + node, share < 0 ? 0 : share > 1 ? 1 : share};
  }
};

/// Each item has histograms of its own, [kind, node, item], so the order of the sums is fixed.
struct CountPairs {
  Pairs pairs;
  float* counts;
  Index items;

  GK_HD void operator()(Index item) const {
    for (Index pair = item; pair < pairs.rows * pairs.rows; pair += items) {
      if (pair / pairs.rows >= pair % pairs.rows) continue;
      const Pairs::Bin bin = pairs.bin_of(pair);
      counts[bin.node * items + item] += 1 - bin.upper_share;
      counts[(bin.node + 1) * items + item] += bin.upper_share;
    }
  }
};

/// Finds the loss, and its slope by a cosine in each bin.
struct CompareHistograms {
  const float* counts;
  int bins;
  float *loss, *slopes;

  GK_HD void operator()(Index /*only*/) const {
    const float *alike = counts, *unlike = counts + bins + 1;
    double alike_so_far = 0, all_unlike = 0, reversed = 0;
    for (int node = 0; node <= bins; ++node) {
      alike_so_far += alike[node];
      all_unlike += unlike[node];
      reversed += unlike[node] * alike_so_far;
    }
    const double share = alike_so_far * all_unlike == 0 ? 0 : 1 / (alike_so_far * all_unlike);
    *loss = static_cast<float>(reversed * share);
    for (int bin = 0; bin < bins; ++bin) {
      slopes[bin] = static_cast<float>(-share * unlike[bin] * bins / 2);
      slopes[bins + 1 + bin] = static_cast<float>(share * alike[bin + 1] * bins / 2);
    }
  }
};

/// Overwrites each cosine with the gradient by it.
struct PairSlopes {
  Pairs pairs;
  const float* slopes;
  Rows loss_gradient;

  GK_HD void operator()(Index pair) const {
    const bool is_one_row = pair % (pairs.rows + 1) == 0;
    pairs.cosines[pair] = is_one_row ? 0 : loss_gradient.value(0) * slopes[pairs.bin_of(pair).node];
  }
};

class HistogramLoss {
 public:
  HistogramLoss(const Device& device, const ConstTensorView& embeddings, const ConstTensorView& labels,
                int bins)
      : device_(device),
        rows_(embeddings.extent(0)),
        floats_(copy_of(device, embeddings, ElementType::float32)),
        units_(device, ElementType::float32, extents_of(embeddings)),
        labels_(RowTensor::input(device, labels, 0)),
        cosines_(device, rows_ * rows_),
        slopes_(device, Index{Pairs::kinds} * (bins + 1)),
        loss_(device, 1),
        pairs_{cosines_.data(), labels_.rows(), rows_, bins} {
    scale_to_unit_length(device, floats_.view(), units_.view(), least_length);
    gemm(device, units_.view(), units_.view().transposed(), {cosines_, {rows_, rows_}});

    constexpr Index item_pairs = 64, most_counts = Index{1} << 23;
    const Index nodes = slopes_.size(),
                items = detail::smaller(cosines_.size() / item_pairs + 1, most_counts / nodes);
    Buffer<float> counts = zeros<float>(device, nodes * items), totals(device, nodes);
    for_each(device, items, CountPairs{pairs_, counts.data(), items}, {.grain = 64});
    sum_into(device, {counts, {nodes, items}}, {totals, {nodes, 1}});
    for_each(device, 1, CompareHistograms{totals.data(), bins, loss_.data(), slopes_.data()});
  }

  ConstTensorView loss() const { return as_scalar(loss_); }

  void find_gradient(const ConstTensorView& loss_gradient, const TensorView& gradient) {
    const Rows upstream{const_cast<void*>(loss_gradient.data()), loss_gradient.type()};
    for_each(device_, cosines_.size(), PairSlopes{pairs_, slopes_.data(), upstream});
    const ScratchTensor by_units(device_, ElementType::float32, extents_of(gradient));
    gemm(device_, {cosines_, {rows_, rows_}}, units_.view(), by_units.view());
    scale_to_unit_length_backward(device_, floats_.view(), by_units.view(), units_.view(), least_length);
    copy_elements(device_, units_.view(), gradient);
  }

 private:
  const Device& device_;
  Index rows_;
  ScratchTensor floats_, units_;
  RowTensor labels_;
  Buffer<float> cosines_, slopes_, loss_;
  Pairs pairs_;
};

void check_arguments(const TensorChecks& check, const Named& embeddings, const Named& labels,
                     const Named& loss, const HistogramLossOptions& options) {
  check.layer_type(embeddings);
  check.rank(embeddings, 2, 2, "[rows, width]");
  check.within("the number of rows", static_cast<double>(embeddings.tensor->extent(0)), 0, 1 << 30);
  check.indices(labels, {embeddings.tensor->extent(0)});
  check.parameter_type(loss, embeddings.tensor->type());
  check.one_element(loss);
  check.within("bins", options.bins, 1, 4096);
}

}  // namespace

void histogram_loss(const Device& device, const ConstTensorView& embeddings, const ConstTensorView& labels,
                    const TensorView& loss, const HistogramLossOptions& options) {
  const TensorChecks check(device, "histogram_loss");
  const Named input("the embeddings", embeddings), classes("the labels", labels), result("the loss", loss);
  check_arguments(check, input, classes, result, options);
  check.memory({input, classes}, {result});
  copy_elements(device, HistogramLoss(device, embeddings, labels, options.bins).loss(), as_scalar(loss));
}

void histogram_loss_backward(const Device& device, const ConstTensorView& embeddings,
                             const ConstTensorView& labels, const ConstTensorView& loss_gradient,
                             const TensorView& embeddings_gradient, const HistogramLossOptions& options) {
  const TensorChecks check(device, "histogram_loss_backward");
  const Named input("the embeddings", embeddings), classes("the labels", labels),
      given("the loss's gradient", loss_gradient), wanted("the embeddings' gradient", embeddings_gradient);
  check_arguments(check, input, classes, given, options);
  check.alike(wanted, embeddings);
  check.memory({input, classes, given}, {wanted});
  HistogramLoss(device, embeddings, labels, options.bins).find_gradient(loss_gradient, embeddings_gradient);
}

}  // namespace gridkeel::ml
