#pragma once

// The convolutions that the tests run.

#include "gridkeel/ml/convolution.hpp"
#include "gridkeel/reference/windows.hpp"
#include "windows/planes.hpp"

namespace gridkeel::testing {

/// Those of all groups together.
struct Widths {
  Index channels, filters, groups = 1;
};

/// After the window, a list may have one entry for all axes.
struct Geometry {
  Index batch;
  Extents plane, window;
  Extents stride = {1}, padding = {0}, dilation = {1}, padding_after = {};
};

struct ConvolutionShape : Widths, Geometry {
  Extents x() const { return with_plane(batch, channels, plane); }
  Extents weight() const { return with_plane(filters, channels / groups, window); }
  Extents y() const;
  ml::ConvolutionOptions options() const;
  reference::Convolution plain() const;
  /// Whether it takes Winograd's path in float, where that is allowed.
  bool suits_winograd() const;
  /// How many products the forward pass adds up, with those of the padding.
  Index products() const { return count_of(y()) * count_of(weight()) / filters; }
};

std::ostream& operator<<(std::ostream& stream, const ConvolutionShape& shape);

/// The table, in two parts by how long the reference takes.
std::vector<ConvolutionShape> quick_shapes();
std::vector<ConvolutionShape> slow_shapes();
/// One small shape for each kernel and each way of grouping.
std::vector<ConvolutionShape> typical_shapes();
ConvolutionShape random_shape(Random& random);

}  // namespace gridkeel::testing
