#include "stored.hpp"

#include <hdf5.h>

#include <stdexcept>

namespace gridkeel::testing {
namespace {

class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {
    if (id < 0) throw std::runtime_error("an HDF5 call failed");
  }
  ~Handle() { H5Idec_ref(id_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

void check(herr_t status) {
  if (status < 0) throw std::runtime_error("an HDF5 call failed");
}

Handle open(const std::filesystem::path& file, unsigned mode) {
  return Handle(H5Fopen(file.c_str(), mode, H5P_DEFAULT));
}

/// Two floats, named as the dataset names them.
hid_t complex_type_like(hid_t stored) {
  const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(std::complex<float>));
  for (unsigned part = 0; part < 2; ++part) {
    char* name = H5Tget_member_name(stored, part);
    H5Tinsert(type, name, part * sizeof(float), H5T_NATIVE_FLOAT);
    H5free_memory(name);
  }
  return type;
}

}  // namespace

std::vector<std::complex<float>> read_dataset(const std::filesystem::path& file, const std::string& name) {
  const Handle root = open(file, H5F_ACC_RDONLY);
  const Handle dataset(H5Dopen2(root, name.c_str(), H5P_DEFAULT));
  const Handle stored(H5Dget_type(dataset));
  const auto count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))));
  if (H5Tget_class(stored) != H5T_COMPOUND) {
    std::vector<float> values(count);
    check(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return {values.begin(), values.end()};
  }
  std::vector<std::complex<float>> values(count);
  check(H5Dread(dataset, Handle(complex_type_like(stored)), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

void write_dataset(const std::filesystem::path& file, const std::string& name,
                   const std::vector<float>& values, const std::vector<std::size_t>& shape) {
  const Handle root = open(file, H5F_ACC_RDWR);
  if (H5Lexists(root, name.c_str(), H5P_DEFAULT) > 0) check(H5Ldelete(root, name.c_str(), H5P_DEFAULT));
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  const Handle dataset(
      H5Dcreate2(root, name.c_str(), H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

void set_element(const std::filesystem::path& file, const std::string& name, std::size_t index,
                 std::complex<float> value) {
  auto values = read_dataset(file, name);
  values.at(index) = value;
  const Handle root = open(file, H5F_ACC_RDWR);
  const Handle dataset(H5Dopen2(root, name.c_str(), H5P_DEFAULT));
  check(H5Dwrite(dataset, Handle(complex_type_like(Handle(H5Dget_type(dataset)))), H5S_ALL, H5S_ALL,
                 H5P_DEFAULT, values.data()));
}

void set_matrix(const std::filesystem::path& file, const std::vector<long long>& sizes) {
  const Handle root = open(file, H5F_ACC_RDWR);
  check(H5Adelete(root, "matrix"));
  const hsize_t count = sizes.size();
  const Handle space(H5Screate_simple(1, &count, nullptr));
  const Handle attribute(H5Acreate2(root, "matrix", H5T_NATIVE_LLONG, space, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, H5T_NATIVE_LLONG, sizes.data()));
}

}  // namespace gridkeel::testing
