// LOBPCG on a basis [X P W] that is kept M-orthonormal (Duersch, Shao, Yang and Gu, 2018). X holds the approximations,
// P their last steps, and W the preconditioned residuals of those that have not converged.
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/qr.hpp>

#include "array/checks.hpp"
#include "sparse/eigen/problem.hpp"
#include "sparse/krylov/cycle.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
class Lobpcg {
 public:
  Lobpcg(const Context& host, const EigenOperators<T>& problem, const LobpcgOptions<T>& options, Index width)
      : host_(host),
        space_(host),
        problem_(problem),
        options_(options),
        width_(width),
        norm_of_a_(estimate_norm(host, problem.a)),
        usual_norm_(usual_norm(host, problem.a)),
        s_(host, problem.a.rows, options.constraints.cols() + 3 * width),
        as_(host, s_.rows(), s_.cols()),
        own_ms_(host, s_.rows(), problem.m ? s_.cols() : 0),
        ms_(problem.m ? own_ms_.view() : s_.view()),
        residuals_(host, s_.rows(), width) {}

  HermitianPairs<T> run(const MatrixArgument<const T>& guess, Index needed) {
    start(guess);
    Status status = Status::not_converged;
    bool is_fresh = true;
    for (Index iteration = 0;;) {
      runtime::poll(host_);
      const std::vector<Index> active = find_residuals();
      const bool has_converged = active.empty() || active.front() >= needed;
      if (has_converged && !is_fresh) {
        // The products that the recurrence holds may have drifted.
        multiply(first_, size_);
        is_fresh = true;
        continue;
      }
      if (options_.on_iteration) options_.on_iteration(values_, lengths_);
      if (has_converged) status = Status::ok;
      if (has_converged || iteration++ == options_.max_iterations) break;
      const Matrix<T> directions = product_of(host_, options_.preconditioner, columns_at<T>(host_, residuals_, active));
      const Index added = append(directions);
      if (added == 0) {
        status = Status::stagnated;
        break;
      }
      multiply(first_ + size_ - added, added);
      rayleigh_ritz();
      is_fresh = false;
    }
    return result(status);
  }

 private:
  void start(const MatrixArgument<const T>& guess) {
    if (options_.constraints.cols() > 0) append(options_.constraints);
    first_ = std::exchange(size_, 0);
    append(guess);
    if (size_ < width_) {
      const Work<T> random(host_, s_.rows(), width_ - size_);
      space_.randomize(random, 1);
      append(random);
    }
    if (size_ < width_) throw NumericalError(Outcome(Status::indefinite));
    multiply(first_, size_);
    rayleigh_ritz();
  }

  void multiply(Index first, Index count) {
    problem_.a.apply(s_.col_range(first, count), as_.col_range(first, count));
    if (problem_.m) problem_.m.apply(s_.col_range(first, count), ms_.col_range(first, count));
    products_ += count;
  }

  /// Adds to the basis what is new in these vectors, made orthonormal through their Gram matrix (Stathopoulos and Wu,
  /// 2002). Returns the number of columns added.
  Index append(const MatrixArgument<const T>& vectors) {
    const Index end = first_ + size_;
    Index count = vectors.cols();
    unchecked::copy(host_, vectors, s_.col_range(end, count));
    for (Index j = end; j < end + count; ++j) {
      const double length = space_.norm(s_.col(j));
      if (!std::isfinite(length)) throw NumericalError(Outcome(Status::not_a_number));
      if (length > 0) space_.set(s_.col(j), {{1 / length, s_.col(j)}});
    }
    for (int pass = 0; pass < 2 && count > 0; ++pass) {
      const MatrixView<T> w = s_.col_range(end, count);
      blas::multiply<T>(host_,
                        {-1, s_.col_range(0, end), matmul(host_, ms_.col_range(0, end).adjoint(), w).view(), 1, w});
      if (problem_.m) problem_.m.apply(w, ms_.col_range(end, count));
      const HermitianEigen<T> gram = eigh(host_, matmul(host_, w.adjoint(), ms_.col_range(end, count)));
      // The second pass starts from orthonormal vectors. One that then loses half of its length was only rounding.
      const Real<T> least = pass == 0 ? 16 * unit_roundoff<T> * gram.values(count - 1) : Real<T>{0.25};
      if (gram.values(0) < -std::sqrt(unit_roundoff<T>) * std::abs(gram.values(count - 1)))
        throw NumericalError(Outcome(Status::indefinite));
      const Index dropped =
          std::ranges::count_if(std::span(gram.values.data(), count), [&](Real<T> value) { return value <= least; });
      Matrix<T> weights = to_array(gram.vectors.view().cols_from(dropped));
      for (Index j = 0; j < weights.cols(); ++j)
        space_.set(weights.col(j), {{1 / std::sqrt(double{gram.values(dropped + j)}), weights.col(j)}});
      transform(s_, end, weights);
      if (problem_.m) transform(ms_, end, weights);
      count -= dropped;
    }
    size_ += count;
    return count;
  }

  void transform(const MatrixView<T>& columns, Index first, const Matrix<T>& z) const {
    transform_columns<T>(host_, columns.cols_from(first), z.view());
  }

