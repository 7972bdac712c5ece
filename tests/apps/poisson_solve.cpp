#include <cmath>
#include <numbers>

#include "gridkeel/io/array.hpp"
#include "gridkeel/reference/compare.hpp"
#include "gridkeel/reference/poisson.hpp"
#include "sparse_files.hpp"
#include "stored.hpp"
#include "verify/poisson.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::relative_error;

namespace {

using Values = std::vector<double>;
using Shape = std::vector<Index>;

std::string charges() { return project_file("data/charges.csv"); }

Words on_cpu(const Words& arguments) { return with({"poisson_solve", "--device", "cpu"}, arguments); }

Values reals_in(const std::filesystem::path& file) {
  const io::Array array = io::read_array(file);
  return {array.values.begin(), array.values.end()};
}

/// Uneven, between 1 and 3, and exact in float.
Values uneven(Index count, double phase) {
  Values values(count);
  for (Index i = 0; i < count; ++i) values[i] = 2 + std::round(64 * std::sin(phase + 0.7 * i * i)) / 64;
  return values;
}

}  // namespace

TEST_CASE("poisson_solve needs no options, and leaves the solution and a picture here") {
  const Workspace here;
  const Outcome outcome = here.succeed({"poisson_solve", charges()});
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, ContainsSubstring("24 by 32 cells") && ContainsSubstring("direct in double") &&
                              ContainsSubstring("u is from -") && ContainsSubstring("white 0") &&
                              ContainsSubstring("device: " + Device::best().name()));
  REQUIRE(here.files() == Words{"charges_solution.npy", "charges_solution.png"});
  CHECK(contents_of(here / "charges_solution.png").substr(1, 3) == "PNG");
  CHECK(io::read_array(here / "charges_solution.npy").shape == Shape{24, 32});
  CHECK(reference::poisson_residual({.sizes = {32, 24}}, reals_in(charges()),
                                    reals_in(here / "charges_solution.npy")) < 1e-12);
  CHECK_THAT(here.succeed({"poisson_solve", "--help"}).out,
             ContainsSubstring("Examples:\n  poisson_solve data/charges.csv"));
}

TEST_CASE(
    "poisson_solve's options name the array's axes in its own order, with values from numbers and files") {
  const auto device = GENERATE(fast_devices());
  const bool multigrid = GENERATE(false, true);
  const bool in_float = GENERATE(false, true);
  const bool on_nodes = multigrid != in_float;
  using enum reference::Wall;
  reference::PoissonGrid grid{
      .sizes = {6, 5, 4}, .spacing = {0.5, 1, 0.75}, .on_nodes = on_nodes, .shift = 0.25};
  grid.faces[0] = {{{dirichlet, {-1.5}}, {neumann, uneven(20, 1)}}};
  grid.faces[1] = {{{periodic}, {periodic}}};
  grid.faces[2] = {{{neumann, uneven(30, 2)}, {dirichlet, uneven(30, 3)}}};
  const Values f = uneven(120, 4);

  const Workspace here;
  io::write_array(here / "in.h5", {{4, 5, 6}, f});
  for (const int side : {0, 1}) {
    const Values& values = grid.faces[2][side].values;
    write_dataset(here / "in.h5", side == 0 ? "neumann" : "top", {values.begin(), values.end()}, {5, 6});
  }
  io::write_array(here / "east.csv", {{4, 5}, grid.faces[0][1].values});
  Words command{"poisson_solve", "in.h5:/array", "--boundary",
                "neumann=in.h5:/neumann:dirichlet=in.h5:/top,periodic,dirichlet=-1.5:neumann=east.csv"};
  command =
      with(command, {"--spacing", "0.75,1,0.5", "--shift", "0.25", "--centring", on_nodes ? "node" : "cell"});
  command = with(command, {"--precision", in_float ? "float" : "double", "--device", option_for(device)});
  if (multigrid) {
    grid.coefficient = uneven(120, 5);
    io::write_array(here / "a.npy", {{4, 5, 6}, grid.coefficient});
    command = with(command, {"--coefficient", "a.npy"});
  }
  const auto json = here.succeed(with(command, {"--verify", "--json"})).json();
  const Values u = reals_in(here / "in_solution.npy");
  const double bound = in_float ? 2e-5 : (multigrid ? 2e-8 : 1e-13);
  CHECK(reference::poisson_residual(grid, f, u) <= bound);
  CHECK(json["residual"] <= bound);
  CHECK(json["verify_error"] <= bound);
  CHECK(json["shape"] == nlohmann::json({4, 5, 6}));
  CHECK(json["method"] == (multigrid ? "multigrid" : "direct"));
  CHECK(json["precision"] == (in_float ? "float" : "double"));
  CHECK(json["status"] == "converged");
  CHECK((json["iterations"] > 0) == multigrid);
  CHECK(json["minimum"] == std::ranges::min(u));
  CHECK(json["maximum"] == std::ranges::max(u));
  CHECK(json["outputs"][1] == "in_solution.png");
}

