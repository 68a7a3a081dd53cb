// What the commands on a matrix share: where it comes from, where results go, and the common lines of a report.
#pragma once

#include <fmt/format.h>

#include <tilework/io/write.hpp>
#include <tilework/linalg/outcome.hpp>

#include "commands.hpp"
#include "matrix/source.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace tilework::cli {

/// One run of a command. Its matrices are on the host, whatever device does the work.
class Job {
 public:
  /// Refuses at once if an output cannot be written, or would replace a matrix or another output.
  Job(const char* command, const MatrixOptions& options, std::initializer_list<std::optional<std::string>> outputs,
      const std::optional<std::string>& second_matrix = std::nullopt);

  /// For reading, checking and writing.
  const Context& context() const { return context_; }
  /// For the work that is timed.
  const Context& worker() const { return worker_; }
  /// Moves the work to the CPU, for a `result` that no GPU computes. A user who asked for a GPU gets a note.
  void stay_on_cpu(std::string_view result);
  /// For standard error, after the report.
  void add_note(std::string_view text) { note_ += fmt::format("tilework: note: {}\n", text); }
  /// Brings a result from the worker's device to the host.
  template <class T, int Rank>
  Array<T, Rank> fetch(Array<T, Rank> result) const {
    return result.device().is_cpu() ? std::move(result) : to_host(worker_, result);
  }

  Progress& progress() { return *progress_; }
  std::string name() const { return options_.name(); }
  /// Records the process grid for the report, in a run on several ranks.
  void set_ranks(std::array<int, 2> grid, Index block) {
    grid_ = grid;
    block_ = block;
  }

  /// The precision asked for, or double, with a note, if single precision cannot hold the matrices.
  Precision precision_for(MatrixSource& a, std::optional<MatrixSource>& b);

  /// No file is replaced until `commit`.
  template <class A>
  void write(const std::optional<std::string>& path, const A& array) {
    if (!path) return;
    if (progress_) {
      if (*path == "/dev/stdout") {
        progress_.reset();
      } else {
        progress_->begin("writing");
      }
    }
    const auto matrix = as_matrix(array);
    const auto writer =
        std::make_shared<MatrixWriter<ValueOf<A>>>(*path, matrix.extents(), WriterOptions{ViewOf<A>::rank == 1});
    writer->append(writer->is_by_columns() ? matrix : matrix.transposed());
    writer->finish();
    commits_.emplace_back([writer] { writer->commit(); });
  }
  void commit() const {
    for (const auto& commit_one : commits_) commit_one();
  }

  Report begin_report(Indices<2> extents, std::string_view type) const;
  /// Without `operations`, there is no rate.
  void add_run(Report& report, double seconds, std::optional<double> operations = std::nullopt, int gpus = 1) const;
  /// Adds a line that names the result's file or, without a file, shows its first values, or all of its first column.
  template <Scalar T>
  void add_result(Report& report, std::string_view label, const std::optional<std::string>& path,
                  const MatrixView<const T>& x, bool shows_all = false) const {
    if (path) return report.add(label, "written to " + *path, {{"output", *path}});
    constexpr Index per_line = RealScalar<T> ? 8 : 4;
    const Index shown = x.empty() ? 0 : shows_all ? x.rows() : std::min(x.rows(), per_line);
    std::string text;
    for (Index i = 0; i < shown; ++i) {
      if (i > 0 && i % per_line == 0) report.add(std::exchange(label, ""), std::exchange(text, ""));
      text += fmt::format("{}{:.6g}", text.empty() ? "" : "  ", std::real(x(i, 0)));
      if (ComplexScalar<T>) text += fmt::format("{:+.6g}i", std::imag(x(i, 0)));
    }
    report.add(label, shown < x.size() ? text + "  … (-o FILE saves all of it)" : text);
  }

  /// Prints the report on standard output, or on standard error if a result went to standard output.
  void print(const Report& report);

 private:
  const MatrixOptions& options_;
  Context worker_, context_;
  std::array<int, 2> grid_{1, 1};
  Index block_ = 0;
  std::string note_;
  bool uses_stdout_ = false;
  std::vector<std::function<void()>> commits_;
  std::optional<Progress> progress_;
};

/// "the matrix is not symmetric: (3, 1) and (1, 3) differ by 0.5"
std::string describe(const Asymmetry& asymmetry, bool is_complex);

/// Calls `run(T())` for the type that the options and the input ask for.
template <class Run>
void with_scalar(Precision precision, bool is_complex, const Run& run) {
  if (precision == Precision::f32) return is_complex ? run(std::complex<float>()) : run(float());
  return is_complex ? run(std::complex<double>()) : run(double());
}

}  // namespace tilework::cli
