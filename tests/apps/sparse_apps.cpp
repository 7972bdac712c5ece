// What sparse_multiply, cg_solve and graph_bfs have in common.

#include <iterator>
#include <sstream>

#include "gridkeel/core/error.hpp"
#include "sparse/matrix_input.hpp"
#include "sparse_files.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

auto sparse_apps() {
  return Catch::Generators::values<std::string>({"sparse_multiply", "cg_solve", "graph_bfs"});
}

const std::string identity = matrix_market("real general", "2 2 2\n1 1 1\n2 2 1\n");

}  // namespace

TEST_CASE("the sparse apps' examples in --help work") {
  const std::string app = GENERATE(sparse_apps());
  const Workspace here;
  std::filesystem::copy(project_file("data"), here / "data");
  const std::string help = here.succeed({app, "--help"}).out;
  std::istringstream lines(help.substr(help.find("Examples:\n")));
  int examples = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  " + app)) continue;
    std::istringstream words(line);
    const Words command(std::istream_iterator<std::string>(words), {});
    CHECK(here.succeed(with(command, {"--device", "cpu", "--verify"})).err.empty());
    ++examples;
  }
  CHECK(examples == 2);
}

TEST_CASE("a damaged matrix is refused with its line, and nothing is written") {
  const std::string app = GENERATE(sparse_apps());
  const Workspace here;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"2 2 2\n1 1 1\n3 1 1\n", "line 4"},
      {"2 2 3\n1 1 1\n2 2 1\n", "line "},
      {"2000000000 2000000000 1\n1 1 1\n", "line 2: the size line claims 2000000000 x 2000000000"},
      {"2 2 1000000000000000\n1 1 1\n", "line 2"},
      {"1000000000000000 1000000000000000 1\n1 1 1\n", "line 2"}};
  for (const auto& [body, place] : cases) {
    here.write("bad.mtx", matrix_market("real general", body));
    here.check_refused({app, "bad.mtx", "--device", "cpu"}, {"bad.mtx", place});
  }
  here.check_refused({app, "absent.mtx", "--device", "cpu"}, {"absent.mtx", "no such file"});
}

TEST_CASE("work that the host has no memory for is refused before it starts") {
  CHECK_NOTHROW(apps::require_host_memory("a.mtx", 1e6));
  CHECK_THROWS_AS(apps::require_host_memory("a.mtx", 1e15), OutOfMemory);
}

TEST_CASE("the sparse apps refuse a bad output or a missing GPU, and leave their input whole") {
  const std::string app = GENERATE(sparse_apps());
  const Workspace here;
  here.write("a.mtx", identity);
  here.check_refused({app, "a.mtx", "-o", "./a.mtx"}, {"is an input"});
  here.check_refused({app, "a.mtx", "-o", "a.jpg"}, {"a.jpg", ".npy"});
  CHECK(here.run({app, "a.mtx", "--device", "cuda:99"}).status == 3);
  CHECK(here.files() == Words{"a.mtx"});
  CHECK(contents_of(here / "a.mtx") == identity);
}

TEST_CASE("the sparse apps record how an HDF5 result was made, whatever the input is called") {
  const std::string app = GENERATE(sparse_apps());
  const Workspace here;
  const std::string name = "a\"\xff.mtx";
  here.write(name, identity);
  const auto json = here.succeed({app, name, "--device", "cpu", "--json", "-o", "result.h5"}).json();
  CHECK(json["outputs"] == nlohmann::json::array({"result.h5"}));
  const std::string stored = contents_of(here / "result.h5");
  for (const std::string& part : Words{"format_version", app, "\"a\\\"\uFFFD.mtx\"", json["device"]}) {
    CAPTURE(part);
    CHECK(stored.find(part) != std::string::npos);
  }
}

TEST_CASE("a gzipped matrix names its result without either extension") {
  if (!has_program("gzip")) return;
  const Workspace here;
  here.write("a.mtx", identity);
  here.succeed({"gzip", "a.mtx"});
  CHECK(here.succeed({"sparse_multiply", "a.mtx.gz", "--device", "cpu", "--quiet"}).out.empty());
  CHECK(here.files() == Words{"a.mtx.gz", "a_product.npy"});
}
