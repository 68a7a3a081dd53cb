// NumPy's .npy format, versions 1 to 3: a magic string, a Python dictionary, and the elements.
#pragma once

#include <tilework/io/read.hpp>

#include "io/file/input.hpp"

namespace tilework::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

class NpyReader {
 public:
  /// Reads the dictionary.
  NpyReader(Input& input, const ReadOptions& options);

  const MatrixInfo& info() const { return info_; }

  template <Scalar T>
  void read(const MatrixView<T>& a);
  template <Scalar T>
  void stream(FunctionRef<void(const MatrixEntry<T>&)> take);
  template <Scalar T>
  void read_run(Index first, std::span<T> values);

 private:
  std::string_view take_header(std::size_t count);
  void require_end();
  void parse_type(std::string_view text);
  void parse_shape(std::string_view text);
  /// Reads the next `count` elements, in the file's order.
  template <Scalar T>
  void read_elements(T* values, Index count);
  template <Scalar T>
  [[noreturn]] void refuse_element(Index number, bool was_finite) const;

  Input& input_;
  ReadOptions options_;
  MatrixInfo info_;
  /// NumPy's name for the type of a real element, or of half a complex one: "f8".
  std::string part_type_;
  bool swapped_ = false;
  bool fortran_order_ = false;
  Index header_bytes_ = 0;
  Index done_ = 0;
};

}  // namespace tilework::io
