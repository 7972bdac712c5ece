#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "plot/svg_text.hpp"
#include "sparse/convergence_plot.hpp"
#include "support/catch.hpp"

using namespace gridkeel::apps;

namespace {

/// A plot as an XML parser reads it.
class Picture {
 public:
  explicit Picture(const LinePlot& plot) { REQUIRE(document_.load_string(to_svg(plot).c_str())); }

  double number(const std::string& path) const {
    return document_.select_node(path.c_str()).attribute().as_double(NAN);
  }
  std::size_t count(const std::string& path) const { return document_.select_nodes(path.c_str()).size(); }

  std::vector<Point> first_curve() const {
    std::istringstream text(document_.select_node("//polyline/@points").attribute().value());
    std::vector<Point> points;
    Point point;
    for (char comma = 0; text >> point.x >> comma >> point.y;) points.push_back(point);
    CHECK(text.eof());
    return points;
  }

 private:
  pugi::xml_document document_;
};

std::vector<std::string> labels_of(const Axis& axis) {
  std::vector<std::string> labels;
  for (const Axis::Tick& tick : axis.ticks()) labels.push_back(tick.label);
  return labels;
}

}  // namespace

TEST_CASE("any bytes become valid SVG text") {
  CHECK(svg_text("<a>&é", 9) == "&lt;a&gt;&amp;é");
  CHECK(svg_text("a\xff\x01\uFFFFz\xe2\x82", 9) == "a\uFFFD\uFFFD\uFFFDz\uFFFD");
  CHECK(svg_text("é€😀z", 3) == "é€😀…");
  const std::string markup = "</text><script>&";
  const Picture picture({.title = markup, .x_label = markup, .curves = {{.label = markup}}});
  CHECK(picture.count("//text[. = '" + markup + "']") == 3);
}

TEST_CASE("an axis spans its values between round numbers") {
  using Labels = std::vector<std::string>;
  const Axis decades(Scale::log, {3, 0.02, 0, NAN, INFINITY});
  CHECK(labels_of(decades) == Labels{"1e-2", "1e-1", "1", "1e1"});
  CHECK(decades.position(1) == Approx(2.0 / 3));
  CHECK(decades.position(0) == 0);
  CHECK(labels_of(Axis(Scale::linear, {-0.35, 0.7})) ==
        Labels{"-0.4", "-0.2", "0", "0.2", "0.4", "0.6", "0.8"});
  CHECK(labels_of(Axis(Scale::count, {0, 2})) == Labels{"0", "1", "2"});
  CHECK(labels_of(Axis(Scale::count, {})) == Labels{"0", "1"});
}

TEST_CASE("a long curve is thinned, and keeps its ends and its one spike") {
  Curve curve;
  for (int i = 0; i <= 100'000; ++i) curve.points.push_back({1.0 * i, i == 54'321 ? 10 : std::sin(i)});
  curve.points[7].y = NAN;
  const Picture picture({.curves = {curve}, .levels = {{"spike", 10}}});
  const std::vector<Point> points = picture.first_curve();
  REQUIRE(points.size() > 600);
  CHECK(points.size() < 1400);
  CHECK(points.front().x == picture.number("//line[@stroke-dasharray]/@x1"));
  CHECK(points.back().x == picture.number("//line[@stroke-dasharray]/@x2"));
  const double spike = picture.number("//line[@stroke-dasharray]/@y1");
  CHECK(std::count_if(points.begin(), points.end(), [&](Point point) { return point.y == spike; }) == 1);
}

TEST_CASE("a convergence plot puts the history, the tolerance and the true residual on one log axis") {
  using gridkeel::solvers::Status;
  const Picture picture(
      convergence_plot("a.mtx", "", {{"", {Status::stagnated, 3, 1e-2, {1, 1e-2, 1e-4, 1e-6}}}}, 1e-4));
  const std::vector<Point> points = picture.first_curve();
  REQUIRE(points.size() == 4);
  CHECK(points[1].y - points[0].y > 100);
  CHECK(points[3].y - points[2].y == Approx(points[1].y - points[0].y).margin(0.2));
  CHECK(picture.number("//line[@stroke-dasharray]/@y1") == points[2].y);
  CHECK(picture.number("//circle/@cx") == points[3].x);
  CHECK(picture.number("//circle/@cy") == points[1].y);
}

TEST_CASE("of many solves, a convergence plot shows those that failed or took longest") {
  using gridkeel::solvers::Status;
  std::vector<NamedReport> solves{{"failed", {Status::not_finite, 0, NAN, {}}}};
  for (int i = 1; i <= 20; ++i) solves.push_back({"s" + std::to_string(i), {Status::converged, i, 0, {1}}});
  const Picture picture(convergence_plot("a.mtx", "", solves, 0));
  CHECK(picture.count("//polyline") == 8);
  CHECK(picture.count("//text[starts-with(., 'failed:') or starts-with(., 's14:')]") == 2);
  CHECK(picture.count("//@*[contains(., 'nan') or contains(., 'inf')]") == 0);
}
