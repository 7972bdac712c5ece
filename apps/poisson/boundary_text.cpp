#include "poisson/boundary_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "common/command_line.hpp"
#include "gridkeel/core/error.hpp"

namespace gridkeel::apps {
namespace {

const CommandLine::Choices<Boundary> kinds{
    {"dirichlet", Boundary::dirichlet}, {"neumann", Boundary::neumann}, {"periodic", Boundary::periodic}};

/// Nothing unless all of the text is a number, and NaN for one beyond double's range.
std::optional<double> as_number(const std::string& text) {
  const char* last = text.data() + text.size();
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  double number = NAN;
  const auto [end, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), last, number);
  if (end != last || error == std::errc::invalid_argument) return std::nullopt;
  return number;
}

template <class Parse>
auto parse_each(const std::string& text, Parse parse) {
  std::vector<decltype(parse(text))> entries;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t comma = std::min(text.find(',', start), text.size());
    entries.push_back(parse(text.substr(start, comma - start)));
    start = comma + 1;
  }
  return entries;
}

FaceOption parse_face(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string word = text.substr(0, equals);
  const auto known = std::ranges::find_if(kinds, [&](const auto& kind) { return kind.first == word; });
  if (known == kinds.end()) {
    CommandLine::refuse(word,
                        "one of dirichlet|neumann|periodic, as in periodic,neumann:dirichlet=wall.h5:/top");
  }
  FaceOption face{.kind = known->second};
  if (equals == std::string::npos) return face;
  if (face.kind == Boundary::periodic)
    throw InvalidArgument("'" + text + "': a periodic face takes no value");
  const std::string value = text.substr(equals + 1);
  if (value.empty()) throw InvalidArgument("'" + text + "' lacks its number or file");
  if (as_number(value)) {
    face.constant = parse_real(value);
  } else {
    face.array = value;
  }
  return face;
}

/// The colon of LOW:HIGH. One before a slash belongs to file.h5:/dataset.
std::size_t find_divider(const std::string& text) {
  std::size_t colon = text.find(':');
  while (colon != std::string::npos && text[colon + 1] == '/') colon = text.find(':', colon + 1);
  return colon;
}

AxisOption parse_axis(const std::string& text) {
  const std::size_t divider = find_divider(text);
  const FaceOption low = parse_face(text.substr(0, divider));
  if (divider == std::string::npos) return {low, low};
  const std::string rest = text.substr(divider + 1);
  if (find_divider(rest) != std::string::npos) {
    throw InvalidArgument(
        "'" + text +
        "' has more than two faces; put commas between axes, and name a dataset as file.h5:/dataset");
  }
  const FaceOption high = parse_face(rest);
  if ((low.kind == Boundary::periodic) != (high.kind == Boundary::periodic)) {
    throw InvalidArgument("'" + text + "': an axis is periodic on both faces or on neither");
  }
  return {low, high};
}

std::string describe(const FaceOption& face) {
  const std::string value = face.constant == 0 ? face.array : fmt::format("{}", face.constant);
  return word_for(face.kind, kinds) + (value.empty() ? "" : "=" + value);
}

}  // namespace

std::vector<AxisOption> parse_boundaries(const std::string& text) { return parse_each(text, parse_axis); }

std::string to_string(const std::vector<AxisOption>& axes) {
  std::string text;
  for (const auto& [low, high] : axes) {
    text += (text.empty() ? "" : ",") + describe(low);
    if (describe(high) != describe(low)) text += ":" + describe(high);
  }
  return text;
}

std::vector<double> parse_spacings(const std::string& text) {
  return parse_each(text, [](const std::string& entry) {
    const double spacing = as_number(entry).value_or(0);
    if (!(spacing > 0 && std::isfinite(spacing)))
      CommandLine::refuse(entry, "a positive number, such as 0.01");
    return spacing;
  });
}

double parse_real(const std::string& text) {
  const double number = as_number(text).value_or(NAN);
  if (!std::isfinite(number)) CommandLine::refuse(text, "a finite number");
  return number;
}

}  // namespace gridkeel::apps
