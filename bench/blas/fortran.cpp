// Times one routine of any BLAS and LAPACK library, ours included, and checks the answer. Prints GFLOP/s.
#include "routine.hpp"

namespace tilework::bench {
namespace {

template <Scalar T>
double gemm(const Routine& routine, int m, int n, int k) {
  const Matrix<T> a = random_input<T>(m, k, 1);
  const Matrix<T> b = random_input<T>(k, n, 2);
  Matrix<T> c(m, n);
  const T one = 1;
  const T zero = 0;
  const double seconds =
      best_time_of([&] { routine("N", "N", &m, &n, &k, &one, a.data(), &m, b.data(), &k, &zero, c.data(), &m); });
  const Wide x = probe(n);
  require_close<T>(times_vector<T>(c.view(), x), times_vector(a.view(), times_vector(b.view(), x)), k);
  return 2.0 * m * n * k / seconds;
}

/// A loop over `count` products of n×n matrices.
template <Scalar T>
double gemm_loop(const Routine& routine, int n, int count) {
  const Matrix<T> a = random_input<T>(n, n * count, 1);
  const Matrix<T> b = random_input<T>(n, n * count, 2);
  Matrix<T> c(n, n * count);
  const T one = 1;
  const T zero = 0;
  const double seconds = best_time_of([&] {
    for (Index first = 0; first < c.size(); first += n * n) {
      routine("N", "N", &n, &n, &n, &one, a.data() + first, &n, b.data() + first, &n, &zero, c.data() + first, &n);
    }
  });
  const auto last = [&](const Matrix<T>& x) { return x.view().cols_from(n * (count - 1)); };
  require_close<T>(times_vector(last(c), probe(n)), times_vector(last(a), times_vector(last(b), probe(n))), n);
  return 2.0 * n * n * n * count / seconds;
}

template <Scalar T>
double gemv(const Routine& routine, int n, bool is_transposed) {
  const Matrix<T> a = random_input<T>(n, n, 1);
  const Matrix<T> x = random_input<T>(n, 1, 2);
  Matrix<T> y(n, 1);
  const T one = 1;
  const T zero = 0;
  const int step = 1;
  const double seconds = best_time_of(
      [&] { routine(is_transposed ? "T" : "N", &n, &n, &one, a.data(), &n, x.data(), &step, &zero, y.data(), &step); });
  require_close<T>({y.data(), y.data() + n},
                   times_vector(is_transposed ? a.transposed() : a.view(), {x.data(), x.data() + n}), n);
  return 2.0 * n * n / seconds;
}

/// The other routines of level 3, on the left side and the lower triangle. For a complex T, the Hermitian ones.
template <Scalar T>
double with_triangle(const Routine& routine, std::string_view name, int n) {
  const Matrix<T> a = positive_definite_input<T>(n);
  const Matrix<T> b = random_input<T>(n, n, 2);
  Matrix<T> c(n, n);
  const T one = 1;
  const T zero = 0;
  const Wide x = probe(n);
  const double cube = std::pow(n, 3);
  if (name.starts_with("tr")) {
    const double seconds = best_time_of([&] { std::copy_n(b.data(), b.size(), c.data()); },
                                        [&] { routine("L", "L", "N", "N", &n, &n, &one, a.data(), &n, c.data(), &n); });
    const Wide before = times_vector(b.view(), x), after = times_vector<T>(c.view(), x);
    require_close<T>(times_vector(a.view(), name == "trmm" ? before : after, Part::lower),
                     name == "trmm" ? after : before, n);
    return cube / seconds;
  }
  if (name.ends_with("mm")) {
    const double seconds =
        best_time_of([&] { routine("L", "L", &n, &n, &one, a.data(), &n, b.data(), &n, &zero, c.data(), &n); });
    require_close<T>(times_vector<T>(c.view(), x), times_vector(a.view(), times_vector(b.view(), x)), n);
    return 2 * cube / seconds;
  }
  const bool has_two = name.ends_with("2k");
  const Matrix<T> again = to_array(one_thread(), b);
  const double seconds = best_time_of([&] {
    has_two ? routine("L", "N", &n, &n, &one, b.data(), &n, again.data(), &n, &zero, c.data(), &n)
            : routine("L", "N", &n, &n, &one, b.data(), &n, &zero, c.data(), &n);
  });
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) c(i, j) /= has_two ? 2 : 1, c(j, i) = conjugate(c(i, j));
  }
  require_close<T>(times_vector<T>(c.view(), x), times_vector(b.view(), times_vector(b.adjoint(), x)), n);
  return (has_two ? 2 : 1) * cube / seconds;
}

template <Scalar T>
double getrf(const Routine& routine, int n) {
  const Matrix<T> a = random_input<T>(n, n, 1);
  Matrix<T> lu(n, n);
  std::vector<int> pivots(n);
  int info = 0;
  const double seconds = best_time_of([&] { std::copy_n(a.data(), a.size(), lu.data()); },
                                      [&] { routine(&n, &n, lu.data(), &n, pivots.data(), &info); });
  const Wide x = probe(n);
  Wide expected = times_vector(a.view(), x);
  for (int i = 0; i < n; ++i) std::swap(expected[i], expected[pivots[i] - 1]);
  require_close<T>(times_vector<T>(lu.view(), times_vector<T>(lu.view(), x, Part::upper), Part::unit_lower), expected,
                   n);
  return 2.0 / 3 * n * n * n / seconds;
}

template <Scalar T>
double potrf(const Routine& routine, int n) {
  const Matrix<T> a = positive_definite_input<T>(n);
  Matrix<T> l(n, n);
  int info = 0;
  const double seconds =
      best_time_of([&] { std::copy_n(a.data(), a.size(), l.data()); }, [&] { routine("L", &n, l.data(), &n, &info); });
  const Wide x = probe(n);
  require_close<T>(times_vector<T>(l.view(), times_vector(l.adjoint(), x, Part::upper), Part::lower),
                   times_vector(a.view(), x), n);
  return 1.0 / 3 * n * n * n / seconds;
}

template <Scalar T>
double run(const Routine& routine, std::string_view name, int m, int n, int k) {
  const double scale = 1e-9 * real_operations<T>;
  if (name == "gemm") return scale * gemm<T>(routine, m, n, k);
  if (name == "getrf") return scale * getrf<T>(routine, n);
  if (name == "potrf") return scale * potrf<T>(routine, n);
  if (name == "gemm-loop") return scale * gemm_loop<T>(routine, m, n);
  if (name.starts_with("gemv")) return scale * gemv<T>(routine, n, name == "gemv-t");
  return scale * with_triangle<T>(routine, name, n);
}

double run_any(const Arguments& arguments) {
  const std::string& name = arguments[2];
  const Routine routine(arguments[0], arguments[1] + name.substr(0, name.find('-')) + "_");
  constexpr std::array by_type{run<float>, run<double>, run<std::complex<float>>, run<std::complex<double>>};
  return by_type.at(std::string_view("sdcz").find(name.at(0)))(routine, name.substr(1), std::stoi(arguments[3]),
                                                               std::stoi(arguments[4]), std::stoi(arguments[5]));
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 6, "LIBRARY SYMBOL_PREFIX ROUTINE M N K",
                                 tilework::bench::run_any);
}
