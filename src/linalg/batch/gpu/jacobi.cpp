// Jacobi's methods, with a block for each member. A round rotates disjoint pairs of columns at once, and the rounds of
// a sweep are those of a round-robin tournament (Brent and Luk, 1985).
#include "linalg/batch/gpu/jacobi.hpp"

#include "linalg/common/grading.hpp"
#include "linalg/qr/gpu/reflector.hpp"

namespace tilework::linalg::gpu {
namespace {

constexpr int threads = 64, most_sweeps = 30;
constexpr Index most = most_rows_to_rotate;

/// Makes the Hermitian matrix [α γ; γ̄ β] diagonal, where α and β belong to columns p and q.
template <class K>
struct Rotation {
  using R = RealOf<K>;
  int p, q;
  /// Zero if the pair is left alone.
  R cosine;
  K sine;
  R new_alpha, new_beta;

  TILEWORK_DEVICE void aim(R alpha, R beta, K gamma) {
    const R size = std::hypot(real(gamma), imag(gamma)), zeta = (beta - alpha) / (2 * size);
    const R tangent = std::copysign(R{1}, zeta) / (std::abs(zeta) + std::hypot(R{1}, zeta));
    cosine = 1 / std::sqrt(1 + tangent * tangent);
    sine = scaled(divided(gamma, size), tangent * cosine);
    new_alpha = alpha - tangent * size;
    new_beta = beta + tangent * size;
  }

  /// On row i. The step is added to each element, so that rounding does not make the columns drift in length.
  TILEWORK_DEVICE void apply(const Strided<K>& a, Index i, bool conjugates = false) const {
    if (cosine == 0) return;
    const K x = a.at(i, p), y = a.at(i, q), s = conjugates ? conj(sine) : sine;
    const R versine = square(s) / (1 + cosine);
    a.at(i, p) = x + negated(multiply_add(conj(s), y, scaled(x, versine)));
    a.at(i, q) = y + multiply_add(s, x, scaled(y, -versine));
  }
};

template <class K>
struct Room {
  K a[most * (most + 1)], v[most * (most + 1)], scales[most];
  Rotation<K> rotations[most / 2];
  RealOf<K> values[most];
  int order[most];
  typename BlockTeam<K, threads>::Totals totals;
};

/// One member in shared memory, with at least as many rows as columns, and the product V of its rotations.
template <class K>
struct Rotor : BlockTeam<K, threads> {
  using R = RealOf<K>;
  static constexpr R epsilon = std::numeric_limits<R>::epsilon();
  Room<K>& room;
  Strided<K> a, v;
  /// What A was multiplied by.
  R unit = 1;

  TILEWORK_DEVICE Rotor(simt::Block<threads> block, Room<K>& its_room, Index m, Index n)
      : BlockTeam<K, threads>{block, its_room.totals},
        room(its_room),
        a{room.a, m, n, 1, most + 1},
        v{room.v, n, n, 1, most + 1} {}

  /// Returns false if the member is one for the host.
  template <class Element>
  TILEWORK_DEVICE bool load(const Element& element, R least_ratio) {
    this->for_each({0, a.rows}, {0, a.cols}, [&](Index i, Index j) {
      a.at(i, j) = element(i, j);
      if (i < v.rows) v.at(i, j) = number<K>(i == j ? 1 : 0);
    });
    const auto largest_in_line = [&](Index k) {
      const Strided<K> line = k < a.cols ? a.col(k) : a.transposed().col(k - a.cols);
      R largest = 0;
      for (Index i = 0; i < line.rows; ++i) largest = Larger()(largest, larger_part(line.at(i)));
      return largest;
    };
    const Range lines{0, a.cols + a.rows};
    const R largest = this->fold(lines, R(), Larger(), largest_in_line);
    if (!(largest < std::numeric_limits<R>::max() * epsilon)) return false;
    if (0 < largest && largest < std::numeric_limits<R>::min() / epsilon) return false;
    const auto is_small = [&](Index k) {
      const R size = largest_in_line(k);
      return 0 < size && size <= least_ratio * largest;
    };
    if (any(lines, is_small)) return false;
    if (largest > 0) unit = unit_for(largest);
    this->for_each({0, a.rows}, {0, a.cols}, [&](Index i, Index j) { a.at(i, j) = scaled(a.at(i, j), unit); });
    return true;
  }

