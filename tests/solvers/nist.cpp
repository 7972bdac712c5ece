// NIST's nonlinear regressions, as plain sums of squares.

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>

#include "solvers/objectives.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

constexpr double pi = std::numbers::pi;

/// A value and its derivative by one parameter.
struct Dual {
  double value, slope;
  Dual(double of = 0, double by = 0) : value(of), slope(by) {}
};

Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
Dual operator-(Dual a) { return {-a.value, -a.slope}; }
Dual operator*(Dual a, Dual b) { return {a.value * b.value, a.slope * b.value + a.value * b.slope}; }
Dual operator/(Dual a, Dual b) {
  return {a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
}
Dual exp(Dual a) { return {std::exp(a.value), std::exp(a.value) * a.slope}; }
Dual cos(Dual a) { return {std::cos(a.value), -std::sin(a.value) * a.slope}; }
Dual sin(Dual a) { return {std::sin(a.value), std::cos(a.value) * a.slope}; }
Dual atan(Dual a) { return {std::atan(a.value), a.slope / (1 + a.value * a.value)}; }
Dual pow(Dual a, Dual b) {
  const double value = std::pow(a.value, b.value);
  return {value, value * (b.slope * std::log(a.value) + b.value * a.slope / a.value)};
}
Dual square(Dual a) { return a * a; }

/// NIST counts parameters from 1.
using Parameters = const std::array<Dual, 10>&;
struct Observation {
  double y = 0;
  double x = 0;
  double second_x = 0;
};
using At = const Observation&;
using Model = Dual (*)(Parameters, At);

Dual saturation(Parameters b, At o) { return b[1] * (1 - exp(-b[2] * o.x)); }
Dual chwirut(Parameters b, At o) { return exp(-b[1] * o.x) / (b[2] + b[3] * o.x); }
Dual gauss(Parameters b, At o) {
  return b[1] * exp(-b[2] * o.x) + b[3] * exp(-square((o.x - b[4]) / b[5])) +
         b[6] * exp(-square((o.x - b[7]) / b[8]));
}
Dual lanczos(Parameters b, At o) {
  return b[1] * exp(-b[2] * o.x) + b[3] * exp(-b[4] * o.x) + b[5] * exp(-b[6] * o.x);
}
Dual cubics(Parameters b, At o) {
  return (b[1] + o.x * (b[2] + o.x * (b[3] + o.x * b[4]))) / (1 + o.x * (b[5] + o.x * (b[6] + o.x * b[7])));
}
Dual enso(Parameters b, At o) {
  const auto wave = [&](Dual period, Dual even, Dual odd) {
    return even * cos(2 * pi * o.x / period) + odd * sin(2 * pi * o.x / period);
  };
  return b[1] + wave(12, b[2], b[3]) + wave(b[4], b[5], b[6]) + wave(b[7], b[8], b[9]);
}

const std::map<std::string, Model> models{
    {"Bennett5", [](Parameters b, At o) { return b[1] * pow(b[2] + o.x, -1 / b[3]); }},
    {"BoxBOD", saturation},
    {"Chwirut1", chwirut},
    {"Chwirut2", chwirut},
    {"DanWood", [](Parameters b, At o) { return b[1] * pow(o.x, b[2]); }},
    {"ENSO", enso},
    {"Eckerle4", [](Parameters b, At o) { return b[1] / b[2] * exp(-0.5 * square((o.x - b[3]) / b[2])); }},
    {"Gauss1", gauss},
    {"Gauss2", gauss},
    {"Gauss3", gauss},
    {"Hahn1", cubics},
    {"Kirby2",
     [](Parameters b, At o) { return (b[1] + o.x * (b[2] + o.x * b[3])) / (1 + o.x * (b[4] + o.x * b[5])); }},
    {"Lanczos1", lanczos},
    {"Lanczos2", lanczos},
    {"Lanczos3", lanczos},
    {"MGH09", [](Parameters b, At o) { return b[1] * o.x * (o.x + b[2]) / (o.x * (o.x + b[3]) + b[4]); }},
    {"MGH10", [](Parameters b, At o) { return b[1] * exp(b[2] / (o.x + b[3])); }},
    {"MGH17", [](Parameters b, At o) { return b[1] + b[2] * exp(-o.x * b[4]) + b[3] * exp(-o.x * b[5]); }},
    {"Misra1a", saturation},
    {"Misra1b", [](Parameters b, At o) { return b[1] * (1 - 1 / square(1 + b[2] * o.x / 2)); }},
    {"Misra1c", [](Parameters b, At o) { return b[1] * (1 - pow(1 + 2 * b[2] * o.x, -0.5)); }},
    {"Misra1d", [](Parameters b, At o) { return b[1] * b[2] * o.x / (1 + b[2] * o.x); }},
    {"Nelson", [](Parameters b, At o) { return b[1] - b[2] * o.x * exp(-b[3] * o.second_x); }},
    {"Rat42", [](Parameters b, At o) { return b[1] / (1 + exp(b[2] - b[3] * o.x)); }},
    {"Rat43", [](Parameters b, At o) { return b[1] / pow(1 + exp(b[2] - b[3] * o.x), 1 / b[4]); }},
    {"Roszman1", [](Parameters b, At o) { return b[1] - b[2] * o.x - atan(b[3] / (o.x - b[4])) / pi; }},
    {"Thurber", cubics}};

struct Regression {
  Model model;
  std::array<Reals, 2> starts;
  Reals certified;
  std::vector<Observation> observations;

  /// Every file has its parameters from line 41 and its data from line 61.
  Regression(const std::filesystem::path& folder, const std::string& name) : model(models.at(name)) {
    std::ifstream file(folder / (name + ".dat"));
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
      std::istringstream words(line);
      std::string label;
      std::string equals;
      if (Observation o; number >= 61 && words >> o.y >> o.x) {
        words >> o.second_x;
        if (name == "Nelson") o.y = std::log(o.y);
        observations.push_back(o);
      } else if (number >= 41 && words >> label >> equals && equals == "=") {
        words >> starts[0].emplace_back() >> starts[1].emplace_back() >> certified.emplace_back();
      }
    }
  }

  double operator()(const Reals& x, Reals& g) const {
    std::array<Dual, 10> b;
    std::copy(x.begin(), x.end(), b.begin() + 1);
    Dual sum;
    for (std::size_t k = 0; k < x.size(); ++k) {
      b[k + 1].slope = 1;
      sum = 0;
      for (const Observation& o : observations) sum = sum + square(model(b, o) - o.y);
      g[k] = sum.slope;
      b[k + 1].slope = 0;
    }
    return sum.value;
  }

  bool has_four_digits(const Reals& x) const {
    return std::ranges::equal(x, certified,
                              [](double found, double exact) { return std::abs(found / exact - 1) <= 1e-4; });
  }
};