TEST_CASE("a table of one column or one row is a line, and gets a curve") {
  const Workspace here;
  here.write("a<b.csv", GENERATE("f\n2\n2\n2\n2\n2\n", "2,2,2,2,2\n"));
  here.succeed(
      on_cpu({"a<b.csv", "--centring", "node", "--spacing", "0.5", "--boundary", "dirichlet=+1:neumann=4"}));
  CHECK(io::read_array(here / "a<b_solution.npy").shape == Shape{5});
  // u = 1 + x^2.
  CHECK(relative_error(reals_in(here / "a<b_solution.npy"), Values{1, 1.25, 2, 3.25, 5}) < 1e-14);
  CHECK_THAT(contents_of(here / "a<b_solution.svg"),
             ContainsSubstring("a&lt;b.csv") && ContainsSubstring("<polyline"));
}

TEST_CASE("a NumPy array keeps an axis of size 1, and a row or a column serves for a face") {
  const Workspace here;
  io::write_array(here / "f.npy", {{1, 3}, Values(3, 0)});
  here.write("wall.csv", GENERATE("7\n7\n7\n", "7,7,7\n"));
  here.succeed(on_cpu({"f.npy", "--boundary", "dirichlet=wall.csv,neumann", "-o", "u.h5"}));
  CHECK(io::read_array(here / "u.h5").shape == Shape{1, 3});
  CHECK(relative_error(reals_in(here / "u.h5"), Values(3, 7)) < 1e-14);
  CHECK_THAT(contents_of(here / "u.h5"), ContainsSubstring(R"("boundary":"dirichlet=wall.csv,neumann")"));
}

TEST_CASE("poisson_solve takes a negative shift") {
  const Workspace here;
  here.write("f.csv", "3\n3\n3\n");
  here.succeed(on_cpu({"f.csv", "--boundary", "periodic", "--shift", "-1.5", "--verify"}));
  CHECK(relative_error(reals_in(here / "f_solution.npy"), Values(3, 2)) < 1e-14);
}

TEST_CASE("a right side that does not balance is a warning that gives its mean") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.write("f.csv", "1,2,3\n4,5,12\n");
  const Outcome outcome = here.succeed({"poisson_solve", "f.csv", "--boundary", "neumann=1,periodic",
                                        "--verify", "--json", "--device", option_for(device)});
  CHECK_THAT(outcome.err,
             ContainsSubstring("warning: f.csv does not balance") && ContainsSubstring("mean of 3.5"));
  CHECK(outcome.json()["balanced"] == false);
  CHECK(outcome.json()["imbalance"].get<double>() == Approx(3.5));
  CHECK(outcome.json()["warnings"].size() == 1);

  const Outcome balanced = here.succeed(on_cpu({"f.csv", "--boundary", "neumann=4.5,periodic", "--json"}));
  CHECK(balanced.err.empty());
  CHECK(balanced.json()["balanced"] == true);
}

TEST_CASE("multigrid that runs out of cycles is exit 1 and fails --verify, and --guess continues from it") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const Words command{"poisson_solve", charges(), "--method", "multigrid",
                      "--verify",      "--json",  "--device", option_for(device)};
  const Outcome outcome = here.run(with(command, {"--iterations", "2", "-o", "early.npy"}));
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["status"] == "iteration_limit");
  CHECK(outcome.json()["iterations"] == 2);
  CHECK(outcome.json()["verify_error"] > outcome.json()["verify_threshold"]);
  CHECK(outcome.json()["verify_error"].get<double>() ==
        Approx(outcome.json()["residual"].get<double>()).epsilon(1e-3));
  CHECK_THAT(outcome.err,
             ContainsSubstring("raise --iterations") && ContainsSubstring("verification failed"));

  CHECK(here.succeed(with(command, {"--guess", "early.npy", "-o", "u.npy"})).json()["residual"] <= 1e-8);
  CHECK(here.succeed(on_cpu({charges(), "--method", "multigrid", "--guess", "u.npy", "--tolerance", "1e-7",
                             "--json"}))
            .json()["iterations"] == 0);
}

