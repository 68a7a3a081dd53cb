// The policy of `solve_iteratively`: which methods and preconditioners are tried, and in what order.
#include <chrono>

#include <tilework/sparse/detail/row_share.hpp>
#include <tilework/sparse/preconditioners.hpp>

#include "sparse/krylov/fit.hpp"
#include "sparse/matrix/checks.hpp"

namespace tilework {
namespace sparse {
namespace {

struct Attempt {
  KrylovMethod method;
  Preconditioner preconditioner;

  bool operator==(const Attempt&) const = default;
};

struct Traits {
  bool is_hermitian;
  /// Whether the diagonal is all positive or all negative, as that of a definite matrix is.
  bool may_be_definite;
  bool is_shared;
};

std::vector<Attempt> attempts_for(const Traits& a, const IterativeOptions& options) {
  using enum KrylovMethod;
  using P = Preconditioner;
  std::vector<Attempt> attempts;
  const auto add = [&](KrylovMethod method, P usual) {
    if (options.method != automatic && options.method != method) return;
    const Attempt attempt{method, options.preconditioner == P::automatic ? usual : options.preconditioner};
    if (std::ranges::count(attempts, attempt) == 0) attempts.push_back(attempt);
  };
  const bool is_free = options.method == automatic;
  if (!is_free || (a.is_hermitian && a.may_be_definite && options.preconditioner != P::incomplete_lu)) {
    if (a.is_shared) add(cg, P::factors);
    add(cg, P::multigrid);
    add(cg, P::incomplete_cholesky);
  }
  for (const KrylovMethod method : {gmres, idr, bicgstab}) {
    if (is_free && method == bicgstab) break;
    if (a.is_shared) add(method, P::factors);
    add(method, P::incomplete_lu);
  }
  if (a.is_hermitian) add(minres, P::jacobi);
  if (a.is_shared) add(is_free ? idr : options.method, P::none);  // The diagonal blocks may be far from A.
  return attempts;
}

template <Scalar T>
LinearOperator<T> build(const Context& context, const SparseView<T>& a, const Attempt& attempt) {
  switch (attempt.preconditioner) {
    case Preconditioner::jacobi:
      return jacobi(context, a, attempt.method == KrylovMethod::minres);
    case Preconditioner::block_jacobi:
      return block_jacobi(context, a);
    case Preconditioner::incomplete_cholesky:
      return incomplete_cholesky(context, a);
    case Preconditioner::incomplete_lu:
      return incomplete_lu(context, a);
    case Preconditioner::multigrid:
      return multigrid(context, a);
    case Preconditioner::factors:
    case Preconditioner::single_factors:
      return complete_factors(context, a, attempt.preconditioner == Preconditioner::single_factors);
    default:
      return {};
  }
}

template <Scalar T>
class SquarePolicy {
 public:
  SquarePolicy(const Context& context, const detail::RowShare<T>& share, const IterativeOptions& options)
      : space_(context, share.add_up), share_(share), options_(options), sizes_(share.own.rows()) {}

  IterativeReport run(const MatrixView<const T>& b, const MatrixView<T>& x) {
    if (!measure_rows()) return {{Outcome(Status::not_finite)}};
    const Traits traits{is_hermitian(), has_diagonal_of_one_sign(), space_.total(1) > 1};
    if (!traits.is_hermitian && (options_.method == KrylovMethod::cg || options_.method == KrylovMethod::minres))
      return {{Outcome(Status::not_hermitian)}, options_.method};
    if (!traits.may_be_definite && options_.method == KrylovMethod::cg)
      return {{Outcome(Status::indefinite)}, options_.method};
    const Vector<T> weights = weights_of_rows();

    IterativeReport report;
    const std::vector<Attempt> attempts = attempts_for(traits, options_);
    for (const Attempt& attempt : attempts) {
      if (attempt.method == report.method && report.status() == Status::indefinite) continue;
      if (options_.on_attempt) options_.on_attempt(attempt.method, attempt.preconditioner);
      try {
        report = make(attempt, b, x, weights.view());
      } catch (const OutOfMemory&) {
        if (attempt.preconditioner != Preconditioner::factors || attempt == attempts.back()) throw;
        continue;
      }
      if (report.ok()) break;
    }
    return report;
  }

 private:
  /// Finds the largest entry of each row. Returns whether all are finite.
  bool measure_rows() {
    bool is_finite_here = true;
    for (const SparseView<T>& part : {share_.own, share_.others}) {
      part.for_each_entry([&](Index i, Index /*col*/, T value) {
        sizes_[i] = std::max<double>(sizes_[i], magnitude(value));
        is_finite_here &= is_finite(value);
      });
    }
    return on_all(is_finite_here);
  }

  bool on_all(bool holds_here) const { return space_.total(holds_here ? 0 : 1) == 0; }

  bool has_diagonal_of_one_sign() const {
    std::vector<double> diagonal(sizes_.size());
    share_.own.for_each_entry([&](Index i, Index j, T value) {
      if (i == j) diagonal[i] += std::real(value);
    });
    const bool is_positive = on_all(std::ranges::all_of(diagonal, [](double d) { return d > 0; }));
    return is_positive || on_all(std::ranges::all_of(diagonal, [](double d) { return d < 0; }));
  }

  /// Compares xᴴ·A·y with yᴴ·A·x for random vectors, scaled so that every row counts alike.
  bool is_hermitian() const {
    const Index n = std::ssize(sizes_);
    const Work<T> work(space_.context(), n, 4);
    const Vector<T> scales = reciprocals([](double size) { return std::sqrt(size); });
    space_.randomize(work.col_range(0, 2), 1, share_.first_row);
    for (const Index j : {0, 1}) space_.weigh(scales.view(), work.col(j), work.col(j));
    share_.a.apply(work.col_range(0, 2), work.cols_from(2));
    const double difference = std::abs(space_.dot(work.col(0), work.col(3)) - space_.dot(work.col(2), work.col(1)));
    space_.weigh(scales.view(), work.col(2), work.col(2));
    const double size = space_.norm(work.col(2)) + std::sqrt(space_.total(static_cast<double>(n)));
    return difference <= 64 * unit_roundoff<T> * size;
  }