int count_solved(const Device& device, const std::filesystem::path& folder,
                 const solvers::Bounds<double>& bounds) {
  int solved = 0;
  for (const auto& [name, model] : models) {
    const Regression regression(folder, name);
    REQUIRE(regression.certified.size() >= 2);
    REQUIRE(regression.observations.size() >= 6);
    for (const Reals& start : regression.starts) {
      auto x = upload(device, start);
      const auto report = solvers::lbfgs_b(device, on_host(regression), x, bounds,
                                           {.gradient_tolerance = 0, .max_iterations = 3000});
      CAPTURE(name, report);
      CHECK(std::isfinite(report.value));
      CHECK(report.status != solvers::MinimizeStatus::line_search_failed);
      solved += regression.has_four_digits(download(x)) ? 1 : 0;
    }
  }
  return solved;
}

}  // namespace

TEST_CASE("L-BFGS gets four digits on most of NIST's regressions", "[large]") {
  const auto folder = public_data("nist");
  if (!folder) return;
  const auto device = GENERATE(fast_devices());
  const int solved = count_solved(device, *folder, {});
  record("NIST: L-BFGS solves " + std::to_string(solved) + " of 54 on " + device.name());
  CHECK(solved >= 46);
}

TEST_CASE("L-BFGS-B does too, in a box that is never met", "[large]") {
  const auto folder = public_data("nist");
  if (!folder) return;
  // What this adds to the test above is the host's small matrices.
  const int solved = count_solved(Device::cpu(), *folder, {-1e30, 1e30});
  record("NIST: L-BFGS-B solves " + std::to_string(solved) + " of 54 on the CPU");
  CHECK(solved >= 42);
}
