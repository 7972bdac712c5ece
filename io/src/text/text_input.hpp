#pragma once

#include "input_file.hpp"
#include "text/encoding.hpp"

namespace gridkeel::io {

/// A file's text: unpacked, decoded, and with lines that end in LF or CRLF. Refuses a binary file by its
/// kind.
HostArray<char> load_text(const InputFile& file);

}  // namespace gridkeel::io