  /// The reciprocals of the rows' sizes, or nothing if those are alike.
  Vector<T> weights_of_rows() const {
    constexpr double most_spread = 16;
    double own_sum = 0;
    for (const double size : sizes_) own_sum += size;
    const double mean = space_.total(own_sum) / space_.total(static_cast<double>(sizes_.size()));
    const auto is_near = [&](double size) { return size * most_spread >= mean && size <= mean * most_spread; };
    if (on_all(std::ranges::all_of(sizes_, is_near))) return {};
    return reciprocals(std::identity());
  }

  Vector<T> reciprocals(const auto& function) const {
    std::vector<T> values(sizes_.size());
    std::ranges::transform(sizes_, values.begin(), [&](double size) {
      return static_cast<Real<T>>(size >= std::numeric_limits<Real<T>>::min() ? 1 / function(size) : 1);
    });
    return on_device(space_.context(), values);
  }

  /// A diagonal block may be singular though A is not.
  SparseMatrix<T> with_larger_diagonal() const {
    constexpr double share_of_row = 0.1;
    std::vector<Triplet<T>> entries;
    share_.own.for_each_entry([&](Index i, Index j, T value) { entries.push_back({i, j, value}); });
    for (Index i = 0; i < std::ssize(sizes_); ++i)
      entries.push_back({i, i, static_cast<Real<T>>(share_of_row * sizes_[i])});
    return SparseMatrix<T>::from_triplets(share_.own.extents(), entries);
  }

  IterativeReport make(const Attempt& attempt, const MatrixView<const T>& b, const MatrixView<T>& x,
                       const VectorView<const T>& weights) const {
    IterativeReport report{{}, attempt.method, attempt.preconditioner};
    LinearOperator<T> preconditioner;
    const auto try_to_build = [&](const SparseView<T>& block) {
      try {
        preconditioner = build(space_.context(), block, attempt);
        return Outcome();
      } catch (const NumericalError& error) {
        return error.outcome();
      }
    };
    const bool is_shared = space_.total(1) > 1;
    share_.together([&] {
      Outcome outcome = try_to_build(share_.own);
      if (is_shared && outcome.status() == Status::singular) outcome = try_to_build(with_larger_diagonal());
      static_cast<Outcome&>(report) = outcome;
    });
    if (!on_all(report.ok())) {
      const bool is_indefinite = !on_all(report.status() != Status::indefinite);
      if (is_shared) static_cast<Outcome&>(report) = Outcome(is_indefinite ? Status::indefinite : Status::breakdown);
      return report;
    }
    const KrylovOptions options{.method = attempt.method,
                                .tolerance = options_.tolerance,
                                .max_iterations = options_.max_iterations,
                                .restart = options_.restart,
                                .on_iteration = options_.on_iteration};
    for (Index j = 0; j < b.cols() && report.ok(); ++j) {
      with_vectors_on_device<T>(
          "solve_iteratively", space_.context(), share_.a, b.col(j), x.col(j),
          [&](const VectorView<const T>& side, const VectorView<T>& unknowns) {
            add_column(iterate(space_, share_.a, preconditioner, side, unknowns, options, weights), report);
          });
    }
    return report;
  }

  const Space<T> space_;
  const detail::RowShare<T>& share_;
  const IterativeOptions& options_;
  std::vector<double> sizes_;
};

void check_options(const IterativeOptions& options) {
  require_at_least("solve_iteratively", "the tolerance", options.tolerance);
  require_at_least("solve_iteratively", "the limit on iterations", options.max_iterations);
  require_at_least("solve_iteratively", "restart", options.restart, 1);
}

IterativeReport timed(FunctionRef<IterativeReport()> solve) {
  const auto start = std::chrono::steady_clock::now();
  IterativeReport report = solve();
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace
}  // namespace sparse

template <Scalar T>
IterativeReport detail::solve_row_share(const Context& context, const RowShare<T>& share, const MatrixView<const T>& b,
                                        const MatrixView<T>& x, const IterativeOptions& options) {
  share.together([&] {
    sparse::check_options(options);
    if (options.method == KrylovMethod::lsqr) throw Error("solve_iteratively: LSQR works only on one rank");
  });
  return sparse::timed([&] { return sparse::SquarePolicy<T>(context, share, options).run(b, x); });
}

template <Scalar T>
IterativeReport solve_iteratively(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& b,
                                  const MatrixArgument<T>& x, const IterativeOptions& options) {
  using namespace sparse;
  const array::CallChecker call("solve_iteratively", context);
  check_shapes(call, a, {"x", x}, {"b", b});
  call.writes({"x", x}, {{"b", b}, {"a", values_of(a)}});
  check_options(options);
  const bool is_square = a.rows() == a.cols();
  const bool fits = options.method == KrylovMethod::lsqr || (!is_square && options.method == KrylovMethod::automatic);
  if (!fits) require_square("solve_iteratively", a);
  return timed([&] {
    if (fits) return fit<T>(context, a, b, x, options);
    const auto rows = Rows<T>::copy_of(a);
    return detail::solve_row_share<T>(context, {operator_of(context, rows), rows.view()}, b, x, options);
  });
}

TILEWORK_INSTANTIATE(detail::solve_row_share)
TILEWORK_INSTANTIATE(solve_iteratively)

}  // namespace tilework
