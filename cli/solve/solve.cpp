#include <tilework/blas/gemm.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/sparse.hpp>

#include "solve/findings.hpp"
#include "solve/iteration.hpp"
#include "solve/system.hpp"

namespace tilework::cli {
namespace {

/// Thrown from the analysis of a sparse matrix.
struct DenseIsCheaper {};

template <Scalar T>
class Solving {
 public:
  Solving(Job& job, const SolveOptions& options, SystemSource& source, bool may_iterate)
      : may_iterate_(may_iterate),
        job_(job),
        context_(job.context()),
        options_(options),
        source_(source),
        shape_{source.a().info().rows, source.a().info().cols, source.b() ? source.b()->info().cols : 1, scalar_name<T>,
               ComplexScalar<T>} {}

  void run(bool starts_sparse) {
    if (starts_sparse) load_sparse();
    if (options_.iterates) return iterate("");
    std::optional<Findings> findings;
    try {
      if (starts_sparse) findings = solve_sparse();
    } catch (const OutOfMemory& error) {
      if (!may_iterate_ || !allows_iteration(options_)) throw;
      return iterate(error.what());
    }
    if (!findings) findings = solve_dense();
    write_solution();
    if (findings->rank.value_or(shape_.cols) == shape_.cols) findings->forward_error = forward_error();
    Report report = describe(job_, options_, shape_, *findings);
    print(report);
    print_warnings(options_, shape_, *findings, source_.assumption());
  }

 private:
  void write_solution() {
    if (source_.b_is_vector()) {
      job_.write(options_.output, x_.view().col(0));
    } else {
      job_.write(options_.output, x_);
    }
    job_.commit();
  }

  std::optional<double> forward_error() const {
    if (options_.b) return std::nullopt;
    double error = 0;
    for (Index i = 0; i < shape_.cols; ++i) error = std::max<double>(error, std::abs(x_(i, 0) - T{1}));
    return error;
  }

  void print(Report& report) {
    job_.add_result<T>(report, "solution", options_.output, x_.view());
    job_.print(report);
  }

  /// `reason` is why no factorization serves, if one was tried.
  void iterate(const std::string& reason) {
    Iteration iteration(options_, &job_, reason);
    IterationFindings findings{solve_iteratively(job_.worker(), sparse_, *b_, x_, iteration.settings()),
                               sparse_.entries()};
    iteration.require_solved(findings);
    findings.backward_error = solution_error(context_, sparse_, x_, *b_, findings.method == KrylovMethod::lsqr);
    if (shape_.rows >= shape_.cols) findings.forward_error = forward_error();
    iteration.write_history();
    write_solution();
    Report report = iteration.describe(shape_, findings, source_.assumption());
    print(report);
  }

  /// Reads B, unless an earlier attempt has.
  void prepare_sides(const auto& a) {
    if (b_) return;
    const T one = 1;
    b_ = source_.b() ? source_.b()->template load<T>(context_, job_.progress())
                     : matmul(context_, a, MatrixView<const T>(&one, {shape_.cols, 1}, {0, 0}));
    x_ = Matrix<T>(shape_.cols, shape_.sides);
  }

  double longest_column(const Matrix<T>& residual) const {
    double longest = 0;
    for (Index j = 0; j < residual.cols(); ++j)
      longest = std::max<double>(longest, two_norm(context_, residual.col(j)));
    return longest;
  }

  Findings solve_dense() {
    Matrix<T> a = source_.a().template load<T>(context_, job_.progress(), structure_for(options_.method));
    if (options_.hermitian) make_hermitian(a);
    prepare_sides(a);
    Findings findings{solve_system(job_.worker(), a, *b_, x_, policy_for(options_, &job_.progress()))};
    findings.seconds += lost_seconds_;
    require_solved(options_, shape_, findings);
    if (findings.method == Method::ldl) job_.stay_on_cpu("the factors of LDL");
    if (findings.band || findings.method == Method::triangular) job_.stay_on_cpu("solutions with bands and triangles");
    findings.normwise_error =
        findings.rank ? least_squares_error(context_, a, x_, *b_) : backward_error(context_, a, x_, *b_);
    if (!findings.rank) return findings;
    Matrix<T> residual = to_array(context_, *b_);
    gemm(context_, a, x_, residual, {.alpha = -1, .beta = 1});
    findings.residual = longest_column(residual);
    return findings;
  }

