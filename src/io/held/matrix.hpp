// A matrix from a format that is parsed whole before its shape is known.
#pragma once

#include <tilework/io/read.hpp>

#include "io/file/input.hpp"
#include "io/symmetry.hpp"

namespace tilework::io {

struct HeldValues {
  Indices<2> extents{};
  /// Without `is_sparse` there are no positions, and the values are the whole matrix by columns.
  bool is_sparse = false;
  std::vector<Index> rows = {}, cols = {};
  std::vector<double> real_parts = {}, imaginary_parts = {};
  bool is_complex = false, is_single = false, is_vector = false;
  Symmetry symmetry = Symmetry::general;
};

class HeldMatrix {
 public:
  /// Throws unless the values make a matrix.
  HeldMatrix(const Input& input, const ReadOptions& options, HeldValues values);

  const MatrixInfo& info() const { return info_; }

  /// Into a matrix of zeros.
  template <Scalar T>
  void read(const MatrixView<T>& a);
  template <Scalar T>
  void stream(FunctionRef<void(const MatrixEntry<T>&)> take);

 private:
  void check_positions() const;

  const Input& input_;
  bool allows_non_finite_;
  HeldValues values_;
  MatrixInfo info_;
};

/// The line of each entry, from pointers that count from `base`. Throws if they do not rise from that to `entries`.
std::vector<Index> expand_pointers(const Input& input, std::span<const Index> pointers, Index base, Index entries);

struct Variable {
  std::string name;
  /// A single number is taken only if it is named or alone.
  bool is_scalar = false;
};

/// The place of the variable that the options name, or of the only one that can be meant.
std::size_t choose_variable(const Input& input, const ReadOptions& options, const std::vector<Variable>& variables);

// `start` is the beginning of a text, whose lines end in '\n'.
bool is_harwell_boeing(std::string_view start);
bool is_octave_text(std::string_view start, const ReadOptions& options);

HeldValues read_harwell_boeing(Input& input, const ReadOptions& options);
HeldValues read_octave_text(Input& input, const ReadOptions& options);
HeldValues read_npz(const Input& input, const ReadOptions& options);
HeldValues read_mat(const Input& input, const ReadOptions& options);

}  // namespace tilework::io
