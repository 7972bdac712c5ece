#pragma once

// The rules for calling HDF5: one thread at a time, nothing printed, every identifier released.

#include <hdf5.h>

#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "array/stored_array.hpp"

namespace gridkeel::io::hdf5 {

/// Must be alive during every use of HDF5, the end of a Handle included. It keeps other threads out, and
/// silences HDF5's error printer until it puts the caller's back.
class Session {
 public:
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
#ifndef H5_NO_DEPRECATED_SYMBOLS
  H5E_auto1_t old_style_printer_ = nullptr;
#endif
};

/// Shares an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle& other) : id_(other.id_) {
    if (id_ >= 0) H5Iinc_ref(id_);
  }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// The innermost cause of the failure of the last call.
std::string last_error();

[[noreturn]] void refuse_unreadable(std::string_view what);

/// Passes on the result of a call that reads `what`, or refuses with HDF5's cause.
template <class Result>
Result checked(Result result, std::string_view what) {
  if (result < 0) refuse_unreadable(what);
  return result;
}

/// The type in memory. Complex numbers are compounds, whose members h5py names r and i.
Handle memory_type(NumberType type, const std::string& real_name = "r",
                   const std::string& imaginary_name = "i");

/// Strings of any length.
Handle text_type(H5T_cset_t encoding);

Handle make_space(const Shape& shape);

}  // namespace gridkeel::io::hdf5
