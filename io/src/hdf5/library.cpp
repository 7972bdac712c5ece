#include "hdf5/library.hpp"

#include <vector>

#include "messages.hpp"

namespace gridkeel::io::hdf5 {
namespace {

std::recursive_mutex library_mutex;

herr_t keep_innermost(unsigned depth, const H5E_error2_t* error, void* cause) {
  if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(cause) = error->desc;
  return 0;
}

}  // namespace

Session::Session() : lock_(library_mutex) {
#ifndef H5_NO_DEPRECATED_SYMBOLS
  // A printer must be fetched and restored through the interface that set it.
  if (unsigned is_new_style = 1; H5Eauto_is_v2(H5E_DEFAULT, &is_new_style) >= 0 && is_new_style == 0) {
    H5Eget_auto1(&old_style_printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return;
  }
#endif
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() {
  H5Eclear2(H5E_DEFAULT);
#ifndef H5_NO_DEPRECATED_SYMBOLS
  if (old_style_printer_ != nullptr) {
    H5Eset_auto1(old_style_printer_, printer_data_);
    return;
  }
#endif
  H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
}

std::string last_error() {
  std::string cause = "no cause is given";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  return printable(cause);
}

void refuse_unreadable(std::string_view what) {
  refuse("{} is damaged or unreadable ({})", what, last_error());
}

Handle memory_type(NumberType type, const std::string& real_name, const std::string& imaginary_name) {
  const hid_t part = type.is_double ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  if (!type.is_complex) return Handle(H5Tcopy(part));
  Handle pair(H5Tcreate(H5T_COMPOUND, type.bytes()));
  H5Tinsert(pair, real_name.c_str(), 0, part);
  H5Tinsert(pair, imaginary_name.c_str(), type.part_bytes(), part);
  return pair;
}

Handle text_type(H5T_cset_t encoding) {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, encoding);
  return type;
}

Handle make_space(const Shape& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

}  // namespace gridkeel::io::hdf5
