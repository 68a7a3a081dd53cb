// The arrays whose types depend on the ABI: integers of its width, and workspaces that it may leave out.
#pragma once

#include <cmath>

#include "lapack/abi/caller.hpp"

namespace tilework::netlib {

/// The caller's array of integers, or one integer that a routine fills in.
class Integers {
 public:
  Integers() = default;
  template <std::signed_integral Word>
  Integers(const Word* data)  // NOLINT(google-explicit-constructor)
      : data_(const_cast<Word*>(data)), is_wide_(sizeof(Word) == sizeof(std::int64_t)) {}

  bool is_given() const { return data_ != nullptr; }
  Int operator[](Index i) const {
    return is_wide_ ? static_cast<std::int64_t*>(data_)[i] : static_cast<std::int32_t*>(data_)[i];
  }
  void set(Index i, Int value) const {
    if (is_wide_) {
      static_cast<std::int64_t*>(data_)[i] = value;
    } else {
      static_cast<std::int32_t*>(data_)[i] = static_cast<std::int32_t>(value);
    }
  }
  /// Calls `use` with the array, in its own type.
  template <class Use>
  auto visit(const Use& use) const {
    return is_wide_ ? use(static_cast<std::int64_t*>(data_)) : use(static_cast<std::int32_t*>(data_));
  }

 private:
  void* data_ = nullptr;
  bool is_wide_ = false;
};

/// A scalar that only some options use. Fortran's callers may then pass a null address.
template <class T>
struct OptionalScalar {
  T value;
};

/// A result that LAPACK leaves in a workspace, and that LAPACKE therefore returns in an argument of its own. It is null
/// in every other ABI.
template <class T>
struct LapackeOutput {
  T* data = nullptr;
};

/// Memory that LAPACK would work in. We allocate our own, but callers read the size to give from its first element.
class AnyWorkArray {
 public:
  AnyWorkArray() = default;
  template <class W>
  explicit AnyWorkArray(W* data) : data_(data), write_(write<W>) {}

  void report(Index size) const {
    if (data_ != nullptr) write_(data_, size);
  }

 protected:
  void* data_ = nullptr;

 private:
  /// A float may not hold the size, which is then rounded up.
  template <class W>
  static void write(void* data, Index size) {
    using Number = std::conditional_t<std::is_integral_v<W>, double, decltype(std::real(W()))>;
    const auto nearest = static_cast<Number>(size);
    *static_cast<W*>(data) =
        static_cast<W>(static_cast<Index>(nearest) >= size ? nearest : std::nextafter(nearest, 2 * nearest));
  }

  void (*write_)(void*, Index) = nullptr;
};

/// An array of W, with no argument for its size. It is null where the ABI has none.
template <class W>
struct WorkArray : AnyWorkArray {
  using AnyWorkArray::AnyWorkArray;

  W* data() const
    requires Scalar<W>
  {
    return static_cast<W*>(data_);
  }
};

/// Two arguments: a work array, and its size (`lwork`). A size of −1 is a workspace query.
template <class W>
struct Workspace {
  WorkArray<W> array;
  Int size = std::numeric_limits<Int>::max();
};

}  // namespace tilework::netlib
