#include <iterator>
#include <sstream>

#include "gridkeel/io/array.hpp"
#include "gridkeel/solvers/test_functions.hpp"
#include "program.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

const Words on_cpu{"lbfgs_minimize", "--device", "cpu"};

const std::string bowl =
    "template <class T> T cost(Point<T> x, Data) {\n"
    "  return pow(x[0] - 3, 2) + pow(x[1] + 2, 2);\n"
    "}\n";

void check_close(const std::vector<double>& found, const std::vector<double>& expected, double margin) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t j = 0; j < found.size(); ++j) CHECK(found[j] == Approx(expected[j]).margin(margin));
}

std::vector<double> numbers_in(const std::filesystem::path& file) {
  const io::Array array = io::read_array(file);
  return {array.values.begin(), array.values.end()};
}

}  // namespace

TEST_CASE("lbfgs_minimize needs only a function, and leaves the minimum and a plot here") {
  const Workspace here;
  const Outcome outcome = here.succeed({"lbfgs_minimize", "--function", "rosenbrock"});
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out,
             ContainsSubstring("converged after") && ContainsSubstring("device: " + Device::best().name()));
  REQUIRE(here.files() == Words{"rosenbrock_convergence.svg", "rosenbrock_minimum.npy"});
  check_close(numbers_in(here / "rosenbrock_minimum.npy"), {1, 1, 1, 1}, 1e-5);
  CHECK_THAT(contents_of(here / "rosenbrock_convergence.svg"),
             ContainsSubstring("largest slope") && ContainsSubstring("tolerance 1e-06"));
}

TEST_CASE("lbfgs_minimize's examples in --help work") {
  const Workspace here;
  std::filesystem::copy(project_file("examples"), here / "examples");
  const std::string help = here.succeed({"lbfgs_minimize", "--help"}).out;
  std::istringstream lines(help.substr(help.find("Examples:\n")));
  int examples = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  lbfgs_minimize")) continue;
    std::istringstream words(line);
    const Words command(std::istream_iterator<std::string>(words), {});
    CHECK(here.succeed(with(command, {"--device", "cpu", "--verify", "--check-gradient"})).err.empty());
    ++examples;
  }
  CHECK(examples == 2);
}

TEST_CASE("every built-in function agrees with its formula at the minimum of a box") {
  const Workspace here;
  for (const std::string_view name : solvers::test_function_names()) {
    for (const char* precision : {"double", "float"}) {
      const auto json =
          here.succeed(with(on_cpu, {"--function", std::string(name), "--precision", precision, "--bounds",
                                     "0.1:0.3,-0.2:-0.1,0.2:0.4,0.3:0.3", "--verify", "--json"}))
              .json();
      CAPTURE(name, precision);
      CHECK(json["status"] == "converged");
      CHECK(json["best"] > 0.01);
      CHECK(json["evaluations"] >= 1);
      CHECK(json["verify_error"] <= json["verify_threshold"]);
    }
  }
}

TEST_CASE("the example recovers its parameters from a million points", "[large]") {
  const Workspace here;
  here.write("peak.csv", here.succeed({project_file("examples/make_peak_data.sh")}).out);
  for (const Device& device : fast_devices_present()) {
    const auto json = here.succeed({"lbfgs_minimize", "--objective", project_file("examples/peak_fit.cpp"),
                                    "--data", "peak.csv", "--start", "1,1,1,5,1", "--verify", "--json",
                                    "--device", option_for(device)})
                          .json();
    check_close(json["position"], {3, 0.4, 2, 6, 0.7}, 3e-3);
    CHECK(json["best"].get<double>() == Approx(0.01).epsilon(0.01));
  }
  CHECK(io::read_array(here / "peak.csv").shape == std::vector<Index>{1'000'000, 2});
}

TEST_CASE("a chain from a file with its own gradient hangs as a parabola") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.succeed({"lbfgs_minimize", "--objective", project_file("examples/chain.cpp"), "--dimensions", "3",
                "--check-gradient", "-o", "x.csv", "--device", option_for(device)});
  check_close(numbers_in(here / "x.csv"), {-3.0 / 32, -4.0 / 32, -3.0 / 32}, 1e-6);
}

TEST_CASE("--bounds and --start are numbers, lists or files") {
  const Workspace here;
  here.write("bowl.cpp", "\xEF\xBB\xBF" + bowl);
  here.write("box.csv", "low,high\n4,inf\n-inf,-5\n");
  here.write("start.txt", "3\n-2\n");
  const auto minimize = [&](const Words& options) {
    return here.succeed(with(with(on_cpu, {"--objective", "bowl.cpp", "--json", "--verify"}), options))
        .json();
  };
  check_close(minimize({"--dimensions", "2", "--bounds", "-1:+1"})["position"], {1, -1}, 0);
  check_close(minimize({"--bounds", ":2, -1e0:", "--start", "-7"})["position"], {2, -1}, 0);
  check_close(minimize({"--bounds", "box.csv"})["position"], {4, -5}, 0);
  CHECK(minimize({"--start", "start.txt"})["iterations"] == 0);

  CHECK(minimize({"--start", "-1,5", "--history", "3", "-o", "x.h5"})["outputs"] ==
        nlohmann::json::array({"x.h5"}));
  check_close(numbers_in(here / "x.h5"), {3, -2}, 1e-6);
  CHECK(contents_of(here / "x.h5").find("\"history\":3") != std::string::npos);
}

