// Times one routine of any BLAS and LAPACK library, ours included, and checks the answer. Prints GFLOP/s; or
// in a sweep, that for each size on standard input.
#include <iostream>

#include <tilework/linalg/lu.hpp>

#include "routine.hpp"

namespace tilework::bench {
namespace {

template <Scalar T>
double gemm(const Routine& routine, std::string_view forms, int m, int n, int k) {
  const int lda = forms[0] == 'n' ? m : k, ldb = forms[1] == 'n' ? k : n;
  const Matrix<T> a = random_input<T>(lda, m + k - lda, 1);
  const Matrix<T> b = random_input<T>(ldb, k + n - ldb, 2);
  Matrix<T> c(m, n);
  const T one = 1;
  const T zero = 0;
  const double seconds = best_time_of(
      [&] { routine(&forms[0], &forms[1], &m, &n, &k, &one, a.data(), &lda, b.data(), &ldb, &zero, c.data(), &m); });
  const Wide x = probe(n);
  require_close<T>(times_vector<T>(c.view(), x),
                   times_vector(forms[0] == 'n' ? a.view() : a.transposed(),
                                times_vector(forms[1] == 'n' ? b.view() : b.transposed(), x)),
                   k);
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
    if (has_two) {
      routine("L", "N", &n, &n, &one, b.data(), &n, again.data(), &n, &zero, c.data(), &n);
    } else {
      routine("L", "N", &n, &n, &one, b.data(), &n, &zero, c.data(), &n);
    }
  });
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      c(i, j) /= has_two ? 2 : 1;
      c(j, i) = conjugate(c(i, j));
    }
  }
  require_close<T>(times_vector<T>(c.view(), x), times_vector(b.view(), times_vector(b.adjoint(), x)), n);
  return (has_two ? 2 : 1) * cube / seconds;
}

/// LAPACK has no row-major form, so `by_rows` calls our C++.
template <Scalar T>
double getrf(const Routine& routine, int n, bool by_rows) {
  const Matrix<T> input = random_input<T>(n, n, 1);
  Matrix<T> output(n, n);
  const MatrixView<const T> a = by_rows ? input.transposed() : input.view();
  const MatrixView<T> lu = by_rows ? output.transposed() : output.view();
  std::vector<int> from_one(n);
  Vector<Index> from_zero(n);
  int info = 0;
  const double seconds = best_time_of([&] { std::copy_n(a.data(), a.size(), lu.data()); },
                                      [&] {
                                        if (by_rows) {
                                          lu_factor(default_context(), lu, from_zero).require_ok();
                                        } else {
                                          routine(&n, &n, lu.data(), &n, from_one.data(), &info);
                                        }
                                      });
  const Wide x = probe(n);
  Wide expected = times_vector(a, x);
  for (int i = 0; i < n; ++i) std::swap(expected[i], expected[by_rows ? from_zero(i) : from_one[i] - 1]);
  require_close<T>(times_vector<T>(lu, times_vector<T>(lu, x, Part::upper), Part::unit_lower), expected, n);
  return 2.0 / 3 * n * n * n / seconds;
}

template <Scalar T>
double potrf(const Routine& routine, int n, bool is_upper) {
  const Matrix<T> a = positive_definite_input<T>(n);
  Matrix<T> factor(n, n);
  int info = 0;
  const double seconds = best_time_of([&] { std::copy_n(a.data(), a.size(), factor.data()); },
                                      [&] { routine(is_upper ? "U" : "L", &n, factor.data(), &n, &info); });
  const MatrixView<const T> l = is_upper ? factor.adjoint() : factor.view();
  const Wide x = probe(n);
  require_close<T>(times_vector(l, times_vector(l.adjoint(), x, Part::upper), Part::lower), times_vector(a.view(), x),
                   n);
  return 1.0 / 3 * n * n * n / seconds;
}

/// `form` is what follows a dash in the routine's name.
template <Scalar T>
double run(const Routine& routine, std::string_view name, std::string_view form, int m, int n, int k) {
  const double scale = 1e-9 * real_operations<T>;
  if (form == "loop") return scale * gemm_loop<T>(routine, m, n);
  if (name == "gemm") return scale * gemm<T>(routine, form.empty() ? "nn" : form, m, n, k);
  if (name == "getrf") return scale * getrf<T>(routine, n, form == "rows");
  if (name == "potrf") return scale * potrf<T>(routine, n, form == "u");
  if (name == "gemv") return scale * gemv<T>(routine, n, form == "t");
  return scale * with_triangle<T>(routine, name, n);
}

std::string run_any(const Arguments& arguments) {
  const std::string symbol = arguments[2].substr(0, arguments[2].find('-'));
  const std::string form = arguments[2].substr(std::min(symbol.size() + 1, arguments[2].size()));
  const Routine routine(arguments[0], arguments[1] + symbol + "_");
  constexpr std::array by_type{run<float>, run<double>, run<std::complex<float>>, run<std::complex<double>>};
  const auto rate = [&](int m, int n, int k) {
    return by_type.at(std::string_view("sdcz").find(symbol.at(0)))(routine, symbol.substr(1), form, m, n, k);
  };
  if (arguments[3] != "sweep")
    return fmt::to_string(rate(std::stoi(arguments[3]), std::stoi(arguments[4]), std::stoi(arguments[5])));
  budget_seconds = std::stod(arguments[5]);
  for (int n = 0; std::cin >> n;) std::cout << rate(n, n, n) << std::endl;  // NOLINT(performance-avoid-endl)
  return "";
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 6,
                                 "LIBRARY SYMBOL_PREFIX ROUTINE (M N K | sweep square SECONDS_EACH)",
                                 tilework::bench::run_any);
}
