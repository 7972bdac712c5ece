#pragma once

// How the sparse apps read, check and describe a matrix.

#include <string>

#include "common/console.hpp"
#include "gridkeel/sparse/triplets.hpp"

namespace gridkeel::apps {

/// The most rows or columns that a matrix may have beyond its number of entries.
constexpr Index max_empty_rows = 100'000'000;

/// A file of three lines can claim vectors of many gigabytes. Throws InvalidArgument for such a one.
void require_plausible_size(const std::string& path, const sparse::Triplets& matrix);

/// Reads a Matrix Market file of a plausible size, whose values are finite.
sparse::Triplets read_matrix(const std::string& path);

/// Throws OutOfMemory if the host has less than this left. Linux would grant the memory, and kill the program
/// once it used it.
void require_host_memory(const std::string& path, double bytes);

/// The summary's first line, and the keys "rows", "columns" and "nonzeros".
void describe_matrix(Console& console, const std::string& path, const sparse::Triplets& matrix,
                     Index nonzeros);

}  // namespace gridkeel::apps
