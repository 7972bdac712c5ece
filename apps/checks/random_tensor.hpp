#pragma once

#include "checks/check.hpp"
#include "gridkeel/ml/tensor.hpp"

namespace gridkeel::apps {

/// A tensor that starts with normal random values.
template <class T>
class RandomTensor {
 public:
  RandomTensor(const Device& device, Random& random, const std::vector<Index>& extents) : extents_(extents) {
    Index size = 1;
    for (const Index extent : extents) size *= extent;
    std::normal_distribution<float> normal;
    std::vector<T> values(size);
    for (T& value : values) value = T(normal(random));
    memory_ = upload(device, values);
  }

  ml::TensorView view() { return {memory_, extents_}; }
  const std::vector<Index>& extents() const { return extents_; }

  std::vector<double> values() const {
    const std::vector<T> stored = download(memory_);
    return {stored.begin(), stored.end()};
  }
  double error_from(const std::vector<double>& expected) const {
    return reference::relative_error(values(), expected);
  }

 private:
  std::vector<Index> extents_;
  Buffer<T> memory_;
};

}  // namespace gridkeel::apps
