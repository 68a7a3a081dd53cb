// Factorizations and eigenvectors on the GPU beside cuSOLVER and cuBLAS, in f64.
#include "gpu/factorizations.hpp"
#include "gpu/vendor.hpp"

namespace tilework::bench {
namespace {

using Kind = RandomFactorization::Kind;

constexpr int lower_fill = 0, with_vectors = 1;  // NVIDIA's enumerations.

const VendorHandle& cusolver(const Context& context) {
  static const VendorHandle handle(context, "libcusolver", "cusolverDn", "");
  return handle;
}

double time_cusolver(const Context& context, Kind kind, RandomFactorization& problem) {
  if (!has_rivals()) return 0;
  const VendorHandle& call = cusolver(context);
  const int n = static_cast<int>(problem.a.rows());
  double* const a = problem.work.data();
  const std::string name = std::array{"Dgetrf", "Dpotrf", "Dgeqrf"}[kind];
  int count = 0;
  call(name + "_bufferSize", kind == Kind::cholesky ? lower_fill : n, n, a, n, &count);
  Matrix<double> space = room<double>(context, count);
  Matrix<int> pivots = room<int>(context, n), info = room<int>(context, 1);
  return time_in_place(context, problem.a, problem.work, [&] {
    if (kind == Kind::lu) call(name, n, n, a, n, space.data(), pivots.data(), info.data());
    if (kind == Kind::cholesky) call(name, lower_fill, n, a, n, space.data(), count, info.data());
    if (kind == Kind::qr) call(name, n, n, a, n, problem.scales.data(), space.data(), count, info.data());
  });
}

Times race_factorization(const Context& context, Kind kind, Index n, const FactorOptions& options = {}) {
  RandomFactorization problem(context, kind, n);
  const double theirs = time_cusolver(context, kind, problem);
  return {problem.seconds(options), theirs};
}

/// Tries A·Z = Z·Λ and Zᵀ·Z = I on a random vector.
void check_eigenvectors(const Context& context, const Matrix<double>& a, const Matrix<double>& values,
                        const Matrix<double>& z) {
  const Index n = a.rows();
  const Matrix<double> x = random_on(context, n, 1), y = matmul(context, z, x);
  const Matrix<double> lambda = to_host(context, values);
  Matrix<double> scaled = to_host(context, x);
  for (Index i = 0; i < n; ++i) scaled(i, 0) *= lambda(i, 0);
  require_accurate(context, a, y, matmul(context, z, to_array(context, scaled)));
  require_accurate(context, z.transposed(), y, x);
}

Times race_eigenvectors(const Context& context, Index size) {
  const int n = static_cast<int>(size), runs = n > 8192 ? 1 : 2;  // A smaller size has loaded the kernels.
  Matrix<double> work = random_on(context, n, n), values = room<double>(context, n);
  const Matrix<double> a = [&] {
    Matrix<double> sum = to_array(context, work.transposed()),
                   identity = Matrix<double>::zeros({n, n}, context.device());
    fill(context, identity.view().diagonal(), 1);
    gemm(context, work, identity, sum, {.beta = 1});
    return sum;
  }();
  double theirs = 0;
  if (has_rivals()) {
    const VendorHandle& call = cusolver(context);
    int count = 0;
    call("Dsyevd_bufferSize", with_vectors, lower_fill, n, work.data(), n, values.data(), &count);
    Matrix<double> space = room<double>(context, count);
    Matrix<int> info = room<int>(context, 1);
    const Work solve = [&] {
      call("Dsyevd", with_vectors, lower_fill, n, work.data(), n, values.data(), space.data(), count, info.data());
    };
    theirs = time_in_place(context, a, work, solve, runs);
  }
  const Work solve = [&] { hermitian_eigen(context, lower(work), values.view().col(0), work).require_ok(); };
  const double ours = time_in_place(context, a, work, solve, runs);
  check_eigenvectors(context, a, values, work);
  return {ours, theirs};
}

/// Both sides get pointers, as cuBLAS requires.
Times race_batch(const Context& context, int n, int count) {
  const Matrix<double> a = random_on(context, n, Index{n} * count);
  Matrix<double> work = room<double>(context, n, a.cols());
  Matrix<Index> pivots = room<Index>(context, n, count);
  Vector<double*> addresses(count);
  for (Index k = 0; k < count; ++k) addresses(k) = work.data() + k * n * n;
  const Vector<double*> pointers = to_array(context, addresses);
  double theirs = 0;
  if (has_rivals()) {
    static const VendorHandle call(context, "libcublas", "cublas", "_v2");
    Matrix<int> their_pivots = room<int>(context, n, count), infos = room<int>(context, count);
    theirs = time_in_place(context, a, work, [&] {
      call("DgetrfBatched", n, pointers.data(), n, their_pivots.data(), infos.data(), count);
    });
  }
  const double ours = time_in_place(context, a, work, [&] {
    batched::lu_factor<double>(context, {pointers.view(), {n, n}, {1, n}}, pivots);
  });
  const Index last = a.cols() - n;
  check_solve(context, a.view().cols_from(last), [&](Matrix<double>& x) {
    lu_solve(context, lu_factors(work.view().cols_from(last), pivots.view().col(count - 1)), x);
  });
  return {ours, theirs};
}

/// The rival is our own solve in double precision.
Times race_mixed(const Context& context, Index n, Updates updates) {
  const Matrix<double> a = random_on(context, n, n), b = random_on(context, n, 1);
  Matrix<double> work = room<double>(context, n, n), x = room<double>(context, n);
  Matrix<Index> pivots = room<Index>(context, n);
  const double plain = time_in_place(context, a, work, [&] {
    lu_factor(context, work, pivots.view().col(0)).require_ok();
    copy(context, b, x);
    lu_solve(context, lu_factors(work, pivots.view().col(0)), x);
  });
  const Work solve = [&] {
    const MixedOutcome outcome = solve_mixed(context, a, b, x, {.updates = updates});
    require(outcome.ok() && outcome.fallback == Fallback::none, "it fell back to double precision");
  };
  const double ours = time_in_place(context, b, x, solve, 2);
  require_accurate(context, a, x, b);
  return {ours, plain};
}

void fill_table(const Context& context, Index largest, Table& table) {
  require(largest >= 16 && largest <= 1 << 15, "the size must be from 16 to 32768");
  table.start("TFLOP/s", "cuSOLVER");
  for (const Kind kind : {Kind::lu, Kind::cholesky, Kind::qr}) {
    const char* const name = RandomFactorization::names[kind];
    for (const Index n : {largest / 16, largest / 4, largest / 2, largest}) {
      table.row(fmt::format("{} {}", name, n), RandomFactorization::teraflops(kind, n),
                [&] { return race_factorization(context, kind, n); });
    }
    table.row(fmt::format("Hybrid {} {}", name, largest / 2), RandomFactorization::teraflops(kind, largest / 2),
              [&] { return race_factorization(context, kind, largest / 2, {.hybrid = true}); });
  }
  table.start("Problems/s", "cuSOLVER");
  for (const Index n : {largest / 16, largest / 4, largest})
    table.row(fmt::format("Eigenvectors {}", n), 1, [&] { return race_eigenvectors(context, n); });
  table.start("TFLOP/s", "cuBLAS");
  for (const int n : {8, 16, 32, 64, 128, 256}) {
    const int count = static_cast<int>(largest * largest / 2 / std::max(n * n, 1024));
    if (count == 0) continue;
    table.row(fmt::format("Batched LU {} × {}", count, n), count * RandomFactorization::teraflops(Kind::lu, n),
              [&] { return race_batch(context, n, count); });
  }
  table.start("TFLOP/s", "Our f64 solve");
  for (const Updates updates : {Updates::half, Updates::tf32}) {
    table.row(fmt::format("Mixed solve {}, {}", largest, updates == Updates::half ? "f16" : "tf32"),
              RandomFactorization::teraflops(Kind::lu, largest), [&] { return race_mixed(context, largest, updates); });
  }
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) {
  return tilework::bench::tabulate({arguments, arguments + count}, "the largest side", tilework::bench::fill_table);
}