  /// `aim(rotation)` may aim it. After the columns of a round are rotated, `finish()` is called. Returns whether a
  /// whole sweep came that left every pair alone.
  template <class Aim, class Finish>
  TILEWORK_DEVICE bool sweep(const Aim& aim, const Finish& finish) const {
    const int rounds = static_cast<int>(a.cols - 1) | 1;  // With an odd count of columns, one of them rests.
    for (int step = 0, quiet = 0; step < most_sweeps * rounds; ++step) {
      const bool rotates = any(pairs(), [&](Index k) {
        const int i = (step + static_cast<int>(k)) % rounds,
                  j = k == 0 ? rounds : (step + rounds - static_cast<int>(k)) % rounds;
        Rotation<K>& rotation = room.rotations[k];
        rotation.p = i < j ? i : j;
        rotation.q = i < j ? j : i;
        rotation.cosine = 0;
        if (rotation.q < a.cols) aim(rotation);
        return rotation.cosine != 0;
      });
      quiet = rotates ? 0 : quiet + 1;
      if (quiet == rounds) return true;
      if (!rotates) continue;
      this->for_each({0, a.rows}, pairs(), [&](Index i, Index k) {
        room.rotations[k].apply(a, i);
        if (i < v.rows) room.rotations[k].apply(v, i);
      });
      finish();
    }
    return false;
  }

  /// Finds the order of the columns by `value(j)` times `sign`, and writes the values in that order.
  template <class Value>
  TILEWORK_DEVICE void sort(const Value& value, R sign, const Strided<R>& sorted) const {
    this->for_each({0, a.cols}, [&](Index j) { room.values[j] = sign * value(j); });
    this->for_each({0, a.cols}, [&](Index j) {
      int place = 0;
      for (Index k = 0; k < a.cols; ++k)
        place += room.values[k] < room.values[j] || (room.values[k] == room.values[j] && k < j);
      room.order[place] = static_cast<int>(j);
      sorted.at(place) = sign * room.values[j] / unit;
    });
  }

  TILEWORK_DEVICE Range pairs() const { return {0, (a.cols + 1) / 2}; }

 private:
  template <class Test>
  TILEWORK_DEVICE bool any(Range range, const Test& test) const {
    return this->fold(range, R(), Add(), [&](Index k) { return test(k) ? R{1} : R{0}; }) > 0;
  }
};

template <class T>
TILEWORK_DEVICE Strided<Number<T>> unless_declined(const Members<T>& batch, Index k) {
  return member(batch, batch.first.empty() ? -1 : k);
}

template <Scalar T>
struct Decompose {
  using K = Number<T>;
  using R = RealOf<K>;
  using Block = simt::Block<threads>;
  using Shared = Room<K>;
  static constexpr R epsilon = Rotor<K>::epsilon;
  SmallDecomposition<T> problem;
  R least_ratio;
  Index start;

  /// Returns `is_done`.
  TILEWORK_DEVICE bool report(Block block, bool is_done) const {
    if (block.thread() == 0) problem.doubts[start + block.index()] = is_done ? 0 : 1;
    return is_done;
  }
};

template <Scalar T>
struct Diagonalize : Decompose<T> {
  using Base = Decompose<T>;
  using Base::problem, Base::epsilon;
  using typename Base::Block, typename Base::Shared, typename Base::K, typename Base::R;

  TILEWORK_DEVICE void operator()(Block block, Shared& room) const {
    const Index k = this->start + block.index();
    const Strided<K> given = member(problem.a, k), vectors = unless_declined(problem.right, k);
    Rotor<K> rotor(block, room, given.rows, given.rows);
    const Strided<K> a = rotor.a;
    const auto element = [&](Index i, Index j) {
      return i == j ? number<K>(real(given(i, i))) : i > j ? given(i, j) : conj(given(j, i));
    };
    const auto aim = [&](Rotation<K>& r) {
      const R alpha = real(a.at(r.p, r.p)), beta = real(a.at(r.q, r.q));
      const R negligible = epsilon * (std::sqrt(std::abs(alpha)) * std::sqrt(std::abs(beta)) + epsilon) / 2;
      if (magnitude(a.at(r.p, r.q)) > negligible) r.aim(alpha, beta, a.at(r.p, r.q));
    };
    const auto rotate_rows = [&] {
      rotor.for_each({0, a.cols}, rotor.pairs(), [&](Index j, Index pair) {
        const Rotation<K>& r = room.rotations[pair];
        r.apply(a.transposed(), j, true);
        if (r.cosine == 0 || (j != r.p && j != r.q)) return;
        a.at(j, j) = number<K>(j == r.p ? r.new_alpha : r.new_beta);
        a.at(r.p + r.q - j, j) = K();
      });
    };
    if (!this->report(block, rotor.load(element, this->least_ratio) && rotor.sweep(aim, rotate_rows))) return;
    rotor.sort([&](Index j) { return real(a.at(j, j)); }, 1, member(problem.values, k));
    rotor.for_each({0, vectors.rows}, {0, vectors.cols},
                   [&](Index i, Index j) { vectors.at(i, j) = rotor.v.at(i, room.order[j]); });
  }
};

/// A·V = U·Σ (Hestenes, 1958). U comes from the QR of that product, so it is complete whatever the rank.
template <Scalar T>
struct Orthogonalize : Decompose<T> {
  using Base = Decompose<T>;
  using Base::problem, Base::epsilon;
  using typename Base::Block, typename Base::Shared, typename Base::K, typename Base::R;

