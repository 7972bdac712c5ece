#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "gridkeel/core/types.hpp"

namespace gridkeel::io {

void append_integer(std::string& text, Index value);

/// With the fewest digits that give the same bits again.
void append_real(std::string& text, double value);

/// Writes `head`, then what append(text, i) adds for each i in [0, count), which every thread calls. The file
/// is gzipped if its name ends in .gz.
void write_items(const std::filesystem::path& path, std::string_view head, Index count,
                 const std::function<void(std::string&, Index)>& append);

}  // namespace gridkeel::io
