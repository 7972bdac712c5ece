#include "gridkeel/io/array.hpp"
#include "sparse_files.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;
using reference::Vector;

namespace {

// [ 1   0  2 ]
// [ 0  -3  4 ], with the 4 in two parts.
const std::string wide = matrix_market("real general", "2 3 5\n2 3 1\n1 1 1\n1 3 2\n2 2 -3\n2 3 3\n");

}  // namespace

TEST_CASE("sparse_multiply needs no options, and leaves A times ones here") {
  const Workspace here;
  here.write("wide.mtx", wide);
  const Outcome outcome = here.succeed({"sparse_multiply", "wide.mtx"});
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out,
             ContainsSubstring("2 by 3") && ContainsSubstring("device: " + Device::best().name()));
  REQUIRE(here.files() == Words{"wide.mtx", "wide_product.npy"});
  CHECK(io::read_array(here / "wide_product.npy").shape == std::vector<Index>{2});
  CHECK(values_in(here / "wide_product.npy") == Vector{3, 1});
}

TEST_CASE("sparse_multiply takes columns of vectors in every format") {
  const auto device = GENERATE(fast_devices());
  const std::string format = GENERATE("coo", "csr", "ell", "hyb", "sell");
  if (!is_tried_on(device, format, {"sell"})) return;
  const Workspace here;
  here.write("wide.mtx", wide);
  here.write("x.csv", "up,down\n1,100\n10,10\n100,1\n");
  const auto json = here.succeed({"sparse_multiply", "wide.mtx", "--vector", "x.csv", "--format", format,
                                  "-o", "y.csv", "--verify", "--json", "--device", option_for(device)})
                        .json();
  CHECK(json["rows"] == 2);
  CHECK(json["columns"] == 3);
  CHECK(json["nonzeros"] == 4);
  CHECK(json["format"] == format);
  CHECK(json["vectors"] == 2);
  CHECK(json["device"] == device.name());
  CHECK(json["verify_error"] == 0);
  CHECK(values_in(here / "y.csv") == Vector{201, 102, 370, -26});
  CHECK(io::read_array(here / "y.csv").column_names == Words{"up", "down"});
}

TEST_CASE("sparse_multiply is complex when the matrix or the vector is, and conjugates only for --adjoint") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const auto product = [&](const Words& options) {
    here.succeed(
        with({"sparse_multiply", "--verify", "-o", "y.npy", "--device", option_for(device)}, options));
    return values_in(here / "y.npy");
  };
  here.write("complex.mtx", matrix_market("complex general", "2 3 2\n1 3 1 2\n2 1 0 -1\n"));
  here.write("row.txt", "1 10\n");
  CHECK(product({"complex.mtx", "--vector", "row.txt", "--transpose"}) == Vector{{0, -10}, 0, {1, 2}});
  CHECK(product({"complex.mtx", "--vector", "row.txt", "--adjoint", "--precision", "float"}) ==
        Vector{{0, 10}, 0, {1, -2}});
  here.write("wide.mtx", wide);
  io::write_array(here / "x.npy",
                  {.shape = {3}, .values = std::vector{1.0, 0., 0., 1., 1., 1.}, .is_complex = true});
  CHECK(product({"wide.mtx", "--vector", "x.npy"}) == Vector{{3, 2}, {4, 1}});
}

TEST_CASE("sparse_multiply --verify fails a product that float cannot hold, and forgives cancellation") {
  const Workspace here;
  here.write("tiny.mtx", matrix_market("real general", "1 1 1\n1 1 1e-30\n"));
  here.write("x.txt", "1e-30\n");
  const Words command{"sparse_multiply", "--verify", "--json", "--device", "cpu"};
  CHECK(here.succeed(with(command, {"tiny.mtx", "--vector", "x.txt"})).json()["verify_error"] <= 1e-15);
  const Outcome outcome = here.run(with(command, {"tiny.mtx", "--vector", "x.txt", "--precision", "float"}));
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["verify_error"] == 1);

  here.write("cancels.mtx", matrix_market("real general", "1 3 3\n1 1 0.1\n1 2 0.7\n1 3 -0.8\n"));
  CHECK(here.succeed(with(command, {"cancels.mtx", "--precision", "float"})).json()["verify_error"] <= 1e-7);
}

TEST_CASE("--engine cusparse runs on a GPU, and does not fall back on the CPU") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.write("wide.mtx", wide);
  const Outcome outcome = here.run(
      {"sparse_multiply", "wide.mtx", "--engine", "cusparse", "--json", "--device", option_for(device)});
  if (device.backend() == Backend::cuda) {
    CHECK(outcome.json()["engine"] == "cusparse");
    CHECK(values_in(here / "wide_product.npy") == Vector{3, 1});
  } else {
    CHECK(outcome.status == 3);
    CHECK(here.files() == Words{"wide.mtx"});
  }
}

TEST_CASE("sparse_multiply verifies on the public matrices") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  const auto matrices = public_matrices();
  for (const auto& [name, known] : matrices.items()) {
    if (!is_tried_on(device, name, {"bcsstk18.mtx", "rajat01.mtx", "young1c.mtx"})) continue;
    CAPTURE(name);
    const auto json = here.succeed({"sparse_multiply", public_matrix(name), "--verify", "--json", "--device",
                                    option_for(device)})
                          .json();
    CHECK(nlohmann::json({json["rows"], json["columns"]}) == known["shape"]);
    CHECK(json["nonzeros"] == known["nnz"]);
    CHECK(json["verify_error"] <= 1e-15);
    CHECK(json["warnings"].empty());
  }
}

TEST_CASE("ELL forced on a matrix with a few long rows is a warning, even with --quiet") {
  const auto device = GENERATE(fast_devices());
  const auto matrix = public_data("matrices/rajat01.mtx");
  if (!matrix) return;
  const Outcome outcome = Workspace().succeed(
      {"sparse_multiply", *matrix, "--format", "ell", "--verify", "--quiet", "--device", option_for(device)});
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, ContainsSubstring("warning") && ContainsSubstring("228"));
}

TEST_CASE("ELL that would not fit is exit 3") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  std::string body = "1000000 1000000 200000\n";
  for (int column = 1; column <= 200'000; ++column) body += "1 " + std::to_string(column) + "\n";
  here.write("star.mtx", matrix_market("pattern general", body));
  const Outcome outcome =
      here.run({"sparse_multiply", "star.mtx", "--format", "ell", "--device", option_for(device)});
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("star.mtx"));
  CHECK(here.files() == Words{"star.mtx"});
}

TEST_CASE("sparse_multiply refuses vectors that do not suit the matrix") {
  const Workspace here;
  here.write("wide.mtx", wide);
  here.write("x.txt", "1\n2\n3\n");
  io::write_array(here / "cube.npy", {.shape = {3, 1, 1}, .values = std::vector{1.0, 2.0, 3.0}});
  io::write_array(here / "nan.npy", {.shape = {3, 2}, .values = std::vector<double>{1, 2, 3, 4, NAN, 6}});
  const Words command{"sparse_multiply", "wide.mtx", "--device", "cpu"};
  here.check_refused(with(command, {"--vector", "x.txt", "--transpose"}), {"x.txt", "wide.mtx has 2 rows"});
  here.check_refused(with(command, {"--vector", "cube.npy"}), {"cube.npy has 3 axes"});
  here.check_refused(with(command, {"--vector", "nan.npy"}), {"nan.npy", "row 3, column 1"});
  here.check_refused(with(command, {"--vector", "x.txt", "-o", "x.txt"}), {"is an input"});
  here.check_refused(with(command, {"--transpose", "--adjoint"}), {"not both"});
}
