#include "common/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string_view>

#include "gridkeel/core/error.hpp"
#include "gridkeel/core/version.hpp"

namespace gridkeel::apps {
namespace {

/// Reads a number from the front of `text`, and drops it from there.
template <class T>
std::optional<T> take_number(std::string_view& text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

template <class T>
std::optional<T> whole_text_as(std::string_view text) {
  const auto number = take_number<T>(text);
  return text.empty() ? number : std::nullopt;
}

std::string parse_device(const std::string& text) {
  const bool numbered = text.starts_with("cuda:") && whole_text_as<int>(text.substr(5)).value_or(-1) >= 0;
  if (text != "auto" && text != "cpu" && text != "cuda" && !numbered) {
    CommandLine::refuse(text, "one of auto|cpu|cuda|cuda:N");
  }
  return text;
}

}  // namespace

CommandLine::CommandLine(const std::string& name, const std::string& purpose, const std::string& examples,
                         CommonOptions& common)
    : app_(std::make_unique<CLI::App>(purpose, name)) {
  app_->footer("Examples:\n" + examples);
  app_->get_formatter()->column_width(36);
  app_->set_version_flag("--version", name + " " + std::string(version()));
  value("--device", "auto|cpu|cuda|cuda:N", common.device, parse_device,
        "Where to run (auto: a GPU if there is one)");
  flag("--json", common.json, "Print JSON in place of the summary");
  flag("--quiet", common.quiet, "Print no summary and no progress");
}

CommandLine::~CommandLine() = default;

void CommandLine::option(const std::string& name, const std::string& placeholder, const std::string& help,
                         const std::function<void(const std::string&)>& parse) {
  const auto parse_naming_option = [name, parse](const std::string& text) {
    try {
      parse(text);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(name + ": " + error.what());
    }
  };
  app_->add_option_function<std::string>(name, parse_naming_option, help)->type_name(placeholder);
}

void CommandLine::argument(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->type_name("")->required();
}

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::flag_against(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag_callback(name, [&value] { value = false; }, help);
}

void CommandLine::list(const std::string& name, const std::string& placeholder,
                       std::vector<std::string>& values, const std::string& help) {
  app_->add_option(name, values, help)->type_name(placeholder)->allow_extra_args(false);
}

bool CommandLine::read(int argc, char** argv) {
  try {
    app_->parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InvalidArgument(std::string(error.what()) + " (see --help)");
  }
}

void CommandLine::refuse(const std::string& text, const std::string& expected) {
  throw InvalidArgument("'" + text + "' is not " + expected);
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string parse_text(const std::string& text) {
  if (text.empty()) throw InvalidArgument("the value is empty");
  return text;
}

Index parse_count(const std::string& text) {
  const Index count = whole_text_as<Index>(text).value_or(0);
  if (count < 1) CommandLine::refuse(text, "a whole number of 1 or more");
  return count;
}

Index parse_large_count(const std::string& text) {
  if (whole_text_as<Index>(text)) return parse_count(text);  // A double would round it.
  const double count = whole_text_as<double>(text).value_or(0);
  if (!(count >= 1 && count < 0x1p63 && count == std::floor(count))) {
    CommandLine::refuse(text, "a whole number from 1 to 9e18, such as 500000 or 5e5");
  }
  return static_cast<Index>(count);
}

std::int64_t parse_integer(const std::string& text) {
  const auto number = whole_text_as<std::int64_t>(text);
  if (!number) CommandLine::refuse(text, "a whole number of at most 63 bits");
  return *number;
}

std::uint64_t parse_seed(const std::string& text) {
  const auto seed = whole_text_as<std::uint64_t>(text);
  if (!seed) CommandLine::refuse(text, "a whole number from 0 to 2^64 - 1");
  return *seed;
}

double parse_number(const std::string& text) {
  const double number = whole_text_as<double>(text).value_or(NAN);
  if (!std::isfinite(number)) CommandLine::refuse(text, "a finite number, such as 0.25 or 1e-8");
  return number;
}

double parse_magnitude(const std::string& text) {
  const double number = whole_text_as<double>(text).value_or(-1);
  if (!(number >= 0 && std::isfinite(number)))
    CommandLine::refuse(text, "a number of 0 or more, such as 0.01");
  return number;
}

double parse_duration(const std::string& text) {
  const CommandLine::Choices<double> units{{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  std::string_view rest = text;
  const double number = take_number<double>(rest).value_or(-1);
  for (const auto& [unit, seconds] : units) {
    if (rest == unit && number >= 0 && std::isfinite(number * seconds)) return number * seconds;
  }
  CommandLine::refuse(text, "a time such as 90, 90s, 5m, 1.5h or 2d");
}

std::optional<std::vector<int>> ordinals_in(const std::string& text) {
  std::string_view rest = text;
  std::vector<int> ordinals{take_number<int>(rest).value_or(-1)};
  while (rest.starts_with(',')) {
    rest.remove_prefix(1);
    ordinals.push_back(take_number<int>(rest).value_or(-1));
  }
  if (!rest.empty() || *std::min_element(ordinals.begin(), ordinals.end()) < 0) return std::nullopt;
  return ordinals;
}

GridShape parse_matrix(const std::string& text) {
  const std::string lower = lower_case(text);
  std::string_view rest = lower;
  std::vector<Index> sizes{take_number<Index>(rest).value_or(0)};
  while (rest.starts_with('x')) {
    rest.remove_prefix(1);
    sizes.push_back(take_number<Index>(rest).value_or(0));
  }
  if (!rest.empty() || sizes.size() < 2 || sizes.size() > 3 ||
      *std::min_element(sizes.begin(), sizes.end()) < 1) {
    CommandLine::refuse(text, "a matrix such as 256x256 or 256x256x64");
  }
  return sizes.size() == 2 || sizes[2] == 1 ? GridShape(sizes[0], sizes[1])
                                            : GridShape(sizes[0], sizes[1], sizes[2]);
}

Index parse_bytes(const std::string& text) {
  const std::string lower = lower_case(text);
  std::string_view rest = lower;
  double bytes = take_number<double>(rest).value_or(0);
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  const auto power = rest.empty() ? std::string_view::npos : std::string_view("kmgt").find(rest.front());
  if (power != std::string_view::npos) {
    bytes *= std::pow(1024.0, static_cast<double>(power + 1));
    rest.remove_prefix(rest.substr(1) == "ib" ? 2 : 1);
  }
  if (!(rest.empty() || rest == "b") || !(bytes >= 1 && bytes < 0x1p62)) {
    CommandLine::refuse(text, "a size such as 500M or 8G");
  }
  return static_cast<Index>(bytes);
}

}  // namespace gridkeel::apps
