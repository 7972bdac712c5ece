#pragma once

#include <stdexcept>

namespace gridkeel {

/// The base of everything gridkeel throws. A message is one line and carries the offending values.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or an input file is wrong.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A device has too little memory left. It stays usable.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The GPU, its driver or a vendor library failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A feature was left out of this build, or the machine lacks the hardware for it.
class Unavailable : public Error {
 public:
  using Error::Error;
};

}  // namespace gridkeel
