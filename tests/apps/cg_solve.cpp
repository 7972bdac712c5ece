#include "gridkeel/io/array.hpp"
#include "gridkeel/reference/compare.hpp"
#include "sparse_files.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::relative_error;
using reference::Vector;

namespace {

std::string plate() { return project_file("data/plate.mtx"); }

const std::string three_by_three =
    matrix_market("real symmetric", "3 3 5\n1 1 4\n2 1 1\n2 2 3\n3 2 -1\n3 3 2\n");

}  // namespace

TEST_CASE("cg_solve needs no options, and leaves the solution and a plot here") {
  const Workspace here;
  const Outcome outcome = here.succeed({"cg_solve", plate()});
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, ContainsSubstring("jacobi") && ContainsSubstring("converged after") &&
                              ContainsSubstring("device: " + Device::best().name()));
  REQUIRE(here.files() == Words{"plate_convergence.svg", "plate_solution.npy"});
  CHECK(relative_error(values_in(here / "plate_solution.npy"), Vector(192, 1)) < 1e-7);
  CHECK_THAT(contents_of(here / "plate_convergence.svg"), ContainsSubstring("plate.mtx") &&
                                                              ContainsSubstring("tolerance 1e-08") &&
                                                              ContainsSubstring("<circle"));
}

TEST_CASE("every preconditioner solves the plate in fewer steps than none") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const auto steps = [&](const std::string& preconditioner, const Words& options = {}) {
    const auto json = here.succeed(with({"cg_solve", plate(), "--preconditioner", preconditioner, "--verify",
                                         "--json", "--device", option_for(device)},
                                        options))
                          .json();
    CHECK(json["status"] == "converged");
    CHECK(json["preconditioner"] == preconditioner);
    CHECK(json["residual"] <= 1e-8);
    CHECK(json["verify_error"].get<double>() == Approx(json["residual"].get<double>()).margin(1e-12));
    return json["iterations"].get<int>();
  };
  const int jacobi = steps("jacobi");
  CHECK(jacobi < steps("none"));
  CHECK(steps("ic") < jacobi);
  CHECK(steps("block-jacobi", {"--block-size", "32"}) < jacobi);
  CHECK(steps("chebyshev", {"--degree", "8"}) < steps("chebyshev", {"--degree", "1"}));
}

TEST_CASE("cg_solve solves each column of --rhs, and starts from --guess") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.write("a.mtx", three_by_three);
  here.write("b.csv", "first,nothing,last\n6,0,-4\n4,0,-2\n4,0,2\n");
  const Words command{"cg_solve", "a.mtx",  "--rhs",    "b.csv",
                      "--verify", "--json", "--device", option_for(device)};
  const auto json = here.succeed(with(command, {"-o", "x.csv", "-o", "x.npy"})).json();
  CHECK(relative_error(values_in(here / "x.csv"), Vector{1, 0, -1, 2, 0, 0, 3, 0, 1}) < 1e-14);
  CHECK(values_in(here / "x.npy") == values_in(here / "x.csv"));
  CHECK(here.files() == Words{"a.mtx", "b.csv", "x.csv", "x.npy"});
  CHECK(json["iterations"] == 3);
  CHECK(json["solves"].size() == 3);
  CHECK(json["solves"][1]["iterations"] == 0);
  CHECK(here.succeed(with(command, {"--guess", "x.csv"})).json()["iterations"] == 0);
}

TEST_CASE("a complex right side gives a real matrix a complex solution") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.write("a.mtx", three_by_three);
  io::write_array(here / "b.npy",
                  {.shape = {3}, .values = std::vector<double>{6, -4, 4, -2, 4, 2}, .is_complex = true});
  here.succeed({"cg_solve", "a.mtx", "--rhs", "b.npy", "--verify", "--device", option_for(device)});
  CHECK(relative_error(values_in(here / "a_solution.npy"), Vector{{1, -1}, 2, {3, 1}}) < 1e-14);
}

