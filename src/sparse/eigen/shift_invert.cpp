#include "sparse/eigen/shift_invert.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
class ShiftInvert {
 public:
  ShiftInvert(const Context& host, const EigenMatrices<T>& matrices, SparsePencil<T>& pencil,
              const FewEigenOptions<T>& options)
      : host_(host), pencil_(pencil), options_(options), problem_(matrices.operators(host)) {
    const Index n = matrices.a.rows();
    problem_.inverse = {n, n, [&pencil](const auto& b, const auto& x) { pencil.solve(b, x); }};
    op_ = transformation_of(host, problem_, true, true);
    if (matrices.m) op_.m_diagonal = diagonal_of(*matrices.m);
    // Substitution for four vectors takes little longer than for one.
    op_.block_size = options.count > 1 ? 4 : 1;
    if (!options.shift) options_.which = Which::largest;
  }

  HermitianPairs<T> run() {
    if (!pencil_.has_semidefinite_m()) throw NumericalError(Outcome(Status::indefinite));
    if (options_.shift) {
      shift_ = std::real(pencil_.factor_near(*options_.shift));
    } else {
      start_below_spectrum();
    }
    HermitianPairs<T> pairs = slice(find());
    if (pairs.report.ok()) pairs.report.is_count_proven = is_complete(pairs);
    if (pairs.report.ok() && !pairs.report.is_count_proven) {
      (void)pencil_.factor_near(static_cast<Real<T>>(shift_));
      const Index found = search_->vectors().cols();
      pairs = slice(search_->find_missing());
      pairs.report.is_count_proven = pairs.report.ok() && search_->vectors().cols() > found && is_complete(pairs);
    }
    return passed_.values.size() == 0 ? std::move(pairs) : after_passed(pairs);
  }

 private:
  /// Constraints make A − σ·M indefinite for every σ. Its count far below the spectrum is then the count of none.
  void start_below_spectrum() {
    const std::array near{0.0, -std::pow(unit_roundoff<T>, 0.7) * pencil_.usual_scale()};
    count_of_none_ = 0;
    const auto is_chosen = [&](double shift) {
      shift_ = shift;
      return is_below_spectrum(shift);
    };
    if (std::ranges::any_of(near, is_chosen)) return;
    const double scale = pencil_.largest_scale();
    const std::array far{-2 * scale, -100 * scale, -scale / std::sqrt(unit_roundoff<T>)};
    if (std::ranges::any_of(far, is_chosen)) return;
    count_of_none_ = pencil_.count_below(far.back());
    if (!count_of_none_ || !(std::ranges::any_of(near, is_chosen) || std::ranges::any_of(far, is_chosen)))
      throw NumericalError(Outcome(Status::singular_pencil));
  }

  bool is_below_spectrum(double shift) {
    return count_of_none_ == 0 ? pencil_.is_definite_at(shift) : pencil_.count_below(shift) == count_of_none_;
  }

  /// Values that lie close together beside their distance from σ converge slowly. Then σ moves up to them, past those
  /// that have converged.
  bool find() {
    constexpr int most_moves = 24;
    for (int move = 0;; ++move) {
      double lowest = 0, spread = 0;
      bool is_far = false;
      const auto look = [&](Index restarts, std::span<const Theta> estimates, Index sought) {
        if (options_.shift || move >= most_moves || restarts < 2) return false;
        const double distance = 1 / estimates[0].real();
        const double beyond = 1 / estimates[std::min(sought + 1, std::ssize(estimates) - 1)].real();
        lowest = shift_ + distance;
        spread = std::max(beyond - distance, 1e-4 * distance);
        is_far = distance > 2 * spread && beyond > 0;
        return is_far;
      };
      op_.resolution = 4 * unit_roundoff<T> * std::max(pencil_.usual_scale(), std::abs(shift_));
      earlier_products_ += search_ ? search_->products() : 0;
      if (search_.emplace(host_, op_, options_, Grading::relative, passed_.vectors.view()).find(look)) return true;
      if (!is_far) return false;
      if (!move_towards(lowest, spread / 2)) move = most_moves;
    }
  }

  /// Takes a shift that is at least `gap` below an estimate of the next value. Returns whether it is a new one.
  bool move_towards(double next, double gap) {
    HermitianPairs<T> converged = slice(true);
    const Index count = converged.values.size();
    const double least = count > 0 ? (converged.values(count - 1) + next) / 2 : shift_;
    *count_of_none_ += count;
    while (next - gap > least && converged.report.ok()) {
      if (!is_below_spectrum(next - gap)) {
        gap *= 4;
        continue;
      }
      shift_ = next - gap;
      options_.count -= count;
      passed_ = after_passed(converged);
      return true;
    }
    *count_of_none_ -= count;
    (void)is_below_spectrum(shift_);
    return false;
  }

