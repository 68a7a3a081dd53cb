#pragma once

#include <stdexcept>

#include <tilework/base/api.hpp>

namespace tilework {

/// A call that cannot be carried out: mismatched shapes, overlapping operands, an unreadable file.
/// The message names the operation and what to change.
class TILEWORK_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file that cannot be read or written. The message is one line: the file, the line if it has lines, and the cause.
class TILEWORK_API FileError : public Error {
 public:
  using Error::Error;
};

/// An allocation that failed, or was refused because it could not fit.
class TILEWORK_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

class TILEWORK_API OutOfGpuMemory : public OutOfMemory {
 public:
  using OutOfMemory::OutOfMemory;
};

}  // namespace tilework
