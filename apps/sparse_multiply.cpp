#include <fmt/core.h>

#include <cmath>

#include "common/columns.hpp"
#include "gridkeel/core/vector_ops.hpp"
#include "sparse/matrix_input.hpp"
#include "verify/sparse.hpp"

namespace gridkeel::apps {
namespace {

using sparse::Engine;
using sparse::Format;
using sparse::Operation;

constexpr const char* name = "sparse_multiply";

enum class Precision : std::uint8_t { float64, float32 };

const CommandLine::Choices<Format> formats{{"auto", Format::automatic}, {"coo", Format::coo},
                                           {"csr", Format::csr},        {"ell", Format::ell},
                                           {"hyb", Format::hyb},        {"sell", Format::sell}};
const CommandLine::Choices<Engine> engines{
    {"auto", Engine::automatic}, {"gridkeel", Engine::gridkeel}, {"cusparse", Engine::cusparse}};
const CommandLine::Choices<Precision> precisions{{"double", Precision::float64},
                                                 {"float", Precision::float32}};
const CommandLine::Choices<Operation> formulas{
    {"A x", Operation::plain}, {"A^T x", Operation::transpose}, {"A^H x", Operation::adjoint}};

struct Options {
  CommonOptions common;
  std::string matrix;
  std::string vector;
  std::vector<std::string> outputs;
  sparse::MatrixOptions storage;
  Operation operation = Operation::plain;
  Precision precision = Precision::float64;
  bool verify = false;
};

std::optional<Options> parse_options(int argc, char** argv) {
  Options o;
  bool transpose = false;
  bool adjoint = false;
  CommandLine line(name, "Multiplies a sparse matrix by one vector or several.",
                   "  sparse_multiply data/plate.mtx\n"
                   "  sparse_multiply data/plate.mtx --vector data/plate_loads.csv --format ell -o y.csv",
                   o.common);
  line.argument("MATRIX", o.matrix, "A Matrix Market file, plain or gzipped");
  line.value("--vector", "ARRAY", o.vector, parse_text, "x, or several as columns (default: all ones)");
  line.list("-o,--output", "FILE", o.outputs,
            fmt::format("{} (default: <name>_product.npy, here)", array_extensions));
  line.choice("--format", o.storage.format, formats, "How the matrix is stored (auto: by its rows' lengths)");
  line.choice("--engine", o.storage.engine, engines, "Whose kernels multiply; cusparse needs a GPU");
  line.choice("--precision", o.precision, precisions, "Of the matrix and the vectors (default: double)");
  line.flag("--transpose", transpose, "Multiply by the transpose");
  line.flag("--adjoint", adjoint, "Multiply by the conjugate transpose");
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
  if (!line.read(argc, argv)) return std::nullopt;

  if (transpose && adjoint) throw InvalidArgument("give --transpose or --adjoint, not both");
  if (transpose) o.operation = Operation::transpose;
  if (adjoint) o.operation = Operation::adjoint;
  if (o.outputs.empty()) o.outputs = {stem_of(o.matrix) + "_product.npy"};
  for (const std::string& output : o.outputs) check_array_output(output, {o.matrix, o.vector});
  return o;
}

io::Provenance provenance(const Options& o, const Json& result) {
  return {name, to_text({{"matrix", o.matrix},
                         {"vector", o.vector},
                         {"transpose", o.operation == Operation::transpose},
                         {"adjoint", o.operation == Operation::adjoint},
                         {"format", result["format"]},
                         {"engine", result["engine"]},
                         {"precision", result["precision"]},
                         {"device", result["device"]}})};
}

io::Array read_vectors(const Options& o, const sparse::Triplets& matrix) {
  const bool plain = o.operation == Operation::plain;
  const Index length = plain ? matrix.columns : matrix.rows;
  if (o.vector.empty()) return ones(length);
  return read_columns(o.vector, length, o.matrix + " has " + counted(length, plain ? "column" : "row"));
}

template <class T>
io::Array multiply_as(const Options& o, const ChosenDevice& chosen, const sparse::Triplets& matrix,
                      const io::Array& vectors, Console& console) {
  const Device& device = chosen.device;
  const Index count = column_count(vectors);
  const Index x_length = vectors.shape[0];
  const Index y_length = o.operation == Operation::plain ? matrix.rows : matrix.columns;
  // The host holds y twice, as it comes and as it is written. The CPU's own x and y come on top.
  const Index held = 2 * y_length + (device.backend() == Backend::cpu ? x_length + y_length : 0);
  require_host_memory(o.matrix, static_cast<double>(held) * count * sizeof(detail::WideOf<T>));

  console.progress("storing the matrix", 0.5);
  const auto a = naming_file(o.matrix, [&] { return sparse::Matrix<T>(device, matrix, o.storage); });
  describe_matrix(console, o.matrix, matrix, a.nonzeros());
  console.describe_device(chosen);
  for (const std::string& line : a.warnings()) console.warn(line);

  console.progress("multiplying", 0.7);
  Buffer<T> x(device, count * x_length);
  for (Index i = 0; i < count; ++i) {
    upload(device, column_of<HostType<T>>(vectors, i), x.span().subspan(i * x_length, x_length));
  }
  Buffer<T> y(device, count * y_length);
  a.multiply(T(1), x, T(0), y, o.operation);

  const double y_norm = norm(device, y);
  const std::string precision = word_for(o.precision, precisions);
  if (!std::isfinite(y_norm)) console.warn("the product is not finite in " + precision);
  console.say(fmt::format("y = {} for {} in {}, as {} by {}: |y| = {:.6g}", word_for(o.operation, formulas),
                          counted(count, "vector"), precision, sparse::to_string(a.format()),
                          sparse::to_string(a.engine()), y_norm));
  console["format"] = sparse::to_string(a.format());
  console["engine"] = sparse::to_string(a.engine());
  console["precision"] = precision;
  console["vectors"] = count;
  console["norm"] = y_norm;
  return as_columns(download(y), vectors);
}

ExitStatus multiply(const Options& o) {
  Console console(name, o.common);
  auto opening = start_opening_device(o.common.device);
  const sparse::Triplets matrix = read_matrix(o.matrix);
  const io::Array x = read_vectors(o, matrix);

  const bool in_float = o.precision == Precision::float32;
  const auto multiply_real = in_float ? multiply_as<float> : multiply_as<double>;
  const auto multiply_complex = in_float ? multiply_as<Complex<float>> : multiply_as<Complex<double>>;
  const auto multiply_either = matrix.is_complex() || x.is_complex ? multiply_complex : multiply_real;
  const io::Array y = multiply_either(o, opening.get(), matrix, x, console);

  ExitStatus status = ExitStatus::done;
  if (o.verify) {
    console.progress("verifying", 0.8);
    status = console.verdict(verify_product(matrix, o.operation, x, y),
                             in_float ? float_product_threshold : double_product_threshold);
  }
  console.progress("writing", 0.9);
  for (const std::string& output : o.outputs) io::write_array(output, y, provenance(o, console.result()));
  console.describe_outputs(o.outputs);
  console.finish();
  return status;
}

}  // namespace
}  // namespace gridkeel::apps

int main(int argc, char** argv) {
  using namespace gridkeel::apps;
  return run(name, argc, argv, parse_options, multiply);
}
