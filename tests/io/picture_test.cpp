#include "gridkeel/io/picture.hpp"

#include <png.h>

#include <cmath>
#include <numeric>

#include "checks.hpp"

namespace gridkeel::testing {
namespace {

using Rgb = std::array<std::uint8_t, 3>;

struct Drawing {
  io::ColourScale scale;
  Index width, height;
  std::vector<Rgb> pixels;

  Rgb at(Index x, Index y) const { return pixels.at(y * width + x); }
};

Drawing draw(const io::Field& field) {
  const TemporaryFolder folder;
  const io::ColourScale scale = io::write_picture(folder / "field.png", field);
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_file(&png, (folder / "field.png").c_str()) != 0);
  REQUIRE(png.format == PNG_FORMAT_RGB);
  Drawing drawing{scale, png.width, png.height, std::vector<Rgb>(std::size_t{png.width} * png.height)};
  REQUIRE(png_image_finish_read(&png, nullptr, drawing.pixels.data(), 0, nullptr) != 0);
  return drawing;
}

double brightness(const Rgb& colour) { return 0.2126 * colour[0] + 0.7152 * colour[1] + 0.0722 * colour[2]; }
bool is_red(const Rgb& colour) { return colour[0] > colour[2] + 50; }
bool is_blue(const Rgb& colour) { return colour[2] > colour[0] + 50; }
bool is_white(const Rgb& colour) { return colour[0] > 240 && colour[1] > 240 && colour[2] > 240; }

}  // namespace

TEST_CASE("a field of one sign brightens from its least value to its greatest") {
  const double first = GENERATE(0.0, 300.0, -31.0);
  Reals ramp(32);
  std::iota(ramp.begin(), ramp.end(), first);
  const Drawing drawing = draw({{32, 1}, ramp});
  CHECK_FALSE(drawing.scale.diverging);
  CHECK(drawing.scale.low == first);
  CHECK(drawing.scale.high == first + 31);
  REQUIRE(drawing.width == 512);
  REQUIRE(drawing.height == 16);
  for (Index x = 16; x < 512; x += 16) {
    CHECK(brightness(drawing.at(x, 0)) > brightness(drawing.at(x - 1, 0)));
    CHECK(drawing.at(x, 0) == drawing.at(x + 15, 15));
  }
}

TEST_CASE("a field of both signs is white at zero, at any scale, with its first row on top") {
  const double unit = GENERATE(1e-300, 1.0, 8e307);
  const Drawing drawing = draw({{2, 2}, Reals{2 * unit, 0, -unit, GENERATE(NAN, INFINITY)}});
  CHECK(drawing.scale.diverging);
  CHECK(drawing.scale.low == -2 * unit);
  CHECK(drawing.scale.high == 2 * unit);
  CHECK(is_red(drawing.at(255, 255)));
  CHECK(is_white(drawing.at(256, 255)));
  CHECK(is_blue(drawing.at(255, 256)));
  CHECK(brightness(drawing.at(255, 256)) > brightness(drawing.at(255, 255)));
  CHECK(drawing.at(256, 256) == Rgb{0, 0, 0});
}

TEST_CASE("rounding error below zero does not halve a field's colours") {
  CHECK_FALSE(draw({{2, 1}, Reals{-1e-15, 1}}).scale.diverging);
  CHECK(draw({{2, 1}, Reals{-0.01, 1}}).scale.diverging);
}

TEST_CASE("a constant field has the middle colour, and one without a number is black") {
  CHECK(draw({{1, 1}, Reals{GENERATE(0.0, -7.0)}}).at(0, 0) == draw({{3, 1}, Reals{1, 2, 3}}).at(256, 0));
  CHECK(draw({{1, 1}, Reals{NAN}}).at(0, 0) == Rgb{0, 0, 0});
}

TEST_CASE("a field's picture has the proportions of its box") {
  const Drawing tall = draw({{8, 4}, Reals(32, 1), {0.1, 0.4, 1e-9}});
  CHECK(tall.width == 256);
  CHECK(tall.height == 512);
  const Drawing sliver = draw({{8, 4}, Reals(32, 1), {1e300, 1e-300, 1}});
  CHECK(sliver.width == 4096);
  CHECK(sliver.height == 1);
}

TEST_CASE("a large field is averaged down, not sampled") {
  Reals stripes(8192 * 6);
  for (std::size_t i = 0; i < stripes.size(); ++i) stripes[i] = i % 2 == 0 || i % 8192 == 8191 ? 1 : -1;
  const Drawing drawing = draw({{8192, 6}, stripes});
  REQUIRE(drawing.width == 4096);
  REQUIRE(drawing.height == 3);
  CHECK(is_white(drawing.at(0, 0)));
  CHECK(is_white(drawing.at(4094, 2)));
  CHECK(is_red(drawing.at(4095, 2)));
}

TEST_CASE("a volume shows its three central planes, whose values alone set the colours") {
  const GridShape shape(8, 4, 6);
  Reals volume(shape.count(), 0);
  volume[shape.offset(1, 0, 3)] = 1;
  volume[shape.offset(7, 2, 0)] = -1;
  volume[shape.offset(4, 3, 5)] = 1;
  volume[shape.offset(0, 0, 0)] = 100;
  const Drawing drawing = draw({shape, volume});
  constexpr Index cell = 64;
  constexpr Index gap = 8;
  CHECK(drawing.scale.high == 1);
  REQUIRE(drawing.width == (8 + 8 + 4) * cell + 2 * gap);
  REQUIRE(drawing.height == 6 * cell);
  CHECK(is_red(drawing.at(cell, cell)));
  CHECK(is_blue(drawing.at(15 * cell + gap, 0)));
  CHECK(is_red(drawing.at(19 * cell + 2 * gap, 5 * cell)));
  CHECK(std::ranges::count_if(drawing.pixels, is_white) == (32 + 48 + 24 - 3) * cell * cell);

  CHECK(draw({{5001, 1, 2}, Reals(10002, 1)}).width <= 4096);
}

TEST_CASE("a field that does not fit together is refused, and nothing is written") {
  const TemporaryFolder folder;
  const Path path = folder / "field.png";
  CHECK_THROWS_WITH(io::write_picture(path, {{2, 2}, Reals(3)}),
                    ContainsSubstring("3 values, but its shape 2x2"));
  CHECK_THROWS_WITH(io::write_picture(path, {{1, 1}, Reals(1), {1, 0, 1}}), ContainsSubstring("spacing 0"));
  CHECK_THROWS_AS(io::write_picture(path, {}), InvalidArgument);
  CHECK_THROWS_WITH(io::write_picture(folder / "field.jpg", {{1, 1}, Reals(1)}), ContainsSubstring(".png"));
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace gridkeel::testing
