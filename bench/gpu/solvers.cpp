// Factorizations on the GPU beside cuSOLVER and cuBLAS, as a Markdown table. Those are loaded if the machine has them.
#include <dlfcn.h>

#include <tilework/tilework.hpp>

#include "measure.hpp"

namespace tilework::bench {
namespace {

/// A library of NVIDIA's, with its handle. Enumerations are ints, so its headers are not needed.
class Vendor {
 public:
  Vendor(const Context& context, const std::string& file, const std::string& prefix, const char* suffix)
      : prefix_(prefix) {
    for (int version = 14; version >= 11 && library_ == nullptr && gpu_back_end() == "cuda"; --version)
      library_ = dlopen(fmt::format("{}.so.{}", file, version).c_str(), RTLD_NOW);
    if (library_ == nullptr) return;
    invoke(fmt::format("Create{}", suffix), &handle_);
    (*this)(fmt::format("SetStream{}", suffix), context.stream());
  }

  explicit operator bool() const { return library_ != nullptr; }
  void operator()(const std::string& name, auto... arguments) const { invoke(name, handle_, arguments...); }

 private:
  template <class... Arguments>
  void invoke(const std::string& name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, (prefix_ + name).c_str()));
    require(function != nullptr && function(arguments...) == 0, prefix_ + name + " failed");
  }

  std::string prefix_;
  void* library_ = nullptr;
  void* handle_ = nullptr;
};

class Race {
 public:
  explicit Race(Index n) : n_(n) {}

  void factorizations() const {
    const int n = static_cast<int>(n_), lower_fill = 0;
    Matrix<double> a = random(n, n), work = room<double>(n, n), scales = room<double>(n, 1);
    Matrix<Index> pivots = room<Index>(n, 1);
    Matrix<int> integers = room<int>(n + 1, 1);
    int* const info = integers.data() + n;
    const Vendor solver(context_, "libcusolver", "cusolverDn", "");
    const auto against = [&](const char* name, auto... shape) {
      if (!solver) return 0.0;
      int count = 0;
      solver(fmt::format("{}_bufferSize", name), shape..., work.data(), n, &count);
      Matrix<double> space = room<double>(count, 1);
      const std::string_view routine = name;
      return time(a, work, [&] {
        if (routine == "Dgetrf") solver(name, shape..., work.data(), n, space.data(), integers.data(), info);
        if (routine == "Dpotrf") solver(name, shape..., work.data(), n, space.data(), count, info);
        if (routine == "Dgeqrf") solver(name, shape..., work.data(), n, scales.data(), space.data(), count, info);
      });
    };
    const double cube = std::pow(n, 3) / 3;
    const auto race = [&](const char* title, double operations, double theirs, const auto& factor, const auto& solve) {
      for (const bool hybrid : {false, true}) {
        const double ours = time(a, work, [&] { factor(FactorOptions{.hybrid = hybrid}); });
        check(a, solve);
        print(fmt::format("{} {}{}", title, n, hybrid ? ", hybrid" : ""), operations, ours, theirs);
      }
    };

    race(
        "LU", 2 * cube, against("Dgetrf", n, n),
        [&](const FactorOptions& how) { lu_factor(context_, work, pivots.view().col(0), how).require_ok(); },
        [&](Matrix<double>& x) { lu_solve(context_, lu_factors(work, pivots.view().col(0)), x); });
    race(
        "QR", 4 * cube, against("Dgeqrf", n, n),
        [&](const FactorOptions& how) { qr_factor(context_, work, scales.view().col(0), how); },
        [&](Matrix<double>& x) {
          apply_q(context_, reflectors(work, scales.view().col(0)), x, {.transpose = Transpose::adjoint});
          solve_triangular(context_, upper(work), x);
        });
    copy(context_, a, work);
    gemm(context_, work, work.transposed(), a);
    fill(context_, a.view().diagonal(), 4.0 * n);
    race(
        "Cholesky", cube, against("Dpotrf", lower_fill, n),
        [&](const FactorOptions& how) { cholesky_factor(context_, lower(work), how).require_ok(); },
        [&](Matrix<double>& x) { cholesky_solve(context_, lower(work), x); });
  }