  void load_sparse() {
    sparse_ = source_.a().template load_sparse<T>(context_, job_.progress(), structure_for(options_.method));
    if (options_.hermitian) sparse_ = mirrored_ = made_hermitian(sparse_);
    require_memory(
        fmt::format("{}: solving for {}", options_.name(), counted(shape_.sides, "right-hand side")),
        6.0 * static_cast<double>(std::max(shape_.rows, shape_.cols)) * static_cast<double>(shape_.sides) * sizeof(T));
    prepare_sides(sparse_);
  }

  /// Gives nothing if the dense solver is to take over.
  std::optional<Findings> solve_sparse() {
    const SparseView<T>& a = sparse_;
    const Stopwatch clock;
    const std::optional<SparseReport> report = try_sparse(a);
    lost_seconds_ = clock.seconds();
    const bool is_fit = shape_.rows != shape_.cols || options_.method == Method::qr;
    if (!report || (is_fit && !report->ok() && source_.may_turn_dense())) return std::nullopt;  // For a deficient rank.
    Findings findings{*report};
    findings.sparse = {a.entries(), report->cost};
    require_solved(options_, shape_, findings);
    job_.stay_on_cpu("sparse factors");
    findings.normwise_error = solution_error(context_, a, x_, *b_, is_fit);
    if (!findings.rank) return findings;
    Matrix<T> residual = to_array(context_, *b_);
    sparse_multiply(context_, a, x_, residual, {-1, 1});
    findings.residual = longest_column(residual);
    return findings;
  }

  std::optional<SparseReport> try_sparse(const SparseView<T>& a) {
    Findings plan;
    tilework::SolveOptions policy = policy_for(options_, &job_.progress());
    policy.on_attempt = [&](Method method) {
      plan.method = method;
      job_.progress().begin("ordering");
    };
    const auto compare_costs = [&](const SparseCost& cost) {
      constexpr double dense_advantage = 1.5;  // In its rate.
      if (plan.method == Method::augmented || plan.method == Method::qr) plan.rank = shape_.cols;
      const double dense = count_operations({shape_.rows, shape_.cols, 0, shape_.type, shape_.is_complex}, plan);
      if (plan.method != Method::triangular && dense_advantage * cost.operations > dense && source_.may_turn_dense())
        throw DenseIsCheaper();
      job_.progress().begin(fmt::format("factoring (sparse {})", title_of(plan.method)));
    };
    try {
      return solve_system(context_, a, *b_, x_, policy, {options_.ordering, compare_costs});
    } catch (const DenseIsCheaper&) {
      return std::nullopt;
    } catch (const OutOfMemory& error) {
      throw OutOfMemory(fmt::format("{}: {}", options_.name(), error.what()));
    }
  }

  const bool may_iterate_;
  Job& job_;
  const Context& context_;
  const SolveOptions& options_;
  SystemSource& source_;
  const SystemShape shape_;
  SparseView<T> sparse_;
  SparseMatrix<T> mirrored_;
  std::optional<Matrix<T>> b_;
  Matrix<T> x_;
  /// Spent on a sparse attempt.
  double lost_seconds_ = 0;
};

}  // namespace

void solve_in_this_process(Job& job, const SolveOptions& options, SystemSource& source, bool may_iterate) {
  const bool starts_sparse = source.starts_sparse();
  if (starts_sparse) {
    source.a().keep_sparse();
  } else {
    source.require_room();
  }
  with_scalar(job.precision_for(source.a(), source.b()), source.is_complex(),
              [&]<Scalar T>(T) { Solving<T>(job, options, source, may_iterate).run(starts_sparse); });
}

void solve(const SolveOptions& options) {
  if (options.grid.value_or(std::array{1, 1}) != std::array{1, 1})
    throw Error("--grid needs as many ranks: start the command with mpiexec or srun");
  Job job("solve", options, {options.output, options.history});
  SystemSource source(options);
  solve_in_this_process(job, options, source);
}

}  // namespace tilework::cli
