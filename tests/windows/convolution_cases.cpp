#include "windows/convolution_cases.hpp"

#include <algorithm>

namespace gridkeel::testing {
namespace {

constexpr Index most_quick_products = 200'000;

const Extents edge_widths{1, 3, 8, 24, 63, 64, 65, 130, 264};

/// Narrow, of whole 16-byte lines, wide enough for Hopper's tiles both ways, depthwise, and with a
/// multiplier in whole runs of groups or not.
const std::vector<Widths> kernel_widths{{3, 5}, {24, 16}, {64, 72}, {16, 16, 16}, {8, 16, 8}, {3, 6, 3}};

const std::vector<Widths> grouped_widths{{6, 10, 2},    {48, 72, 3},   {128, 128, 2}, {192, 24, 3},
                                         {256, 130, 2}, {256, 256, 2}, {130, 144, 2}, {8, 256, 2},
                                         {64, 64, 16},  {24, 3, 3},    {65, 65, 65},  {264, 264, 264},
                                         {8, 64, 8},    {64, 128, 64}, {2, 130, 2},   {63, 189, 63}};

// Batch, plane, window, stride, padding, dilation, padding after.
const std::vector<Geometry> geometries{{1, {1}, {1}},
                                       {2, {37}, {3}, {1}, {1}},
                                       {3, {40}, {4}, {3}, {2}},
                                       {2, {11}, {11}},
                                       {1, {150}, {40}, {2}, {7}},
                                       {2, {100}, {3}, {9}, {1}},
                                       {2, {100}, {13}, {11}, {5}, {2}},
                                       {1, {9}, {3}, {1}, {130}},
                                       {2, {20}, {2}, {2}, {0}, {1}, {131}},
                                       {1, {300}, {3}, {1}, {2}, {140}},
                                       {2, {50}, {4}, {4}, {3}, {6}},
                                       {2, {7, 9}, {1, 1}},
                                       {2, {7, 9}, {1, 1}, {2}},
                                       {2, {4, 3}, {1, 1}, {1}, {1}},
                                       {2, {7, 9}, {3, 3}},
                                       {2, {7, 9}, {3, 3}, {1}, {1}},
                                       {3, {1, 1}, {3, 3}, {1}, {1}},
                                       {2, {10, 13}, {3, 3}, {2}, {1}},
                                       {2, {8, 8}, {2, 2}, {2}},
                                       {1, {17, 19}, {7, 7}, {2}, {3}},
                                       {1, {9, 12}, {1, 5}, {1}, {0, 2}},
                                       {1, {12, 9}, {4, 2}, {3, 1}, {2, 0}, {1, 3}},
                                       {2, {6, 7}, {3, 3}, {1}, {0, 2}, {1}, {1, 0}},
                                       {2, {6, 7}, {2, 4}, {2, 1}, {1}, {1}, {0}},
                                       {1, {3, 4}, {2, 3}, {1}, {4, 5}},
                                       {1, {3, 4}, {3, 3}, {1}, {4, 3}},
                                       {1, {2, 3}, {2, 2}, {1, 8}, {0, 129}},
                                       {1, {2, 3}, {2, 2}, {9, 1}, {140, 0}},
                                       {1, {21, 30}, {2, 3}, {9, 10}, {1}},
                                       {1, {33, 35}, {16, 16}, {16}},
                                       {1, {11, 12}, {3, 3}, {1}, {2}, {2}},
                                       {1, {13, 14}, {3, 3}, {2}, {2}, {2}},
                                       {1, {19, 23}, {3, 4}, {4, 6}, {3, 1}, {2, 4}},
                                       {1, {14, 15}, {3, 3}, {2, 3}, {1}, {3, 2}},
                                       {2, {3, 4, 5}, {1, 1, 1}},
                                       {2, {3, 4, 5}, {3, 3, 3}, {1}, {1}},
                                       {1, {7, 6, 9}, {3, 3, 3}, {2}, {1}},
                                       {1, {5, 6, 7}, {1, 3, 3}, {1}, {0, 1, 1}},
                                       {2, {6, 7, 8}, {2, 3, 1}, {1, 2, 3}, {2, 0, 1}, {3, 2, 1}, {0, 1, 2}},
                                       {1, {20, 3, 21}, {2, 2, 3}, {9, 1, 4}, {1}, {1, 1, 2}},
                                       {1, {2, 2, 2}, {2, 1, 2}, {1, 1, 3}, {0, 0, 17}},
                                       {1, {2, 2, 2}, {2, 1, 2}, {20, 1, 1}, {130, 0, 0}},
                                       {1, {40, 2, 2}, {2, 1, 2}, {1}, {0}, {35, 1, 1}}};

/// Batch, rows and columns that make 63 to 65 pixels, 127 to 129, and 255 to 258.
const std::vector<Extents> edge_pixels{{1, 7, 9},  {4, 4, 4},  {1, 13, 5},  {127, 1, 1}, {2, 8, 8},
                                       {3, 1, 43}, {3, 17, 5}, {1, 16, 16}, {1, 257, 1}, {2, 3, 43}};

std::vector<ConvolutionShape> table() {
  std::vector<ConvolutionShape> shapes;
  for (const Geometry& geometry : geometries) {
    for (const Widths& widths : kernel_widths) shapes.push_back({widths, geometry});
  }
  for (const Index channels : edge_widths) {
    for (const Index filters : edge_widths)
      shapes.push_back({{channels, filters}, {2, {3, 5}, {3, 3}, {1}, {1}}});
  }
  for (const Widths& widths : grouped_widths) {
    shapes.push_back({widths, {2, {5, 6}, {3, 3}, {1}, {1}}});
    shapes.push_back({widths, {1, {23}, {4}, {2}, {3}}});
  }
  for (const Extents& pixels : edge_pixels) {
    for (const Widths& widths : {Widths{8, 24}, Widths{64, 64}, Widths{8, 8, 8}}) {
      shapes.push_back({widths, {pixels[0], {pixels[1], pixels[2]}, {3, 3}, {1}, {1}}});
      shapes.push_back({widths, {1, {count_of(pixels) + 1}, {2}}});
    }
  }
  return shapes;
}

std::vector<ConvolutionShape> part_of_table(bool quick) {
  std::vector<ConvolutionShape> shapes = table();
  std::erase_if(shapes,
                [&](const auto& shape) { return (shape.products() <= most_quick_products) != quick; });
  return shapes;
}

}  // namespace

Extents ConvolutionShape::y() const {
  Extents extents{batch, filters};
  for (const reference::WindowAxis& axis : plain().axes) extents.push_back(reference::output_extent(axis));
  return extents;
}

ml::ConvolutionOptions ConvolutionShape::options() const {
  return {.stride = stride,
          .padding = padding,
          .padding_after = padding_after,
          .dilation = dilation,
          .groups = groups};
}

reference::Convolution ConvolutionShape::plain() const {
  reference::Convolution layer{batch, channels, filters, groups, {}};
  for (std::size_t axis = 0; axis < plane.size(); ++axis) {
    layer.axes.push_back({plane[axis], window[axis], entry(stride, axis), entry(padding, axis),
                          entry(padding_after.empty() ? padding : padding_after, axis),
                          entry(dilation, axis)});
  }
  return layer;
}

bool ConvolutionShape::suits_winograd() const {
  return window == Extents{3, 3} && count_of(stride) == 1 && count_of(dilation) == 1 &&
         std::min(channels, filters) / groups >= 16;
}

std::ostream& operator<<(std::ostream& stream, const ConvolutionShape& shape) {
  using Catch::Detail::stringify;
  return stream << "x " << stringify(shape.x()) << ", weight " << stringify(shape.weight()) << ", stride "
                << stringify(shape.stride) << ", padding " << stringify(shape.padding) << " and "
                << stringify(shape.padding_after) << ", dilation " << stringify(shape.dilation);
}

std::vector<ConvolutionShape> quick_shapes() { return part_of_table(true); }
std::vector<ConvolutionShape> slow_shapes() { return part_of_table(false); }

std::vector<ConvolutionShape> typical_shapes() {
  const Geometry plain{2, {3, 5}, {3, 3}, {1}, {1}}, strided{2, {11}, {3}, {2}, {1}};
  return {{{3, 5}, plain},          {{16, 24}, plain},
          {{64, 64}, plain},        {{8, 8, 8}, plain},
          {{16, 16, 16}, strided},  {{3, 6, 3}, strided},
          {{128, 128, 2}, strided}, {{6, 10, 2}, {2, {3, 4, 3}, {2, 2, 2}, {1, 2, 1}, {1}}}};
}

ConvolutionShape random_shape(Random& random) {
  const Index groups = random.pick(Extents{1, 1, 1, 2, 3, 8}), rank = random.between(1, 3);
  const auto width = [&] {
    return groups * (random.coin() ? random.between(1, 20) : random.pick(edge_widths));
  };
  const bool depthwise = random.between(0, 4) == 0;
  const Index channels = width();
  ConvolutionShape shape{
      {channels, depthwise ? channels * random.between(1, 2) : width(), depthwise ? channels : groups},
      {random.between(1, 3), {}, {}, {}, {}, {}, {}}};
  for (Index axis = 0; axis < rank; ++axis) {
    const Index taps = random.between(1, 6 - rank), dilation = random.pick(Extents{1, 1, 1, 2, 3, 4});
    const Index before = random.between(0, taps), after = random.coin() ? before : random.between(0, taps);
    const Index least = std::max<Index>((taps - 1) * dilation + 1 - before - after, 1);
    shape.plane.push_back(least + random.between(0, 36 / rank / rank));
    shape.window.push_back(taps);
    shape.stride.push_back(random.pick(Extents{1, 1, 1, 2, 2, 3, 4, 9}));
    shape.padding.push_back(before);
    shape.padding_after.push_back(after);
    shape.dilation.push_back(dilation);
  }
  return shape;
}

}  // namespace gridkeel::testing