  /// What the search at this shift has found.
  HermitianPairs<T> slice(bool has_converged) const {
    EigenReport report = report_of(has_converged, EigenMethod::shift_invert);
    report.products = earlier_products_;
    return hermitian_pairs(host_, problem_, *search_, options_.tolerance, report);
  }

  HermitianPairs<T> after_passed(const HermitianPairs<T>& pairs) const {
    const Index first = passed_.values.size(), count = pairs.values.size();
    HermitianPairs<T> all{Vector<Real<T>>(first + count), Matrix<T>(op_.size, first + count), pairs.report};
    all.report.backward_error = std::max(all.report.backward_error, passed_.report.backward_error);
    std::ranges::copy(pairs.values.elements(), std::ranges::copy(passed_.values.elements(), all.values.data()).out);
    std::ranges::copy(pairs.vectors.elements(), std::ranges::copy(passed_.vectors.elements(), all.vectors.data()).out);
    return all;
  }

  /// Whether the inertia shows that every eigenvalue that is clearly more wanted than the last one is among the pairs.
  bool is_complete(const HermitianPairs<T>& pairs) {
    const bool looks_up = options_.which != Which::smallest, looks_down = options_.which != Which::largest;
    if (options_.which == Which::smallest_magnitude || pairs.values.size() == 0) return false;
    // The reach about σ stops short of the last value, and keeps clear of the others, which rounding may move.
    std::vector<std::pair<double, double>> distances;
    for (Index j = 0; j < pairs.values.size(); ++j) {
      const double offset = pairs.values(j) - shift_;
      if (options_.shift && !(offset > 0 ? looks_up : looks_down)) return false;
      const double rounding = 256 * unit_roundoff<T> * pencil_.sensitivity(pairs.vectors.col(j), pairs.values(j));
      distances.emplace_back(std::abs(offset), rounding + options_.tolerance * std::abs(offset));
    }
    std::ranges::sort(distances);
    const double farthest = distances.back().first;
    double reach = farthest;
    while (!distances.empty() && distances.back().first + distances.back().second >= reach) {
      reach = std::min(reach, distances.back().first - distances.back().second);
      distances.pop_back();
    }
    constexpr double most_blind = 1e-4;
    if (reach < (1 - most_blind) * farthest) return false;
    const std::optional<Index> below =
        options_.shift ? pencil_.count_below(shift_ - (looks_down ? reach : 0)) : count_of_none_;
    const std::optional<Index> through = pencil_.count_below(shift_ + (looks_up ? reach : 0));
    return below && through && *through - *below == std::ssize(distances);
  }

  const Context& host_;
  SparsePencil<T>& pencil_;
  FewEigenOptions<T> options_;
  EigenOperators<T> problem_;
  Transformation<T> op_{};
  double shift_ = 0;
  /// The negative eigenvalues of A − σ·M while no value that is still sought lies below σ.
  std::optional<Index> count_of_none_;
  /// The pairs that σ has moved past.
  HermitianPairs<T> passed_{};
  std::optional<EigenSearch<T>> search_;
  Index earlier_products_ = 0;
};

}  // namespace

template <Scalar T>
HermitianPairs<T> shift_and_invert(const Context& host, const EigenMatrices<T>& matrices, SparsePencil<T>& pencil,
                                   const FewEigenOptions<T>& options) {
  HermitianPairs<T> pairs = ShiftInvert<T>(host, matrices, pencil, options).run();
  const bool is_inaccurate = pairs.report.backward_error > acceptable_error<T>(options.tolerance);
  if (!is_inaccurate || !options.shift || options.which != Which::largest_magnitude) return pairs;

  // A shift on an eigenvalue may lose the others in its rounding errors. From a little aside, two more are found.
  const double shift = std::real(*options.shift);
  FewEigenOptions<T> aside = options;
  aside.shift = static_cast<Real<T>>(shift - 1e3 * unit_roundoff<T> * std::max(pencil.usual_scale(), std::abs(shift)));
  aside.count = std::min(options.count + 2, matrices.a.rows());
  const HermitianPairs<T> more = ShiftInvert<T>(host, matrices, pencil, aside).run();
  if (!more.report.ok()) return pairs;
  Index first = 0, count = more.values.size();
  for (; count > options.count; --count)
    first += shift - more.values(first) > more.values(first + count - 1) - shift ? 1 : 0;
  pairs = {to_array(more.values.view().row_range(first, count)), to_array(more.vectors.view().col_range(first, count)),
           more.report};
  pairs.report.is_count_proven = false;
  return pairs;
}

TILEWORK_INSTANTIATE(shift_and_invert)

}  // namespace tilework::sparse
