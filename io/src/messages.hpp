#pragma once

// How readers word what they refuse. They name the place and the cause; about_file() adds the file.

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gridkeel/core/error.hpp"
#include "gridkeel/core/types.hpp"

namespace gridkeel::io {

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InvalidArgument(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// "path: cause", on one line.
std::string file_message(const std::filesystem::path& path, std::string_view cause);

/// Runs `work`, and puts the file's name before whatever it refuses.
template <class Work>
auto about_file(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(file_message(path, error.what()));
  }
}

/// Text from a file, fit to be quoted: short, and with ? for control codes and for bytes that are not UTF-8.
std::string printable(std::string_view text);

/// What an errno value means, in lower case.
std::string system_cause(int error_number);

/// "[4, 64, 64]".
std::string describe_shape(const std::vector<Index>& shape);

/// "1 coil", "8 coils".
std::string counted(Index count, std::string_view noun);

std::string lower_case(std::string_view text);

/// Lower case, without white space at either end.
std::string keyword(std::string_view text);

}  // namespace gridkeel::io