  /// Both sides get pointers, as cuBLAS requires.
  void batches() const {
    const Vendor blas(context_, "libcublas", "cublas", "_v2");
    const int count = static_cast<int>(n_ * n_ / 2048 + 1);
    for (const int n : {8, 16, 32}) {
      Matrix<double> a = random(n, Index{n} * count), work = room<double>(n, a.cols());
      Matrix<Index> pivots = room<Index>(n, count);
      Matrix<int> their_pivots = room<int>(n, count), infos = room<int>(count, 1);
      Vector<double*> addresses(count);
      for (Index k = 0; k < count; ++k) addresses(k) = work.data() + k * n * n;
      const Vector<double*> pointers = to_array(context_, addresses);
      const double theirs = !blas ? 0 : time(a, work, [&] {
        blas("DgetrfBatched", n, pointers.data(), n, their_pivots.data(), infos.data(), count);
      });
      const double ours = time(a, work, [&] {
        batched::lu_factor<double>(context_, {pointers.view(), {n, n}, {1, n}}, pivots);
      });
      const Index last = a.cols() - n;
      check(a.view().cols_from(last), [&](Matrix<double>& x) {
        lu_solve(context_, lu_factors(work.view().cols_from(last), pivots.view().col(count - 1)), x);
      });
      print(fmt::format("{} × LU {}", count, n), count * 2 * std::pow(n, 3) / 3, ours, theirs);
    }
  }

  /// The rival is our own solve in double precision.
  void mixed() const {
    const Index n = 2 * n_;
    const Matrix<double> a = random(n, n), b = random(n, 1);
    Matrix<double> work = room<double>(n, n), x = room<double>(n, 1);
    Matrix<Index> pivots = room<Index>(n, 1);
    const double plain = time(a, work, [&] {
      lu_factor(context_, work, pivots.view().col(0)).require_ok();
      copy(context_, b, x), lu_solve(context_, lu_factors(work, pivots.view().col(0)), x);
    });
    for (const Updates updates : {Updates::half, Updates::tf32}) {
      MixedOutcome outcome;
      const double ours = time(b, x, [&] { outcome = solve_mixed(context_, a, b, x, {.updates = updates}); });
      require_accurate(a, x, b);
      print(fmt::format("Mixed solve {}, {}: {} steps, {} of GMRES{}", n, updates == Updates::half ? "f16" : "tf32",
                        outcome.steps, outcome.gmres_steps, outcome.fallback == Fallback::none ? "" : ", fell back"),
            2 * std::pow(n, 3) / 3, ours, plain);
    }
  }

 private:
  template <class T>
  Matrix<T> room(Index rows, Index cols) const {
    return Matrix<T>::uninitialized({rows, cols}, context_.device());
  }

  Matrix<double> random(Index rows, Index cols) const {
    Matrix<double> a = room<double>(rows, cols);
    fill_random(context_, a, cols);
    return a;
  }

  /// The best of three runs, of which the first also loads the kernels. Each starts from a fresh copy.
  double time(const Matrix<double>& fresh, Matrix<double>& work, FunctionRef<void()> run) const {
    double best = std::numeric_limits<double>::infinity();
    for (int k = 0; k < 3; ++k) {
      copy(context_, fresh, work), context_.synchronize();
      best = std::min(best, time_once([&] { run(), context_.synchronize(); }));
    }
    return best;
  }

  void require_accurate(const auto& a, const Matrix<double>& x, const Matrix<double>& b) const {
    require(backward_error(context_, a, x, b) < 30 * unit_roundoff<double>, "the answer is wrong");
  }

  void check(const auto& a, const auto& solve) const {
    const Matrix<double> b = random(a.rows(), 1);
    Matrix<double> x = to_array(context_, b);
    solve(x);
    require_accurate(a, x, b);
  }

  static void print(const std::string& title, double operations, double ours, double theirs) {
    fmt::print("| {} | {:.2f} | {} |\n", title, 1e-12 * operations / ours,
               theirs > 0 ? fmt::format("{:.2f} | {:.2f}", 1e-12 * operations / theirs, theirs / ours) : "|");
    std::fflush(stdout);
  }

  Index n_;
  Context context_{{.device = Device::gpu()}};
};

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) try {
  const tilework::Index n = count > 1 ? std::stol(arguments[1]) : 16384;
  if (count > 2 || n < 1 || n > 1 << 20) throw tilework::Error("usage: bench_gpu_solvers [the side of the matrices]");
  const tilework::bench::Race race(n);
  fmt::print("| TFLOP/s in f64 | Tilework | Rival | Ratio |\n|---|---|---|---|\n");
  race.factorizations(), race.batches(), race.mixed();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
