#include "gridkeel/jit/objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "gridkeel/core/buffer.hpp"
#include "gridkeel/core/error.hpp"
#include "module.hpp"

namespace gridkeel::jit {
namespace {

using detail::Call;
using detail::Kernel;
using detail::Settings;
using gridkeel_prelude::detail::Misreads;
using gridkeel_prelude::detail::Outcome;
using gridkeel_prelude::detail::Split;

/// Far beyond any memory or patience, and far below where sums of indices overflow.
constexpr Index max_count = Index{1} << 48;

/// The parts depend on the count and the kind of device alone, and so does the order of the sum.
Split split(const Device& device, Index count) {
  using gridkeel::detail::ceil_div;
  constexpr Index most_parts = 1024;
  const Index unit = device.backend() == Backend::cuda ? gridkeel_prelude::detail::gpu_team_size : 16;
  const Index items = std::max<Index>(count, 1);
  const Index per_part = ceil_div(items, most_parts * unit) * unit;
  return {.count = count, .per_part = per_part, .parts = ceil_div(items, per_part)};
}

Settings checked_settings(bool is_double, const Source& source, Index unknowns, const Data& data) {
  if (unknowns < 1 || unknowns > max_count) {
    throw InvalidArgument(fmt::format("{}: an objective cannot have {} unknowns", source.name, unknowns));
  }
  if (data.columns < 1 || data.values.size() % data.columns != 0) {
    throw InvalidArgument(fmt::format("{}: the data's {} values do not make rows of {} columns", source.name,
                                      data.values.size(), data.columns));
  }
  if (source.text.find('\0') != std::string::npos) {
    throw InvalidArgument(fmt::format("{} is not text: it holds a zero byte", source.name));
  }
  return {is_double, unknowns, data.values.size() / data.columns, data.values.empty() ? 0 : data.columns};
}

std::unique_ptr<detail::Module> load([[maybe_unused]] const Device& device, const detail::Program& program) {
#if GRIDKEEL_HAS_CUDA
  if (device.backend() == Backend::cuda) return detail::load_on_gpu(device, program);
#endif
  return detail::load_on_cpu(program);
}

template <class T>
Buffer<T> upload_as(const Device& device, const HostArray<double>& values) {
  if constexpr (std::is_same_v<T, double>) {
    return upload(device, values);
  } else {
    return upload(device, std::vector<T>(values.begin(), values.end()));
  }
}

/// Empty if every read was in range.
std::string describe(const Misreads& misreads, const Settings& settings) {
  if (misreads.unknown != Misreads::none) {
    return fmt::format("x[{}], but x.size() is {}", misreads.unknown, settings.unknowns);
  }
  const std::string table = settings.data_rows == 0 ? "there is no data"
                                                    : fmt::format("the data is {} by {}, counted from 0",
                                                                  settings.data_rows, settings.data_columns);
  if (misreads.row != Misreads::none) return fmt::format("row {} of the data, but {}", misreads.row, table);
  if (misreads.column != Misreads::none) {
    return fmt::format("column {} of the data, but {}", misreads.column, table);
  }
  if (misreads.value != Misreads::none) return fmt::format("data[{}], but {}", misreads.value, table);
  return "";
}

template <class T>
class CompiledObjective {
 public:
  CompiledObjective(const Device& device, const Source& source, Index unknowns, const Data& data)
      : name_(source.name),
        settings_(checked_settings(std::is_same_v<T, double>, source, unknowns, data)),
        module_(load(device, detail::assemble(source, settings_))),
        data_(upload_as<T>(device, data.values)),
        outcome_(upload(device, std::array<Outcome, 1>{})),
        call_{.data = data_.data(), .outcome = outcome_.data()} {
    module_->launch(device, Kernel::describe, 1, call_);
    const Outcome file = await_outcome(device);
    if (file.terms < 1 || file.terms > max_count) {
      throw InvalidArgument(fmt::format("{}: term_count gives {}, which is no number of terms{}", name_,
                                        file.terms, data.values.empty() ? "; it was given no data" : ""));
    }
    call_.terms = split(device, file.terms);
    if (file.has_gradient != 0) {
      call_.unknowns = split(device, unknowns);
    } else if (unknowns <= max_automatic_unknowns) {
      call_.passes = settings_.passes();
      sums_ = call_.passes * (1 + settings_.dual_width());
    } else {
      throw InvalidArgument(
          fmt::format("{}: {} unknowns are more than the {} that are differentiated automatically; define "
                      "template <class T> T gradient(Index j, Point<T> x, Data data)",
                      name_, unknowns, max_automatic_unknowns));
    }
    partial_sums_ = Buffer<double>(device, sums_ * call_.terms.parts);
    call_.partial_sums = partial_sums_.data();
    device.synchronize();  // Another queue on the same processor may now use the memory.
  }

  double evaluate(const Device& device, Span<const T> x, Span<T> gradient) {
    gridkeel::detail::check_span(device, outcome_.span(), "the compiled objective");
    gridkeel::detail::check_span(device, x, settings_.unknowns, "the objective's x");
    gridkeel::detail::check_span(device, gradient, settings_.unknowns, "the objective's gradient");
    gridkeel::detail::check_disjoint(x, gradient, "the objective's x and gradient");
    call_.x = x.data();
    call_.gradient = gradient.data();
    module_->launch(device, Kernel::evaluate, call_.terms.parts * call_.passes + call_.unknowns.parts, call_);
    module_->launch(device, Kernel::finish, sums_, call_);
    return await_outcome(device).value;
  }

 private:
  Outcome await_outcome(const Device& device) {
    std::array<Outcome, 1> outcome;
    download(device, outcome_, outcome);
    const std::string misread = describe(outcome[0].misreads, settings_);
    if (misread.empty()) return outcome[0];
    upload(device, std::array<Outcome, 1>{}, outcome_);
    device.synchronize();
    throw InvalidArgument(fmt::format("{} reads {}", name_, misread));
  }

  std::string name_;
  Settings settings_;
  std::unique_ptr<detail::Module> module_;
  Buffer<T> data_;
  Buffer<Outcome> outcome_;
  Buffer<double> partial_sums_;
  /// Rows of partial sums.
  Index sums_ = 1;
  Call call_;
};

}  // namespace

template <class T>
Objective<T> compile_objective(const Device& device, const Source& source, Index unknowns, const Data& data) {
  return [compiled = std::make_shared<CompiledObjective<T>>(device, source, unknowns, data)](
             const Device& on, Span<const T> x, Span<T> gradient) {
    return compiled->evaluate(on, x, gradient);
  };
}

template Objective<float> compile_objective(const Device&, const Source&, Index, const Data&);
template Objective<double> compile_objective(const Device&, const Source&, Index, const Data&);

}  // namespace gridkeel::jit