  /// The new P spans what the other Ritz vectors hold of the old X.
  void rayleigh_ritz() {
    const MatrixView<const T> s = s_.col_range(first_, size_);
    const HermitianEigen<T> pairs = eigh(host_, matmul(host_, s.adjoint(), as_.col_range(first_, size_)),
                                         matmul(host_, s.adjoint(), ms_.col_range(first_, size_)));
    const MatrixView<const T> z = options_.finds_largest ? pairs.vectors.view().reversed(1) : pairs.vectors.view();
    const Index steps = std::min(width_, size_ - width_);
    Matrix<T> weights(size_, width_ + steps);
    unchecked::copy(host_, z.col_range(0, width_), weights.view().col_range(0, width_));
    if (steps > 0) {
      const Matrix<T> q = qr(host_, z.block(0, width_, width_, size_ - width_).adjoint()).q();
      blas::multiply<T>(host_, {1, z.cols_from(width_), q.view(), 0, weights.view().cols_from(width_)});
    }
    transform(s_, first_, weights);
    transform(as_, first_, weights);
    if (problem_.m) transform(ms_, first_, weights);
    values_.resize(width_);
    for (Index j = 0; j < width_; ++j) values_[j] = pairs.values(options_.finds_largest ? size_ - 1 - j : j);
    size_ = width_ + steps;
  }

  /// Returns the columns that have not converged.
  std::vector<Index> find_residuals() {
    double scale = 0;
    lengths_.resize(width_);
    for (Index j = 0; j < width_; ++j) {
      lengths_[j] =
          space_.set_and_norm(residuals_.col(j), {{1, as_.col(first_ + j)}, {-values_[j], ms_.col(first_ + j)}});
      scale = std::max(scale, std::abs(values_[j]) * space_.norm(ms_.col(first_ + j)));
    }
    // Under constraints, only the rest of a residual can vanish.
    if (first_ > 0) {
      blas::multiply<T>(host_,
                        {-1, ms_.col_range(0, first_),
                         matmul(host_, s_.col_range(0, first_).adjoint(), residuals_.view()).view(), 1, residuals_});
      for (Index j = 0; j < width_; ++j) lengths_[j] = space_.norm(residuals_.col(j));
    }
    std::vector<Index> active;
    for (Index j = 0; j < width_; ++j) {
      const double rounding = 32 * unit_roundoff<T> * usual_norm_ * space_.norm(s_.col(first_ + j));
      const double usual = std::max(std::sqrt(unit_roundoff<T>) * scale / 2, rounding);
      if (!(lengths_[j] <= options_.tolerance.value_or(usual))) active.push_back(j);
    }
    return active;
  }

  HermitianPairs<T> result(Status status) const {
    EigenReport report{Outcome(status), EigenMethod::lobpcg, products_};
    const double norm_of_m = estimate_norm(host_, problem_.m);
    Vector<Real<T>> values(width_);
    for (Index j = 0; j < width_; ++j) {
      values(options_.finds_largest ? width_ - 1 - j : j) = static_cast<Real<T>>(values_[j]);
      const double size = (norm_of_a_ + std::abs(values_[j]) * norm_of_m) * space_.norm(s_.col(first_ + j));
      if (lengths_[j] > 0) report.backward_error = std::max(report.backward_error, lengths_[j] / size);
    }
    const MatrixView<const T> x = s_.col_range(first_, width_);
    Matrix<T> vectors(x.rows(), width_);
    unchecked::copy(host_, options_.finds_largest ? x.reversed(1) : x, vectors.view());
    return {std::move(values), std::move(vectors), report};
  }

  const Context& host_;
  const Space<T> space_;
  const EigenOperators<T>& problem_;
  const LobpcgOptions<T>& options_;
  const Index width_;
  const double norm_of_a_, usual_norm_;
  /// The constraints and then the basis, with their products.
  const Work<T> s_, as_, own_ms_;
  const MatrixView<T> ms_;
  const Work<T> residuals_;
  Index first_ = 0, size_ = 0, products_ = 0;
  std::vector<double> values_, lengths_;
};

}  // namespace

template <Scalar T>
HermitianPairs<T> run_lobpcg(const Context& host, const EigenOperators<T>& problem,
                             const MatrixArgument<const T>& guess, const LobpcgOptions<T>& options, Index needed) {
  return Lobpcg<T>(host, problem, options, guess.cols()).run(guess, needed);
}

TILEWORK_INSTANTIATE(run_lobpcg)

}  // namespace sparse

template <Scalar T>
HermitianPairs<T> lobpcg(const Context& context, const EigenOperators<T>& problem, const MatrixArgument<const T>& guess,
                         const std::type_identity_t<LobpcgOptions<T>>& options) {
  using namespace sparse;
  const Context host = runtime::host_context(context);
  const array::CallChecker call("lobpcg", host);
  const Index n = problem.a.rows, constraints = options.constraints.cols();
  check_operators("lobpcg", problem, false);
  if (options.preconditioner) require_operator("lobpcg", "the preconditioner", options.preconditioner, {n, n});
  require_at_least("lobpcg", "the tolerance", options.tolerance);
  require_at_least("lobpcg", "the limit on iterations", static_cast<double>(options.max_iterations));
  if (guess.rows() != n || (constraints > 0 && options.constraints.rows() != n))
    call.refuse("the guess and the constraints must have a's {} rows", n);
  if (guess.cols() + constraints > n)
    call.refuse("{} vectors are wanted beside {} constraints, but there are only {}", guess.cols(), constraints, n);
  call.require_on({"the guess", guess}, Device::cpu());
  call.require_on({"the constraints", options.constraints}, Device::cpu());
  if (guess.cols() == 0) return {{}, Matrix<T>(n, 0), report_of(true, EigenMethod::lobpcg)};
  return reporting_failure([&] { return run_lobpcg<T>(host, problem, guess, options, guess.cols()); });
}

TILEWORK_INSTANTIATE(lobpcg)

}  // namespace tilework
