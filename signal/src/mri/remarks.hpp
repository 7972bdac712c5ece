#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace gridkeel::mri {

/// Lines for the user. What many frames have to say is said once.
struct Remarks {
  std::vector<std::string> notes, warnings;

  void note(const std::string& line) { add(notes, line); }
  void warn(const std::string& line) { add(warnings, line); }

 private:
  static void add(std::vector<std::string>& lines, const std::string& line) {
    if (std::find(lines.begin(), lines.end(), line) == lines.end()) lines.push_back(line);
  }
};

}  // namespace gridkeel::mri
