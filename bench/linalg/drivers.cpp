// Times one of LAPACK's drivers in double precision, in any library, and checks the answer. Prints calls a second; or
// for "memory", how far one call raises the process's peak, in MB. The workspace has the size that the library asks
// for, and counts as far as the library touches it.
#include <sys/resource.h>

#include "routine.hpp"

namespace tilework::bench {
namespace {

class Driver {
 public:
  Driver(const Arguments& arguments, Matrix<double> input)
      : routine_(arguments[0], arguments[1] + arguments[2].substr(0, arguments[2].find('-')) + "_"),
        measures_memory_(arguments[5] == "memory"),
        original(std::move(input)),
        a(to_array(one_thread(), original)) {}

  /// `call(routine, work, lwork, info)`
  template <class Call>
  double measure(const Call& call) {
    double size = 0;
    int length = -1, info = 0;
    call(routine_, &size, &length, &info);
    length = static_cast<int>(size);
    const double before = peak_megabytes();
    const auto work = std::make_unique_for_overwrite<double[]>(length);
    const auto run = [&] {
      call(routine_, work.get(), &length, &info);
      require(info == 0, "the routine failed");
    };
    if (measures_memory_) {
      run();
      return peak_megabytes() - before;
    }
    return 1 / best_time_of([&] { std::copy_n(original.data(), a.size(), a.data()); }, run);
  }

  void require_product(const Wide& found, const Wide& x) const {
    require_close<double>(found, times_vector<double>(original.view(), x), a.cols());
  }

 private:
  static double peak_megabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024e-6;
  }

  Routine routine_;
  bool measures_memory_;

 public:
  Matrix<double> original;
  Matrix<double> a;
};

Wide scaled(Wide x, const std::vector<double>& factors) {
  std::ranges::transform(x, factors, x.begin(), std::multiplies());
  return x;
}

double geqrf(Driver driver, int m, int n) {
  std::vector<double> tau(n);
  const double result = driver.measure(
      [&](const Routine& call, auto... rest) { call(&m, &n, driver.a.data(), &m, tau.data(), rest...); });
  Wide y = times_vector<double>(driver.a.view(), probe(n), Part::upper);
  for (Index j = n - 1; j >= 0; --j) {
    std::complex<double> sum = y[j];
    for (Index i = j + 1; i < m; ++i) sum += driver.a(i, j) * y[i];
    y[j] -= sum *= tau[j];
    for (Index i = j + 1; i < m; ++i) y[i] -= driver.a(i, j) * sum;
  }
  driver.require_product(y, probe(n));
  return result;
}

void require_trace(const Matrix<double>& a, const std::vector<double>& values, const std::vector<double>& imaginary) {
  double excess = 0, size = 0;  // The squares of the eigenvalues add up to the trace of A².
  for (Index j = 0; j < a.cols(); ++j) {
    excess += values[j] * values[j] - imaginary[j] * imaginary[j];
    for (Index i = 0; i < a.rows(); ++i) {
      excess -= a(i, j) * a(j, i);
      size += a(i, j) * a(i, j);
    }
  }
  require(std::abs(excess) < 1e-12 * size, "the answer is wrong");
}

double syevd(Driver driver, int n, bool wants_vectors) {
  std::vector<double> values(n);
  int count = 3 + 5 * n;
  std::vector<int> integers(count);
  const double result = driver.measure([&](const Routine& call, double* work, int* length, int* info) {
    call(wants_vectors ? "V" : "N", "L", &n, driver.a.data(), &n, values.data(), work, length, integers.data(), &count,
         info);
  });
  require_trace(driver.original, values, std::vector<double>(n));
  const MatrixView<const double> v = driver.a.view();
  if (wants_vectors)
    driver.require_product(times_vector(v, scaled(times_vector(v.transposed(), probe(n)), values)), probe(n));
  return result;
}

double gesdd(Driver driver, int n) {
  std::vector<double> values(n);
  std::vector<int> integers(8 * Index{n});
  Matrix<double> u = random_input<double>(n, n, 2), vt = random_input<double>(n, n, 2);
  const double result = driver.measure([&](const Routine& call, double* work, int* length, int* info) {
    call("S", &n, &n, driver.a.data(), &n, values.data(), u.data(), &n, vt.data(), &n, work, length, integers.data(),
         info);
  });
  driver.require_product(times_vector<double>(u.view(), scaled(times_vector<double>(vt.view(), probe(n)), values)),
                         probe(n));
  return result;
}

double geev(Driver driver, int n) {
  std::vector<double> real(n), imaginary(n);
  double none = 0;
  const double result = driver.measure([&](const Routine& call, auto... rest) {
    call("N", "N", &n, driver.a.data(), &n, real.data(), imaginary.data(), &none, &n, &none, &n, rest...);
  });
  require_trace(driver.original, real, imaginary);
  return result;
}

double solve(Driver driver, int n, bool is_mixed) {
  const Matrix<double> b = random_input<double>(n, 1, 2);
  std::vector<double> x(n), residual(n);
  std::vector<float> single(is_mixed ? Index{n} * (n + 1) : 0);
  std::vector<int> pivots(n);
  int one = 1, steps = 0;
  const double result = driver.measure([&](const Routine& call, double* /*work*/, int* length, int* info) {
    if (*length < 0) return;
    std::copy_n(b.data(), n, x.data());
    if (!is_mixed) return call(&n, &one, driver.a.data(), &n, pivots.data(), x.data(), &n, info);
    call(&n, &one, driver.a.data(), &n, pivots.data(), b.data(), &n, x.data(), &n, residual.data(), single.data(),
         &steps, info);
  });
  const Wide solution(x.begin(), x.end());
  require_close<double>({b.data(), b.data() + n}, times_vector<double>(driver.original.view(), solution), Index{n} * n);
  require(steps >= 0, "it fell back to double precision");
  return result;
}

double run(const Arguments& arguments) {
  const std::string& name = arguments[2];
  const int m = std::stoi(arguments[3]), n = std::stoi(arguments[4]);
  Matrix<double> a = random_input<double>(m, n, 1);
  for (Index j = 0; j < n && name.starts_with("dsy"); ++j) {
    for (Index i = 0; i < j; ++i) a(i, j) = a(j, i);
  }
  Driver driver(arguments, std::move(a));
  if (name == "dgeqrf") return geqrf(std::move(driver), m, n);
  if (name == "dgesdd") return gesdd(std::move(driver), n);
  if (name == "dgeev") return geev(std::move(driver), n);
  if (name.ends_with("gesv")) return solve(std::move(driver), n, name == "dsgesv");
  return syevd(std::move(driver), n, name == "dsyevd");
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 6, "LIBRARY SYMBOL_PREFIX ROUTINE M N speed|memory",
                                 tilework::bench::run);
}
