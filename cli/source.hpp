#pragma once

#include "commands.hpp"
#include "progress.hpp"

namespace tilework::cli {

/// What a random matrix is made to be.
enum class Structure { general, hermitian, positive_definite };

/// A matrix that the command line names, opened but not yet in memory.
class MatrixSource {
 public:
  /// A, from its file or --random.
  explicit MatrixSource(const MatrixOptions& options);
  MatrixSource(const std::string& path, const ReadOptions& reading);

  const MatrixInfo& info() const { return info_; }

  /// A footer or a mistyped row makes a table the wrong shape. Reading it first names that line, not just the shape.
  [[noreturn]] void refuse_shape(const std::string& message);
  /// Unless it is square; `reason` ends the message.
  void require_square(std::string_view reason = "");

  template <Scalar T>
  Matrix<T> load(const Context& context, Progress& progress, Structure if_random = Structure::general);

 private:
  std::optional<MatrixReader> reader_;
  MatrixInfo info_;
  std::uint64_t seed_ = 0;
};

}  // namespace tilework::cli
