#include "poisson/outputs.hpp"

#include <fmt/core.h>

#include "gridkeel/io/array.hpp"
#include "gridkeel/io/picture.hpp"
#include "gridkeel/io/text.hpp"
#include "plot/line_plot.hpp"
#include "poisson/input.hpp"

namespace gridkeel::apps {
namespace {

std::string picture_extension(const GridShape& shape) { return shape.rank() == 1 ? ".svg" : ".png"; }

void check_extension(const std::string& output, const GridShape& shape) {
  const std::string extension = extension_of(output);
  const bool is_volume = shape.rank() == 3;
  const bool holds_volumes = extension == ".npy" || extension == ".h5" || extension == ".hdf5";
  if (extension == picture_extension(shape) || (is_volume ? holds_volumes : io::can_write_array(output)))
    return;
  throw InvalidArgument(fmt::format("{}: for a {}-D field the extension must be {}, {}", output, shape.rank(),
                                    picture_extension(shape), is_volume ? ".npy or .h5" : array_extensions));
}

std::vector<std::string> input_files(const PoissonOptions& o) {
  std::vector<std::string> files{file_of(o.f), file_of(o.coefficient), file_of(o.guess)};
  for (const AxisOption& axis : o.boundaries) {
    for (const FaceOption& face : axis) files.push_back(file_of(face.array));
  }
  return files;
}

LinePlot plot_of(const PoissonOptions& o, const solvers::PoissonProblem& problem,
                 const HostArray<double>& u) {
  LinePlot plot{.title = std::filesystem::path(file_of(o.f)).filename(),
                .subtitle = "boundary " + to_string(o.boundaries),
                .x_label = "x",
                .y_label = "u"};
  Curve& curve =
      plot.curves.emplace_back(Curve{.label = fmt::format("u at {}", counted(u.size(), centring_word(o)))});
  const double first = problem.centring == solvers::Centring::cell ? 0.5 : 0;
  curve.points.reserve(u.size());
  for (Index i = 0; i < u.size(); ++i) curve.points.push_back({(first + i) * problem.spacing[0], u[i]});
  if (u.size() == 1) curve.mark = curve.points.front();
  return plot;
}

std::string describe(const io::ColourScale& scale) {
  if (scale.diverging) return fmt::format("blue is {:.6g}, white 0 and red {:.6g}", scale.low, scale.high);
  if (scale.low == scale.high) return fmt::format("its one colour is {:.6g}", scale.low);
  return fmt::format("violet is {:.6g} and yellow {:.6g}", scale.low, scale.high);
}

}  // namespace

std::vector<std::string> choose_outputs(const PoissonOptions& o, const GridShape& shape) {
  const std::string name = stem_of(file_of(o.f)) + "_solution";
  std::vector<std::string> outputs = o.outputs;
  if (outputs.empty()) outputs = {name + ".npy", name + picture_extension(shape)};
  for (const std::string& output : outputs) {
    check_extension(output, shape);
    check_output(output, input_files(o));
  }
  return outputs;
}

void write_solution(const std::string& output, const PoissonOptions& o,
                    const solvers::PoissonProblem& problem, const HostArray<double>& u, Console& console) {
  if (extension_of(output) == ".svg") {
    io::write_text(output, to_svg(plot_of(o, problem, u)));
  } else if (extension_of(output) == ".png") {
    const io::ColourScale scale = io::write_picture(output, {problem.shape, u, problem.spacing});
    console.note(fmt::format(
        "{}{}: {}", output, problem.shape.z() > 1 ? " shows the three central planes" : "", describe(scale)));
  } else {
    io::write_array(output, {array_shape(problem.shape), u}, provenance(o, console.result()));
  }
}

}  // namespace gridkeel::apps
