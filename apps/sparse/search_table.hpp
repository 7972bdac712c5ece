#pragma once

// A search's result as a table with the columns id, level and parent. The last two are -1 where there is no
// path.

#include <cstdint>
#include <string>
#include <vector>

#include "gridkeel/core/host_array.hpp"
#include "gridkeel/io/output.hpp"

namespace gridkeel::apps {

struct SearchTable {
  /// Ascending.
  HostArray<std::int64_t> ids;
  std::vector<std::int32_t> levels;
  /// Places in `ids`.
  std::vector<std::int32_t> parents;
};

/// Text holds any id, but the other formats hold doubles. Throws InvalidArgument if they would round one.
void require_exact_ids(const std::string& output, const HostArray<std::int64_t>& ids);

void write_search_table(const std::string& output, const SearchTable& table,
                        const io::Provenance& provenance);

}  // namespace gridkeel::apps
