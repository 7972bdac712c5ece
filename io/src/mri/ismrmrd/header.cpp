#include "mri/ismrmrd/header.hpp"

#include <charconv>
#include <cmath>
#include <pugixml.hpp>

#include "messages.hpp"
#include "mri/layout.hpp"

namespace gridkeel::io::ismrmrd {
namespace {

/// Compares names without their namespace prefix and letter case.
bool is_named(const pugi::xml_node& node, std::string_view name) {
  const std::string_view full = node.name();
  return node.type() == pugi::node_element &&
         lower_case(full.substr(full.rfind(':') + 1)) == lower_case(name);
}

pugi::xml_node child(const pugi::xml_node& parent, std::string_view name) {
  return parent.find_child([&](const pugi::xml_node& node) { return is_named(node, name); });
}

std::optional<double> number(const pugi::xml_node& node) {
  const std::string text = keyword(node.text().get());
  if (text.empty()) return std::nullopt;
  const char* end = text.data() + text.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data() + (text.front() == '+' ? 1 : 0), end, value);
  if (error != std::errc{} || stop != end) {
    refuse("the header's {} is '{}', which is not a number", printable(node.path()), printable(text));
  }
  return value;
}

std::array<double, 3> triple(const pugi::xml_node& node) {
  return {number(child(node, "x")).value_or(0), number(child(node, "y")).value_or(0),
          number(child(node, "z")).value_or(0)};
}

Space parse_space(const pugi::xml_node& node) {
  Space space{triple(child(node, "matrixSize")), triple(child(node, "fieldOfView_mm"))};
  // Simulators leave NaN and Inf along axes that they do not encode.
  for (double& length : space.field_of_view) {
    if (!std::isfinite(length) || length < 0) length = 0;
  }
  return space;
}

std::optional<double> parse_centre(const pugi::xml_node& limit) {
  constexpr double max_line = 65535;
  const pugi::xml_node node = child(limit, "center");
  const auto centre = number(node);
  if (centre && !(*centre >= 0 && *centre <= max_line && *centre == std::floor(*centre))) {
    refuse("the header's {} is {:g}, which is not a line number", printable(node.path()), *centre);
  }
  return centre;
}

Encoding parse_encoding(const pugi::xml_node& node) {
  const pugi::xml_node limits = child(node, "encodingLimits");
  return {.encoded = parse_space(child(node, "encodedSpace")),
          .recon = parse_space(child(node, "reconSpace")),
          .centre = {parse_centre(child(limits, "kspace_encoding_step_1")),
                     parse_centre(child(limits, "kspace_encoding_step_2"))},
          .trajectory = printable(keyword(child(node, "trajectory").text().get()))};
}

}  // namespace

std::vector<Encoding> parse_encodings(const std::string& xml, const std::string& name) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(xml.data(), xml.size());
  if (!parsed) refuse("{} is not XML: {} at byte {}", name, lower_case(parsed.description()), parsed.offset);
  std::vector<Encoding> encodings;
  for (const pugi::xml_node& node : document.document_element().children()) {
    if (is_named(node, "encoding")) encodings.push_back(parse_encoding(node));
  }
  if (encodings.empty()) refuse("{} describes no encoding", name);
  return encodings;
}

std::optional<GridShape> encoded_matrix(const Encoding& encoding) {
  const auto [x, y, z] = encoding.encoded.matrix;
  if (x == 0 || y == 0) return std::nullopt;
  return flattened(checked_matrix(std::vector{x, y, z == 0 ? 1 : z}, "the header's encoded matrix"));
}

}  // namespace gridkeel::io::ismrmrd