TEST_CASE("Poisson's verification passes rounding error, and fails a wrong value or a wrong mean") {
  constexpr Index n = 1000;
  Values u(n);
  for (Index i = 0; i < n; ++i) u[i] = std::cos(std::numbers::pi * (i + 0.5) / n);
  reference::PoissonGrid grid{.sizes = {n}};
  grid.faces[0] = {{{reference::Wall::neumann}, {reference::Wall::neumann}}};
  const apps::PoissonInput input{.problem = {GridShape(n), on_every_face(Boundary::neumann)},
                                 .f = reference::poisson_left_side(grid, u)};
  const auto passes = [&](const Values& result, bool in_float) {
    return apps::verify_poisson(input, result) <=
           apps::poisson_threshold(input, result, {.in_float = in_float});
  };
  CHECK(passes(u, false));
  const std::vector<float> rounded(u.begin(), u.end());
  CHECK(passes({rounded.begin(), rounded.end()}, true));
  CHECK_FALSE(passes({rounded.begin(), rounded.end()}, false));
  CHECK_FALSE(passes(Values(n, 0), true));

  Values wrong = u;
  wrong[n / 3] += 1e-11;
  CHECK_FALSE(passes(wrong, false));
  for (double& value : u) value += 1e-6;
  CHECK_FALSE(passes(u, false));
}

TEST_CASE("a constant f between Neumann walls gives zero, which alone passes verification") {
  const Workspace here;
  const Values f(30 * 17, 0.1);
  io::write_array(here / "f.npy", {{30, 17}, f});
  const auto json = here.succeed(on_cpu({"f.npy", "--boundary", "neumann", "--verify", "--json"})).json();
  CHECK(json["imbalance"].get<double>() == Approx(0.1));
  CHECK(json["maximum"] < 1e-13);

  const apps::PoissonInput input{.problem = {{17, 30}, on_every_face(Boundary::neumann)}, .f = f};
  Values wrong(f.size(), 0);
  wrong[0] = 1e-10;
  wrong[1] = -1e-10;
  CHECK(apps::verify_poisson(input, wrong) > apps::poisson_threshold(input, wrong, {}));
}

TEST_CASE("a solution that overflows is exit 1") {
  const Workspace here;
  here.write("f.csv", "1e30\n2e30\n1e30\n");
  const Outcome outcome = here.run(on_cpu({"f.csv", "--precision", "float", "--spacing", "1e6", "--json"}));
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["status"] == "not_finite");
  CHECK_THAT(outcome.err, ContainsSubstring("overflowed") && ContainsSubstring("--precision double"));
}