  TILEWORK_DEVICE void operator()(Block block, Shared& room) const {
    const Index k = this->start + block.index();
    Strided<K> given = member(problem.a, k), u = unless_declined(problem.left, k),
               vh = unless_declined(problem.right, k);
    if (given.rows < given.cols) {
      given = given.transposed();
      const Strided<K> left = vh.transposed();
      vh = u.transposed();
      u = left;
    }
    Rotor<K> rotor(block, room, given.rows, given.cols);
    const Strided<K> a = rotor.a;
    const auto aim = [&](Rotation<K>& r) {
      const R alpha = real(inner(a, r.p, r.p)), beta = real(inner(a, r.q, r.q));
      if (std::sqrt(std::fmin(alpha, beta)) <= epsilon * epsilon) return;
      const K gamma = inner(a, r.p, r.q);
      if (magnitude(gamma) > 2 * epsilon * std::sqrt(alpha) * std::sqrt(beta)) r.aim(alpha, beta, gamma);
    };
    if (!this->report(block, rotor.load(given, this->least_ratio) && rotor.sweep(aim, [] {}))) return;
    rotor.sort([&](Index j) { return std::sqrt(real(inner(a, j, j))); }, -1, member(problem.values, k));
    rotor.for_each({0, vh.cols}, {0, vh.rows},
                   [&](Index i, Index j) { vh.at(j, i) = conj(rotor.v.at(i, room.order[j])); });
    if (u.cols > 0) find_left_vectors(rotor, room, u);
  }

 private:
  TILEWORK_DEVICE static K inner(const Strided<K>& a, Index p, Index q) {
    K sum{};
    for (Index i = 0; i < a.rows; ++i) sum = multiply_add(conj(a.at(i, p)), a.at(i, q), sum);
    return sum;
  }

  /// x −= τ·v·(vᴴ·x), from row j down, where v starts with an implicit 1.
  TILEWORK_DEVICE static void reflect(const Strided<K>& v, K tau, Index j, const Strided<K>& x) {
    K sum = x.at(j);
    for (Index i = j + 1; i < v.rows; ++i) sum = multiply_add(conj(v.at(i)), x.at(i), sum);
    for (Index i = j; i < v.rows; ++i) x.at(i) = subtract_times(i == j ? number<K>(1) : v.at(i), tau * sum, x.at(i));
  }

  TILEWORK_DEVICE static void find_left_vectors(const Rotor<K>& rotor, Shared& room, const Strided<K>& u) {
    const Index m = rotor.a.rows, n = rotor.a.cols;
    const auto column = [&](Index j) { return rotor.a.col(room.order[j]); };
    for (Index j = 0; j < n; ++j) {
      const K tau = make_reflector<K, threads>(rotor, column(j).block(j, 0, m - j, 1));
      if (rotor.thread() == 0) room.scales[j] = tau;
      rotor.for_each(between(j + 1, n), [&](Index c) { reflect(column(j), conj(tau), j, column(c)); });
    }
    rotor.for_each({0, u.cols}, [&](Index c) {
      const Strided<K> x{room.v + c * (most + 1), m, 1, 1, 0};
      const R sign = c < n && real(column(c).at(c)) < 0 ? -1 : 1;
      for (Index i = 0; i < m; ++i) x.at(i) = number<K>(i == c ? sign : 0);
      for (Index j = std::min(c, n - 1); j >= 0; --j) reflect(column(j), room.scales[j], j, x);
      for (Index i = 0; i < m; ++i) u.at(i, c) = x.at(i);
    });
  }
};

template <class Kernel, Scalar T>
void decompose_each(const Context& context, Index count, const SmallDecomposition<T>& problem) {
  for_each_block({0, count}, detail::most_blocks, [&](Range some) {
    simt::launch(context, some.count, Kernel{{problem, grading_ratio<T>, some.first}});
  });
}

}  // namespace

template <Scalar T>
void rotate_to_diagonal(const Context& context, Index count, const SmallDecomposition<T>& problem) {
  decompose_each<Diagonalize<T>>(context, count, problem);
}

template <Scalar T>
void rotate_to_orthogonal(const Context& context, Index count, const SmallDecomposition<T>& problem) {
  decompose_each<Orthogonalize<T>>(context, count, problem);
}

TILEWORK_INSTANTIATE(rotate_to_diagonal)
TILEWORK_INSTANTIATE(rotate_to_orthogonal)

}  // namespace tilework::linalg::gpu
