#include "ml/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/app.hpp"
#include "gridkeel/io/array.hpp"

namespace gridkeel::apps {
namespace {

void refuse_shared_names(const std::vector<std::string>& files) {
  std::set<std::filesystem::path> seen;
  for (const std::string& file : files) {
    if (file.empty() ||
        seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(file))).second)
      continue;
    throw InvalidArgument(fmt::format("{} is named for two outputs; give each its own file", file));
  }
}

}  // namespace

void add_common_table_options(CommandLine& line, TableOptions& o, const std::string& picture) {
  using enum io::TableHeader;
  line.argument("TABLE", o.table, "A text table, .npy or file.h5:/dataset, with a row for each point");
  line.list("-o,--output", "FILE", o.outputs,
            fmt::format("Each row's label as {}; {} as .svg\n(default: <name>_{}.csv and .svg, here)",
                        array_extensions, picture, o.suffix));
  line.list("--columns", "LIST", o.columns, "Use these alone: names, numbers from 1, or ranges such as 2-5");
  line.list("--ignore", "LIST", o.ignored, "Leave these columns out");
  line.flag("--drop-incomplete", o.drop_incomplete, "Leave out the rows with an empty cell, NA or NaN");
  line.choice("--header", o.header, {{"auto", automatic}, {"yes", present}, {"no", absent}},
              "Whether a row of names stands above a text table");
  line.value("--seed", "N", o.seed, parse_seed, "One seed gives one result (default 0)");
  line.value("--memory-limit", "SIZE", o.memory_limit, parse_bytes,
             "The most device memory for arrays, such as 4G");
  line.flag("--verify", o.verify, "Check the result against the CPU reference");
}

void add_table_options(CommandLine& line, TableOptions& o) {
  add_fitting_option(line, o, "--save", "MODEL.h5", o.save, parse_text, "Also write the model");
  line.value("--apply", "MODEL.h5", o.apply, parse_text, "Fit nothing, but label the rows by a saved model");
  line.value("--weights", "COLUMN", o.weights, parse_text, "How many times each row counts");
  line.value("--plot", "X,Y", o.plotted, parse_text,
             "The picture's two columns (default: the principal components)");
  line.choice("--precision", o.in_float, {{"auto", std::nullopt}, {"double", false}, {"float", true}},
              "Of the points (auto: float if the file holds float32)");
  add_common_table_options(line, o, "a picture");
}

void complete_table_options(TableOptions& o, const std::string& array_output) {
  if (!o.fits() && !o.fitting_option.empty()) {
    throw InvalidArgument(o.fitting_option + " does not go with --apply, which fits nothing");
  }
  if (o.outputs.empty()) {
    const std::string name = stem_of(file_of(o.table)) + "_" + o.suffix;
    o.outputs = {name + ".csv", name + ".svg"};
  }
  const std::vector<std::string> inputs{o.table, o.apply};
  for (const std::string& output : o.outputs) {
    if (extension_of(output) != ".svg" && !io::can_write_array(output)) {
      throw InvalidArgument(
          fmt::format("{}: the extension must be {}, or .svg for a picture", output, array_extensions));
    }
    check_output(output, inputs);
  }
  const auto is_picture = [](const std::string& output) { return extension_of(output) == ".svg"; };
  if (!o.plotted.empty() && std::ranges::none_of(o.outputs, is_picture)) {
    throw InvalidArgument("--plot needs a picture; add -o FILE.svg");
  }
  if (o.probabilities && std::ranges::all_of(o.outputs, is_picture)) {
    throw InvalidArgument("--probabilities needs a table to stand in; add -o FILE.csv");
  }
  if (!o.save.empty()) {
    if (extension_of(o.save) != ".h5" && extension_of(o.save) != ".hdf5") {
      throw InvalidArgument(o.save + ": a model's extension must be .h5 or .hdf5");
    }
    check_output(o.save, inputs);
  }
  if (!array_output.empty()) check_array_output(array_output, inputs);
  std::vector<std::string> files = o.outputs;
  files.insert(files.end(), {o.save, array_output});
  refuse_shared_names(files);
}

}  // namespace gridkeel::apps