TEST_CASE("poisson_solve refuses a bad option, in one line that names it") {
  const Workspace here;
  here.write("f.csv", "1,2,3\n4,5,6\n");
  here.write("wall.csv", "1,2,3\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--spacing", "1,0"}, "--spacing: '0' is not a positive number"},
      {{"--spacing", "-1"}, "--spacing: '-1'"},
      {{"--spacing", "nan"}, "--spacing: 'nan'"},
      {{"--spacing", "1,1,1"}, "--spacing has 3 entries, but f.csv has 2 axes"},
      {{"--shift", "inf"}, "--shift: 'inf'"},
      {{"--boundary", "robin"}, "--boundary: 'robin' is not one of"},
      {{"--boundary", "neumann,"}, "--boundary: '' is not one of"},
      {{"--boundary", "dirichlet=1:nuemann"}, "'nuemann'"},
      {{"--boundary", "dirichlet=nan"}, "'nan' is not a finite number"},
      {{"--boundary", "dirichlet=1e999"}, "'1e999' is not a finite number"},
      {{"--boundary", "dirichlet=1e39", "--precision", "float"}, "1e+39 is beyond the range of float"},
      {{"--boundary", "dirichlet="}, "lacks its number or file"},
      {{"--boundary", "dirichlet=absent.npy"}, "absent.npy"},
      {{"--boundary", "periodic=1"}, "takes no value"},
      {{"--boundary", "periodic:neumann"}, "both faces or on neither"},
      {{"--boundary", "neumann:neumann:neumann"}, "more than two faces"},
      {{"--boundary", "neumann,neumann,neumann"}, "--boundary has 3 entries"},
      {{"--method", "direct", "--coefficient", "f.csv"}, "--coefficient applies to --method multigrid"},
      {{"--tolerance", "1e-3"}, "--tolerance applies"},
      {{"--iterations", "3"}, "--iterations applies"},
      {{"--guess", "f.csv"}, "--guess applies"},
      {{"--method", "multigrid", "--shift", "-1"}, "--shift is -1"},
      {{"-o", "u.svg"}, "2-D field the extension must be .png"},
      {{"-o", "f.csv"}, "is an input"},
      {{"--boundary", "neumann:dirichlet=wall.csv,neumann", "-o", "wall.csv"}, "is an input"}};
  for (const auto& [options, cause] : cases) here.check_refused(with(on_cpu({"f.csv"}), options), {cause});
}

TEST_CASE("poisson_solve refuses a bad array, with the place and the value") {
  const Workspace here;
  here.write("f.csv", "1,2,3\n4,5,6\n");
  here.write("turned.csv", "1,2\n3,4\n5,6\n");
  here.write("zero.csv", "1,2,3\n4,0,6\n");
  here.write("extreme.csv", "1,2,1e-60\n4,5,6\n");
  here.write("line.csv", "1\n1e60\n3\n");
  Values volume(24, 1);
  io::write_array(here / "volume.npy", {{2, 3, 4}, volume});
  io::write_array(here / "four.npy", {{2, 3, 2, 2}, volume});
  io::write_array(here / "complex.npy", {{3, 4}, volume, true});
  io::write_array(here / "empty.npy", {{0, 3}});
  volume[18] = NAN;
  io::write_array(here / "nan.npy", {{2, 3, 4}, volume});
  const std::vector<std::pair<Words, std::string>> cases{
      {{"nan.npy"}, "nan.npy: plane 2, row 2, column 3 is nan"},
      {{"volume.npy", "--coefficient", "nan.npy"}, "nan.npy: plane 2"},
      {{"complex.npy"}, "complex.npy is complex"},
      {{"four.npy"}, "four.npy has 4 axes (2 by 3 by 2 by 2)"},
      {{"empty.npy"}, "empty.npy has no values"},
      {{"line.csv", "--precision", "float"}, "line.csv: row 2, column 1 is 1e+60, beyond"},
      {{"f.csv", "--coefficient", "zero.csv"},
       "zero.csv: row 2, column 2 is 0, but a coefficient must be positive"},
      {{"f.csv", "--coefficient", "extreme.csv", "--precision", "float"}, "column 3 is 1e-60, beyond"},
      {{"f.csv", "--coefficient", "turned.csv"},
       "turned.csv has the shape 3 by 2, but f.csv has the shape 2 by 3"},
      {{"f.csv", "--method", "multigrid", "--guess", "line.csv"}, "line.csv has the shape 3 by 1"},
      {{"f.csv", "--boundary", "dirichlet=line.csv"}, "a face of axis 2 of f.csv (2 by 3) has the shape 2"},
      {{"volume.npy", "-o", "u.csv"}, "must be .png, .npy or .h5"},
      {{"line.csv", "-o", "u.png"}, "must be .svg"}};
  for (const auto& [arguments, cause] : cases) here.check_refused(on_cpu(arguments), {cause});
}

TEST_CASE("poisson_solve does not call a solve beside an eigenvalue a success") {
  const Workspace here;
  io::write_array(here / "line.npy", {{50}, Values(50, 1)});
  const Outcome outcome =
      here.run(on_cpu({"line.npy", "--shift", "-0.00394654", "--precision", "float", "--json"}));
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["status"] == "stagnated");
  CHECK_THAT(outcome.err, ContainsSubstring("near an eigenvalue"));
}
