#pragma once

#include "matrix/source.hpp"

namespace tilework::cli {

constexpr Structure structure_for(Method method) {
  return method == Method::cholesky ? Structure::positive_definite
         : method == Method::ldl    ? Structure::hermitian
                                    : Structure::general;
}

/// The system that the command line names, opened and with its shapes checked, but not yet in memory.
class SystemSource {
 public:
  explicit SystemSource(const SolveOptions& options);

  bool is_complex() const { return a_.info().is_complex || (b_ && b_->info().is_complex); }
  bool b_is_vector() const { return !b_ || b_->info().is_vector; }
  /// What was assumed in order to read B, which the user should be told.
  const std::optional<std::string>& assumption() const { return assumption_; }

  MatrixSource& a() { return a_; }
  std::optional<MatrixSource>& b() { return b_; }

  /// Refuses if there is no room for the system and for the copies of it that a solver works on.
  void require_room() const;

  /// Whether to read A as a sparse matrix. With `--storage auto` its analysis may still choose the dense solver.
  bool starts_sparse() const;
  /// Whether `--storage auto` may turn from the sparse solver to the dense one.
  bool may_turn_dense() const { return options_.storage == Storage::automatic && has_dense_room(); }

 private:
  void open_b(const std::string& path);
  double dense_bytes() const;
  bool has_dense_room() const { return dense_bytes() <= static_cast<double>(available_memory()); }

  const SolveOptions& options_;
  MatrixSource a_;
  std::optional<MatrixSource> b_;
  std::optional<std::string> assumption_;
};

class Job;

/// Loads, solves, writes and reports, without other ranks. If sparse factors do not fit, it throws OutOfMemory unless
/// it `may_iterate`.
void solve_in_this_process(Job& job, const SolveOptions& options, SystemSource& source, bool may_iterate = true);

}  // namespace tilework::cli
