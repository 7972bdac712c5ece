#include "plot/line_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "plot/svg_text.hpp"

namespace gridkeel::apps {
namespace {

// In pixels. The legend lies below the frame, a row for each entry.
constexpr double width = 760;
constexpr double left = 76, right = 726, top = 68, bottom = 408;
constexpr double legend_top = 476, legend_row = 20;

// Okabe and Ito's colours, which colour-blind readers can tell apart, with grey for their yellow.
constexpr std::array<std::string_view, LinePlot::colours> palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                                  "#e69f00", "#56b4e9", "#000000", "#999999"};
constexpr std::string_view ink = "#333333";
constexpr std::string_view grid_style = R"(stroke="#e4e4e4")";
constexpr std::string_view level_style = R"(stroke="#333333" stroke-dasharray="6 4")";

std::string_view colour_of(std::size_t curve) { return palette[curve % palette.size()]; }

std::string curve_style(std::size_t curve) {
  return fmt::format(R"(stroke="{}" stroke-width="1.5")", colour_of(curve));
}

std::string line(Point from, Point to, std::string_view style) {
  return fmt::format("<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" {}/>\n", from.x, from.y,
                     to.x, to.y, style);
}

std::string dot(Point at, std::string_view colour) {
  return fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"4.5\" fill=\"{}\" stroke=\"white\"/>\n", at.x,
                     at.y, colour);
}

std::string text(Point at, const std::string& words, std::string_view style = "",
                 std::size_t max_characters = 90) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", at.x, at.y, style,
                     svg_text(words, max_characters));
}

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

struct Frame {
  Axis x, y;

  Point pixel(Point point) const {
    return {std::lerp(left, right, x.position(point.x)), std::lerp(bottom, top, y.position(point.y))};
  }
};

Frame frame_around(const LinePlot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  const auto include = [&](Point point) {
    xs.push_back(point.x);
    ys.push_back(point.y);
  };
  for (const Curve& curve : plot.curves) {
    std::for_each(curve.points.begin(), curve.points.end(), include);
    if (curve.mark) include(*curve.mark);
  }
  for (const Level& level : plot.levels) ys.push_back(level.y);
  return {Axis(plot.x_scale, xs), Axis(plot.y_scale, ys)};
}

/// The two ends, and the extremes of each column of pixels.
std::vector<Point> thinned(const std::vector<Point>& pixels) {
  std::vector<Point> kept;
  for (auto first = pixels.begin(); first != pixels.end();) {
    const auto last = std::find_if(first, pixels.end(),
                                   [&](Point point) { return std::floor(point.x) != std::floor(first->x); });
    const auto [low, high] = std::minmax_element(first, last, [](Point a, Point b) { return a.y < b.y; });
    for (; first != last; ++first) {
      if (first == low || first == high || first == pixels.begin() || first + 1 == pixels.end()) {
        kept.push_back(*first);
      }
    }
  }
  return kept;
}

std::string draw_axes(const LinePlot& plot, const Frame& frame) {
  constexpr std::string_view centred = R"(text-anchor="middle")";
  std::string svg;
  for (const auto& [position, label] : frame.x.ticks()) {
    const double x = std::lerp(left, right, position);
    svg += line({x, top}, {x, bottom}, grid_style) + text({x, bottom + 19}, label, centred);
  }
  for (const auto& [position, label] : frame.y.ticks()) {
    const double y = std::lerp(bottom, top, position);
    svg += line({left, y}, {right, y}, grid_style) + text({left - 8, y + 4}, label, R"(text-anchor="end")");
  }
  svg +=
      fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"none\" stroke=\"#888888\"/>\n",
                  left, top, right - left, bottom - top);
  svg += text({(left + right) / 2, bottom + 42}, plot.x_label, centred);
  return svg +
         text({-(top + bottom) / 2, 20}, plot.y_label, R"x(text-anchor="middle" transform="rotate(-90)")x");
}

std::string draw_data(const LinePlot& plot, const Frame& frame) {
  std::string svg;
  for (const Level& level : plot.levels) {
    const double y = frame.pixel({0, level.y}).y;
    svg += line({left, y}, {right, y}, level_style);
  }
  std::string marks;  // Drawn last, so that no curve hides one.
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    const Curve& curve = plot.curves[i];
    std::vector<Point> pixels;
    for (const Point point : curve.points) {
      if (is_finite(point)) pixels.push_back(frame.pixel(point));
    }
    svg += fmt::format(R"(<polyline fill="none" stroke-linejoin="round" {} points=")", curve_style(i));
    for (const auto [x, y] : thinned(pixels)) svg += fmt::format("{:.1f},{:.1f} ", x, y);
    svg += "\"/>\n";
    if (curve.mark && is_finite(*curve.mark)) marks += dot(frame.pixel(*curve.mark), colour_of(i));
  }
  return svg + marks;
}

struct Legend {
  std::string svg;
  double y = legend_top;

  void add_line(std::string_view style, const std::string& label) {
    add(line({left, y}, {left + 28, y}, style), label);
  }
  void add(const std::string& symbol, const std::string& label) {
    svg += symbol + text({left + 38, y + 4}, label);
    y += legend_row;
  }
};

Legend draw_legend(const LinePlot& plot) {
  Legend legend;
  for (std::size_t i = 0; i < plot.curves.size(); ++i) legend.add_line(curve_style(i), plot.curves[i].label);
  if (!plot.mark_label.empty()) {
    legend.add(dot({left + 14, legend.y}, plot.curves.size() == 1 ? colour_of(0) : ink), plot.mark_label);
  }
  for (const Level& level : plot.levels) legend.add_line(level_style, level.label);
  return legend;
}

}  // namespace

std::string to_svg(const LinePlot& plot) {
  const Frame frame = frame_around(plot);
  const Legend legend = draw_legend(plot);
  const std::string head = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" font-size=\"13\" fill=\"{2}\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
      width, legend.y, ink);
  return head + text({left, 30}, plot.title, R"(font-size="17" font-weight="bold")", 60) +
         text({left, 52}, plot.subtitle) + draw_axes(plot, frame) + draw_data(plot, frame) + legend.svg +
         "</svg>\n";
}

}  // namespace gridkeel::apps
