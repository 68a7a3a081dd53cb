#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tilework/io/read.hpp>
#include <tilework/layout/picture.hpp>
#include <tilework/sparse/iterative.hpp>
#include <tilework/sparse/solve.hpp>

namespace tilework::cli {

using Method = SolveMethod;
/// `automatic` gives the accuracy of `f64`, by way of single precision where that is quicker.
enum class Precision { automatic, f64, f32, mixed };
enum class Storage { automatic, dense, sparse };

constexpr std::string_view title_of(Method method) {
  return std::array{
      "auto", "LU", "Cholesky", "LDL", "QR", "substitution", "SVD", "LDL"}[static_cast<std::size_t>(method)];
}

/// The options of every command on a matrix.
struct MatrixOptions {
  std::optional<std::string> a;
  std::optional<std::string> output;
  /// N, or MxN.
  std::optional<std::string> random;
  std::uint64_t seed = 0;
  Precision precision = Precision::automatic;
  ContextOptions context;
  ReadOptions reading;
  /// What `reading.variable` is for A.
  std::optional<std::string> b_variable;
  /// Whether A is taken to be the Hermitian matrix that has its lower triangle.
  bool hermitian = false;
  bool json = false;

  /// The matrix's name, to begin a message with.
  std::string name() const { return a.value_or("--random"); }
};

struct SolveOptions : MatrixOptions {
  std::optional<std::string> b;
  Method method = Method::automatic;
  Storage storage = Storage::automatic;
  Ordering ordering = Ordering::automatic;
  std::optional<double> cutoff;
  bool refine = false;
  bool allow_singular = false;
  /// Whether the options ask for an iteration, and what they say of it.
  bool iterates = false;
  IterativeOptions iteration;
  std::optional<std::string> history;
  /// For a GPU.
  bool hybrid = false;
  int gpus = 1;
  /// For several ranks.
  std::optional<std::array<int, 2>> grid;
  std::optional<Index> block;
};

struct EigOptions : MatrixOptions {
  std::optional<std::string> b, vectors, left;
  std::optional<Index> smallest, largest;
  std::optional<std::array<double, 2>> between;
};

struct SvdOptions : MatrixOptions {
  std::optional<std::string> u, vh;
  std::optional<Index> largest;
  bool full = false;
};

struct LayoutOptions {
  std::string layout;
  std::optional<std::array<Index, 3>> swizzle;
  std::optional<std::string> output;
  layout::PictureOptions picture;
  bool svg = false;
};

struct ProfileOptions {
  /// N, or MxNxK.
  std::vector<std::string> shapes{"256", "1024"};
  /// One for both inputs, or AxB. Without any, every type.
  std::vector<std::string> types;
  /// Without any, the library's choice.
  std::vector<std::string> kernels;
  /// For A and for B, n if it is column-major and t if row-major.
  std::vector<std::string> layouts{"nn"};
  Index batch = 1;
  bool tf32 = false;
  bool csv = false;
  ContextOptions context;
};

struct RunOptions {
  std::vector<std::string> command;
  bool report = false;
};

/// The input was well formed, but there is no usable result. The command exits with 1.
class Unsolvable : public Error {
 public:
  using Error::Error;
};

void solve(const SolveOptions& options);
void eig(const EigOptions& options);
void svd(const SvdOptions& options);
void draw_layout(const LayoutOptions& options);
void profile_gemm(const ProfileOptions& options);
void info(bool json);
/// Ends as the program does.
[[noreturn]] void run_program(const RunOptions& options);
/// These act on the environment of the given Python, or else of `python3`.
void enable(const std::optional<std::string>& python);
void disable(const std::optional<std::string>& python);

/// What differs between `tilework` and `tilework-mpi`.
struct Program {
  /// Runs before the arguments are parsed.
  std::function<void()> prepare;
  void (*solve)(const SolveOptions& options);
  bool prints = true;
};

/// Returns the exit status.
int run_command(int argc, char** argv, const Program& program);

/// How many processes mpiexec or srun has started, of which this is one.
int launched_ranks();

}  // namespace tilework::cli