TEST_CASE("lbfgs_minimize exits with 1 unless it converged, and still writes") {
  const Workspace here;
  here.write("nan.cpp", "template <class T> T cost(Point<T> x, Data) { return log(x[0] - 1); }");
  const auto status_with = [&](const Words& options) {
    std::filesystem::remove(here / "x.npy");
    const Outcome outcome = here.run(with(with(on_cpu, {"--json", "-o", "x.npy", "-o", "x.svg"}), options));
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("did not converge"));
    CHECK(std::filesystem::exists(here / "x.npy"));
    return outcome.json()["status"];
  };
  CHECK(status_with({"--function", "rosenbrock", "--iterations", "2"}) == "iteration_limit");
  CHECK(status_with({"--function", "rosenbrock", "--evaluations", "5"}) == "evaluation_limit");
  CHECK(status_with({"--function", "rosenbrock", "--value-tolerance", "0.5"}) == "stalled");
  CHECK(status_with({"--objective", "nan.cpp", "--dimensions", "1"}) == "not_finite");
}

TEST_CASE("the solver, --verify and --check-gradient each catch a gradient that leads to the wrong place") {
  const Workspace here;
  here.write(
      "wrong.cpp",
      bowl +
          "template <class T> T gradient(Index j, Point<T> x, Data) { return j == 0 ? 2 * (x[0] - 3) : 0; }");
  const Words command = with(on_cpu, {"--objective", "wrong.cpp", "--dimensions", "2", "--json"});
  CHECK(here.run(command).json()["status"] == "line_search_failed");

  const Outcome verified = here.run(with(command, {"--verify"}));
  CHECK(verified.status == 1);
  CHECK(verified.json()["verify_error"].get<double>() == Approx(4).epsilon(1e-4));
  CHECK_THAT(verified.err, ContainsSubstring("verification failed"));

  const Outcome checked = here.run(with(command, {"--check-gradient"}));
  CHECK(checked.status == 1);
  CHECK(checked.json()["gradient_error"] > 0.1);
}

TEST_CASE("lbfgs_minimize refuses bad usage and bad files, and writes nothing") {
  const Workspace here;
  here.write("bowl.cpp", bowl);
  here.write("slip.cpp", bowl + "\nint broken = slip;\n");
  here.write("binary.cpp", std::string("\177ELF\0\0\0\1\0\2", 10));
  here.write("three.csv", "1,2,3\n4,5,6\n");
  const std::vector<std::pair<Words, Words>> cases{
      {{}, {"--function", "--objective"}},
      {{"--function", "sphere", "--objective", "bowl.cpp"}, {"either"}},
      {{"--function", "cube"}, {"cube", "rosenbrock"}},
      {{"--function", "rosenbrock", "--dimensions", "3"}, {"3"}},
      {{"--function", "sphere", "--data", "three.csv"}, {"--data"}},
      {{"--function", "sphere", "--bounds", "0:1,2:1"}, {"--bounds", "2:1", "x[1]"}},
      {{"--function", "sphere", "--bounds", "nan:1"}, {"--bounds", "nan"}},
      {{"--function", "sphere", "--bounds", "0,1"}, {"--bounds", "LO:HI"}},
      {{"--function", "sphere", "--bounds", "three.csv"}, {"three.csv", "two columns"}},
      {{"--function", "sphere", "--bounds", "0:1,0:1", "--dimensions", "3"}, {"--bounds", "--dimensions"}},
      {{"--function", "sphere", "--start", "1,inf"}, {"--start", "x[1]"}},
      {{"--function", "sphere", "--start", "three.csv"}, {"three.csv", "one row"}},
      {{"--function", "sphere", "--history", "0"}, {"--history"}},
      {{"--function", "sphere", "-o", "x.jpg"}, {"x.jpg", ".svg"}},
      {{"--objective", "bowl.cpp"}, {"--dimensions"}},
      {{"--objective", "bowl.cpp", "--data", "three.csv", "-o", "three.csv"}, {"is an input"}},
      {{"--objective", "bowl.cpp", "--dimensions", "1", "--quiet"}, {"bowl.cpp reads x[1]"}},
      {{"--objective", "bowl.cpp", "--dimensions", "1000000"}, {"bowl.cpp", "gradient"}},
      {{"--objective", "slip.cpp", "--dimensions", "2"}, {"slip.cpp:5: ", "slip"}},
      {{"--objective", "binary.cpp", "--dimensions", "2"}, {"binary.cpp", "binary"}},
      {{"--objective", "absent.cpp", "--dimensions", "2"}, {"absent.cpp", "no such file"}}};
  for (const auto& [options, parts] : cases) here.check_refused(with(on_cpu, options), parts);
  CHECK(here.run(with(on_cpu, {"--function", "sphere", "--dimensions", "100000000000000"})).status == 3);
}