TEST_CASE("a solve that runs out of steps is exit 1, fails --verify, and still writes its result") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const Outcome outcome = here.run(
      {"cg_solve", plate(), "--iterations", "3", "--verify", "--json", "--device", option_for(device)});
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["status"] == "iteration_limit");
  CHECK(outcome.json()["iterations"] == 3);
  CHECK(outcome.json()["verify_error"] > 0.01);
  CHECK_THAT(outcome.err,
             ContainsSubstring("raise --iterations") && ContainsSubstring("verification failed"));
  CHECK(here.files() == Words{"plate_convergence.svg", "plate_solution.npy"});
}

TEST_CASE("one failure among several right sides is exit 1, and is named") {
  const Workspace here;
  here.write("a.mtx", matrix_market("real symmetric", "2 2 2\n1 1 1\n2 2 -1\n"));
  here.write("b.csv", "good,bad\n1,0\n0,1\n");
  const Outcome outcome = here.run(
      {"cg_solve", "a.mtx", "--rhs", "b.csv", "--preconditioner", "none", "--json", "--device", "cpu"});
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["status"] == "indefinite");
  CHECK(outcome.json()["solves"][0]["status"] == "converged");
  CHECK_THAT(outcome.err, ContainsSubstring("with bad did not converge") && ContainsSubstring("indefinite"));
}

TEST_CASE("an overflow is exit 1, and leaves valid JSON") {
  const Workspace here;
  here.write("a.mtx", matrix_market("real symmetric", "2 2 3\n1 1 1.7e308\n2 1 1e308\n2 2 1.7e308\n"));
  const Outcome outcome = here.run({"cg_solve", "a.mtx", "--json", "--device", "cpu"});
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["status"] == "not_finite");
  CHECK(outcome.json()["residual"].is_null());
}

TEST_CASE("a default right side of zero is a warning") {
  const Workspace here;
  here.write("free.mtx", matrix_market("real symmetric", "2 2 3\n1 1 1\n2 1 -1\n2 2 1\n"));
  CHECK_THAT(here.succeed({"cg_solve", "free.mtx", "--device", "cpu"}).err, ContainsSubstring("give --rhs"));
}

TEST_CASE("cg_solve says when incomplete Cholesky needed a shift") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.write("kershaw.mtx",
             matrix_market("integer symmetric",
                           "4 4 8\n1 1 3\n2 2 3\n3 3 3\n4 4 3\n2 1 -2\n3 2 -2\n4 3 -2\n4 1 2\n"));
  CHECK_THAT(
      here.succeed({"cg_solve", "kershaw.mtx", "--preconditioner", "ic", "--device", option_for(device)}).out,
      ContainsSubstring("needed a shift: it is that of A + 0.256 diag(A)"));
}

TEST_CASE("an unsymmetric matrix is named as such, and one that rounding alone spoils is solved") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const Words command{"cg_solve", "a.mtx", "--verify", "--device", option_for(device)};
  const std::string start = "3 3 5\n1 1 4\n2 2 4\n3 3 4\n2 3 1\n";
  here.write("a.mtx", matrix_market("real general", start + "3 2 1.5\n"));
  here.check_refused(command, {"a.mtx", "not symmetric", "entry (2, 3) is 1", "entry (3, 2) is 1.5"});
  here.write("a.mtx", matrix_market("real general", start + "3 2 1.000000000000003\n"));
  here.succeed(command);
}

