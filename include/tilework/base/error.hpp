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

/// An allocation that failed, or was refused because it could not fit.
class TILEWORK_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

}  // namespace tilework
