#pragma once

// Reads and damages HDF5 files with HDF5 itself, not through gridkeel.

#include <complex>
#include <filesystem>
#include <string>
#include <vector>

namespace gridkeel::testing {

/// A real dataset, or a compound of two numbers.
std::vector<std::complex<float>> read_dataset(const std::filesystem::path& file, const std::string& name);

/// Replaces or adds a float dataset.
void write_dataset(const std::filesystem::path& file, const std::string& name,
                   const std::vector<float>& values, const std::vector<std::size_t>& shape);

/// Sets one element of a complex dataset.
void set_element(const std::filesystem::path& file, const std::string& name, std::size_t index,
                 std::complex<float> value);

void set_matrix(const std::filesystem::path& file, const std::vector<long long>& sizes);

}  // namespace gridkeel::testing