TEST_CASE("cg_solve refuses a matrix that CG cannot take, counting from 1") {
  const Workspace here;
  const Words command{"cg_solve", "a.mtx", "--device", "cpu"};
  here.write("a.mtx", matrix_market("real general", "2 3 1\n1 1 1\n"));
  here.check_refused(command, {"a.mtx", "not square", "2 by 3"});
  here.write("a.mtx", matrix_market("real general", "2 2 2\n1 1 1\n2 2 nan\n"));
  here.check_refused(command, {"a.mtx", "entry (2, 2) is nan"});
  here.write("a.mtx", matrix_market("complex symmetric", "2 2 3\n1 1 4 0\n2 2 4 0\n2 1 1 2\n"));
  here.check_refused(command, {"a.mtx", "not Hermitian", "entry (2, 1) is 1+2i"});
  here.write("a.mtx", matrix_market("real symmetric", "3 3 3\n1 1 1\n2 2 1\n3 3 -2\n"));
  for (const char* preconditioner : {"jacobi", "block-jacobi", "chebyshev", "ic"}) {
    here.check_refused(with(command, {"--preconditioner", preconditioner}),
                       {"a.mtx", "not positive definite", "row 3", "entry (3, 3) is -2"});
  }
}

TEST_CASE("cg_solve refuses options that do not fit together") {
  const Workspace here;
  here.write("a.mtx", three_by_three);
  here.write("two.csv", "1,2\n3,4\n5,6\n");
  here.write("short.csv", "1\n2\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--preconditioner", "magic"}, "none|jacobi|block-jacobi|chebyshev|ic"},
      {{"--block-size", "4"}, "block-jacobi alone"},
      {{"--degree", "4"}, "chebyshev alone"},
      {{"--preconditioner", "block-jacobi", "--block-size", "33"}, "from 1 to 32"},
      {{"--tolerance", "1e-8x"}, "--tolerance"},
      {{"--rhs", "short.csv"}, "a.mtx has 3 rows"},
      {{"--guess", "two.csv"}, "2 columns for 1 right side"},
      {{"--rhs", "two.csv", "-o", "two.csv"}, "is an input"}};
  for (const auto& [options, cause] : cases) {
    here.check_refused(with({"cg_solve", "a.mtx", "--device", "cpu"}, options), {cause});
  }
}

TEST_CASE("cg_solve takes about SciPy's steps on the public matrices") {
  const auto device = GENERATE(fast_devices());
  const std::string preconditioner = GENERATE("none", "jacobi");
  const Workspace here;
  const auto matrices = public_matrices();
  for (const auto& [name, known] : matrices.items()) {
    // SciPy stops on its estimate, and the true residual of nos7 does not reach 1e-8.
    if (!known.contains("cg_iterations") || name == "nos7.mtx") continue;
    // Rounding moves this count by a fifth or more.
    if (name == "mhd1280b.mtx" && preconditioner == "none") continue;
    const double expected = known["cg_iterations"][preconditioner];
    if (!is_tried_on(device, name, {"bcsstk14.mtx", "mhd1280b.mtx"}) || expected > 20'000) continue;
    CAPTURE(name, preconditioner);
    const auto json = here.succeed({"cg_solve", public_matrix(name), "--preconditioner", preconditioner,
                                    "--verify", "--json", "--device", option_for(device)})
                          .json();
    // Once the steps outnumber the rows, their number depends on how sums are rounded.
    const double spread = expected > json["rows"].get<double>() ? 0.2 : 0.05;
    CHECK(json["iterations"].get<double>() == Approx(expected).epsilon(spread).margin(1));
  }
}

TEST_CASE("nos7 at 1e-10 stagnates, and reports its true residual") {
  const auto device = GENERATE(fast_devices());
  const auto matrix = public_data("matrices/nos7.mtx");
  if (!matrix) return;
  const Outcome outcome = Workspace().run(
      {"cg_solve", *matrix, "--tolerance", "1e-10", "--verify", "--json", "--device", option_for(device)});
  const auto json = outcome.json();
  CHECK(outcome.status == 1);
  CHECK(json["status"] == "stagnated");
  CHECK(json["residual"] > 1e-10);
  CHECK(json["verify_error"] > 1e-10);
  CHECK_THAT(outcome.err, ContainsSubstring("try --tolerance"));
}
