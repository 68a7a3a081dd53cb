#include "sparse/eigen/search.hpp"

#include <numeric>

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/runtime/memory.hpp>

namespace tilework::sparse {
namespace {

/// With grading, a round accepts only the values that are at least this fraction of its largest.
template <Scalar T>
constexpr double least_trusted = std::same_as<Real<T>, double> ? 1e-3 : 0.03;

/// For those that only clear the way, or enlarge the basis.
constexpr Index spare_rounds = 32;

double largest_modulus(std::span<const Theta> values) {
  return std::transform_reduce(
      values.begin(), values.end(), 0.0, [](double x, double y) { return std::max(x, y); },
      [](Theta theta) { return std::abs(theta); });
}

/// How far rounding the matrices may move a value θ of their inverse.
double blur_of(Theta theta, double resolution) {
  constexpr double largest_fraction = 0.01;
  return std::min(resolution * std::abs(theta), largest_fraction) * std::abs(theta);
}

/// The first place from `cut` on that does not split a 2×2 block.
template <Scalar T>
Index whole_blocks(const Matrix<T>& s, Index cut) {
  return cut > 0 && cut < s.rows() && s(cut, cut - 1) != T{} ? cut + 1 : cut;
}

}  // namespace

/// H·Z = Z·S, where the values that this round seeks come first.
template <Scalar T>
struct EigenSearch<T>::RitzForm {
  Matrix<T> s, z;
  std::vector<Theta> values;
  Index sought;
  /// Whether those are only the large values that hide the wanted ones.
  bool is_clearing = false;
};

template <Scalar T>
EigenSearch<T>::EigenSearch(const Context& host, const Transformation<T>& op, const FewEigenOptions<T>& options,
                            Grading grading, const MatrixView<const T>& known)
    : host_(host),
      op_(op),
      options_(options),
      grading_(options.which == Which::smallest_magnitude ? Grading::absolute : grading),
      found_(known.cols() > 0 ? to_array(host, known) : Matrix<T>(op.size, 0)) {}

template <Scalar T>
double EigenSearch<T>::score(Theta theta) const {
  const double imaginary = ComplexScalar<T> ? theta.imag() : std::abs(theta.imag());
  switch (options_.which) {
    case Which::largest_magnitude:
      return std::abs(theta);
    case Which::smallest_magnitude:
      return -std::abs(theta);
    case Which::largest:
      return theta.real();
    case Which::smallest:
      return -theta.real();
    case Which::largest_imaginary:
      return imaginary;
    default:
      return -imaginary;
  }
}

template <Scalar T>
std::vector<Index> EigenSearch<T>::ranking(std::span<const Theta> values) const {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  // In a tie the larger comes first, which converges sooner.
  std::ranges::stable_sort(order, std::greater(),
                           [&](Index i) { return std::pair(score(values[i]), std::abs(values[i])); });
  return order;
}

template <Scalar T>
std::vector<Index> EigenSearch<T>::most_wanted(std::span<const Theta> values) const {
  std::vector<Index> order = ranking(values);
  order.resize(std::min(std::ssize(order), options_.count));
  return order;
}

template <Scalar T>
auto EigenSearch<T>::hermitian_form(const KrylovBasis<T>& basis, Index count) const -> RitzForm {
  const Index m = basis.size();
  const HermitianEigen<T> pairs = eigh(host_, basis.projection());
  const std::vector<Theta> values(pairs.values.data(), pairs.values.data() + m);
  std::vector<Index> order = ranking(values);
  RitzForm form{Matrix<T>(m, m), Matrix<T>(m, m), {}, std::min(count, m)};
  const double largest = largest_modulus(values);
  const auto is_trusted = [&](Index i) { return std::abs(values[i]) >= least_trusted<T> * largest; };
  const bool is_noise =
      grading_ == Grading::squared && std::sqrt(largest) <= 16 * unit_roundoff<T> * std::sqrt(largest_);
  if (grading_ != Grading::absolute && !is_noise) {
    form.sought = std::ranges::find_if_not(order.begin(), order.begin() + form.sought, is_trusted) - order.begin();
    form.is_clearing = form.sought == 0;
  }
  if (form.is_clearing) {
    std::ranges::stable_sort(order, std::greater(), [&](Index i) { return std::abs(values[i]); });
    form.sought = 1;
  }
  for (Index j = 0; j < m; ++j) {
    form.s(j, j) = pairs.values(order[j]);
    form.values.push_back(values[order[j]]);
    unchecked::copy(host_, pairs.vectors.col(order[j]), form.z.col(j));
  }
  return form;
}

template <Scalar T>
auto EigenSearch<T>::schur_form(const KrylovBasis<T>& basis, Index count, Index kept) const -> RitzForm {
  const Index m = basis.size();
  Schur<T> form = schur(host_, basis.projection());
  const auto values = [&] { return std::vector<Theta>(form.values.data(), form.values.data() + m); };
  const auto move_to_front = [&](Index leading) {
    Vector<bool> is_selected(m);
    for (const Index i : ranking(values()) | std::views::take(leading)) is_selected(i) = true;
    return reorder_schur(host_, form.t, is_selected, form.values, form.z);
  };
  (void)move_to_front(kept);  // If some cannot be exchanged, the basis only keeps less useful vectors.
  const CountedOutcome moved = move_to_front(count);
  return {std::move(form.t), std::move(form.z), values(), moved.ok() ? moved.count : m};
}

// Rounding spreads the copies of a value into a cluster that no small basis resolves. So a round that restarts asks for
// less each time, down to what the matrices themselves determine.
template <Scalar T>
double EigenSearch<T>::allowed_residual(Theta theta, double largest, Index restarts) const {
  constexpr Index strict_restarts = 3;
  const double noise = grading_ == Grading::squared    ? std::sqrt(largest) * std::sqrt(largest_)
                       : grading_ == Grading::relative ? largest
                                                       : largest_;
  const double size = std::abs(theta), strict = unit_roundoff<T> * noise;
  const double loosest = std::max(16 * strict, blur_of(theta, op_.resolution));
  const double relaxed = strict * std::pow(16.0, std::clamp<Index>(restarts - strict_restarts, 0, 16));
  return std::max(options_.tolerance * size, std::min(relaxed, loosest));
}

// After shift and invert, one more product removes what M annihilates, and what A would amplify (Ericsson and Ruhe,
// 1980). Returns false if little is left beside the earlier columns: then the value was only their rounding errors.
template <Scalar T>
bool EigenSearch<T>::purify(const MatrixView<T>& columns, Index j, Theta theta) {
  const Space<T> space(host_);
  const Work<T> work(host_, op_.size, 2);
  const VectorView<T> x = columns.col(j), y = work.col(0), weighted = op_.m ? work.col(1) : y;
  const auto weigh = [&] {
    if (op_.m) apply(op_.m, y, weighted);
  };
  space.set(y, {{1, x}});
  weigh();
  op_.apply(y.as_matrix(), weighted.as_matrix(), x.as_matrix());
  ++products_;
  space.set(y, {{1 / std::abs(theta), x}});
  for (int pass = 0; pass < 2 && j > 0; ++pass) {
    weigh();
    space.add_columns(-1, columns.col_range(0, j), space.dots(columns.col_range(0, j), weighted), y);
  }
  weigh();
  const double length = std::sqrt(std::real(space.dot(y, weighted)));
  space.set(x, {{1 / length, y}});
  return length > 0.1;
}

template <Scalar T>
void EigenSearch<T>::lock(const KrylovBasis<T>& basis, const RitzForm& form, Index count) {
  if (count == 0) return;
  const Index first = found_.cols();
  Matrix<T> all(op_.size, first + count);
  unchecked::copy(host_, found_.view(), all.view().col_range(0, first));
  blas::multiply<T>(host_, {1, basis.vectors(), form.z.view().col_range(0, count), 0, all.view().cols_from(first)});
  Index end = first;
  for (Index j = 0; j < count; ++j) {
    if (end < first + j) unchecked::copy(host_, all.col(first + j), all.col(end));
    if (op_.is_inverse && op_.is_hermitian && !purify(all.view(), end, form.values[j])) continue;
    values_.push_back(form.values[j]);
    ++end;
  }
  found_ = end == all.cols() ? std::move(all) : to_array(host_, all.view().col_range(0, end));
}

template <Scalar T>
Index EigenSearch<T>::capacity_for(Index count) const {
  const Index usual = growth_ * std::max<Index>(2 * options_.count + 8 * op_.block_size, 30);
  const Index wanted = options_.basis_size > 0 ? options_.basis_size : usual;
  return std::min(std::max(wanted, count + 2 * op_.block_size + 2), op_.size - found_.cols());
}

template <Scalar T>
auto EigenSearch<T>::run_round(Index count, std::optional<double> bar, const GivesUp& gives_up) -> Ending {
  constexpr Index restarts_before_growth = 120, growth_step = 3, most_growth = 9;
  const Index block = op_.block_size, capacity = capacity_for(count), earlier_restarts = restarts_;
  const MatrixView<const T> start =
      rounds_ == 0 && options_.start.size() > 0 ? options_.start.as_matrix() : MatrixView<const T>();
  KrylovBasis<T> basis(host_, op_, found_.view(), capacity, start, (options_.seed << 40) + (rounds_++ << 24) + 1);
  const Index kept = std::max(count, std::min((count + capacity) / 2, capacity - block - 1));
  while (true) {
    const Index next_look = std::max(2 * count, basis.size() + std::max(2 * block, capacity / 3));
    while (!basis.is_full() && basis.size() < next_look) {
      runtime::poll(host_);
      products_ += basis.extend();
    }
    is_exhausted_ = basis.size() == 0;
    if (is_exhausted_) return Ending::found_nothing_better;

    const RitzForm form = op_.is_hermitian ? hermitian_form(basis, count) : schur_form(basis, count, kept);
    const double largest = largest_modulus(form.values);
    largest_ = std::max(largest_, largest);
    const Matrix<T> residuals = matmul(host_, basis.coupling(), form.z.view().col_range(0, form.sought));
    const auto residual_of = [&](Index j) { return unchecked::two_norm<T>(host_, residuals.col(j)); };
    const auto allowed = [&](Theta theta) { return allowed_residual(theta, largest, restarts_ - earlier_restarts); };
    Index converged = 0;
    while (converged < form.sought && residual_of(converged) <= allowed(form.values[converged])) ++converged;

    if (bar && !form.is_clearing) {
      // A copy that is missing would have grown faster than this vector, and would show in its residual.
      constexpr double chance_of_a_miss = 1e-4;
      const Theta best = form.values[ranking(form.values)[0]];
      const double gap = *bar - score(best), tie = std::max(16 * allowed(best), blur_of(best, op_.resolution));
      const bool is_settled = std::hypot(residual_of(0), residual_of(form.sought - 1)) <= chance_of_a_miss * gap;
      if (converged == form.sought ? gap >= -tie : is_settled) return Ending::found_nothing_better;
    }
    if (converged == form.sought) {
      lock(basis, form, converged);
      return Ending::found;
    }
    if (!basis.is_full()) continue;

    if (options_.progress)
      options_.progress(
          std::min(1.0, static_cast<double>(std::ssize(values_) + converged) / static_cast<double>(options_.count)));
    const std::span<const Theta> estimates = std::span(form.values).subspan(converged);
    const bool is_over = ++restarts_ > options_.max_restarts ||
                         (gives_up && !form.is_clearing && gives_up(restarts_, estimates, count - converged));
    const bool grows = restarts_ - earlier_restarts == restarts_before_growth && options_.basis_size == 0 &&
                       growth_ < most_growth && 4 * growth_step * capacity * op_.size * size_of<T> < available_memory();
    if (is_over || grows) {
      const bool splits_a_pair = whole_blocks(form.s, converged) != converged;
      lock(basis, form, splits_a_pair ? converged - 1 : converged);
      if (is_over) return Ending::gave_up;
      growth_ *= growth_step;
      return Ending::needs_more_room;
    }
    const Index cut = whole_blocks(form.s, std::min(kept, basis.size() - 1));
    basis.restart(form.z.view().col_range(0, cut), form.s.block(0, 0, cut, cut));
  }
}

template <Scalar T>
bool EigenSearch<T>::find(const GivesUp& gives_up) {
  while (std::ssize(values_) < options_.count && !is_exhausted_) {
    if (rounds_ > 2 * options_.count + spare_rounds) return false;
    if (run_round(options_.count - std::ssize(values_), std::nullopt, gives_up) == Ending::gave_up) return false;
  }
  return true;
}

template <Scalar T>
bool EigenSearch<T>::find_missing() {
  const Index most_rounds = rounds_ + 2 * options_.count + spare_rounds;
  while (rounds_ < most_rounds) {
    if (is_exhausted_ || found_.cols() == op_.size || options_.count == 0) return true;
    const Ending ending = run_round(1, score(values_[most_wanted(values_).back()]), nullptr);
    if (ending == Ending::gave_up || ending == Ending::found_nothing_better)
      return ending == Ending::found_nothing_better;
  }
  return false;
}

#define INSTANTIATE(T) template class EigenSearch<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::sparse
