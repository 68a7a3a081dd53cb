// One solve on all the ranks of a job, by us or by ScaLAPACK on the same local arrays; or on the threads of one
// process.
#include <sstream>

#include <dlfcn.h>

#include <tilework/dist.hpp>
#include <tilework/linalg/cholesky.hpp>

#include "measure.hpp"

namespace tilework::bench {
namespace {

void* symbol(const std::string& name) {
  void* const address = dlsym(RTLD_DEFAULT, name.c_str());
  require(address != nullptr, name + " is not loaded");
  return address;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(symbol(name))(arguments...);
}

class System {
 public:
  System(bool is_lu, int n, int grid_rows, std::optional<Index> block)
      : is_lu_(is_lu),
        n_(n),
        grid_(mpi::world(), {grid_rows, mpi::world().size() / grid_rows}),
        a_(grid_, {n, n}, block),
        x_(grid_, {n, 1}, a_.row_axis().block) {}

  /// GFLOP/s.
  double rate(FunctionRef<void(System&)> solve) {
    fill();
    grid_.everyone().barrier();
    const double seconds = time_once([&] {
      solve(*this);
      grid_.everyone().barrier();
    });
    const dist::Matrix<double> solution = dist::to_array(x_);
    fill();
    dist::gemm(a_, solution, x_, {-1, 1});
    require(dist::infinity_norm(x_) <
                16 * unit_roundoff<double> * n_ * dist::infinity_norm(a_) * dist::infinity_norm(solution),
            "the answer is wrong");
    return 1e-9 * (is_lu_ ? 2 : 1) * std::pow(n_, 3) / 3 / seconds;
  }

  void on_ranks() {
    Vector<Index> pivots(n_);
    (is_lu_ ? dist::lu_factor(a_, pivots) : dist::cholesky_factor(lower(a_))).require_ok();
    if (is_lu_) {
      dist::lu_solve(a_, pivots, x_);
    } else {
      dist::cholesky_solve(lower(a_), x_);
    }
  }

  void on_threads() {
    const Context& context = grid_.context();
    Vector<Index> pivots(n_);
    (is_lu_ ? lu_factor(context, a_.local(), pivots) : cholesky_factor(context, lower(a_.local()))).require_ok();
    if (is_lu_) {
      lu_solve(context, lu_factors(a_.local(), pivots), x_.local());
    } else {
      cholesky_solve(context, lower(a_.local()), x_.local());
    }
  }

  void by_scalapack() {
    int context = 0, info = 0;
    call("Cblacs_get", -1, 0, &context);
    call("Cblacs_gridinit", &context, "Row", grid_.rows(), grid_.cols());
    const int one = 1, block = static_cast<int>(a_.row_axis().block), leading = static_cast<int>(a_.local().rows());
    const int of_a[]{1, context, n_, n_, block, block, 0, 0, leading},
        of_x[]{1, context, n_, 1, block, block, 0, 0, leading};
    std::vector<int> pivots(n_ + block);
    double *const a = a_.local().data(), *const x = x_.local().data();
    if (is_lu_) {
      call("pdgesv_", &n_, &one, a, &one, &one, of_a, pivots.data(), x, &one, &one, of_x, &info);
    } else {
      call("pdposv_", "L", &n_, &one, a, &one, &one, of_a, x, &one, &one, of_x, &info, std::size_t{1});
    }
    require(info == 0, "ScaLAPACK failed");
  }

 private:
  /// For Cholesky, an element depends on the sum of its row and column alone.
  void fill() {
    dist::fill_random(x_, 2);
    if (is_lu_) return dist::fill_random(a_, 1);
    const Matrix<double> values = random_input<double>(Index{2} * n_, 1, 1);
    a_.for_each_block([&](const MatrixView<double>& block, Indices<2> at) {
      for (Index j = 0; j < block.cols(); ++j) {
        for (Index i = 0; i < block.rows(); ++i)
          block(i, j) = at[0] + i == at[1] + j ? n_ : values(at[0] + i + at[1] + j, 0);
      }
    });
  }

  bool is_lu_;
  int n_;
  dist::Grid grid_;
  dist::Matrix<double> a_, x_;
};

/// `blocks` is a list with commas, in which 0 is our own choice. The best counts.
double best_rate(const Arguments& words) {
  const std::string& who = words[0];
  for (const char* library : std::array<const char*, 2>{std::getenv("BENCH_OPENBLAS"), "libscalapack-openmpi.so"}) {
    if (who == "scalapack" && (library == nullptr || dlopen(library, RTLD_NOW | RTLD_GLOBAL) == nullptr))
      throw Error("ScaLAPACK or BENCH_OPENBLAS cannot be loaded");
  }
  double best = 0;
  std::istringstream blocks(words[4]);
  for (std::string block; std::getline(blocks, block, ',');) {
    System system(words[1] == "lu", std::stoi(words[2]), std::stoi(words[3]),
                  block == "0" ? std::nullopt : std::optional<Index>(std::stol(block)));
    best = std::max(best, system.rate(std::mem_fn(who == "scalapack" ? &System::by_scalapack
                                                  : who == "threads" ? &System::on_threads
                                                                     : &System::on_ranks)));
  }
  return best;
}

}  // namespace

// The current OpenBLAS that PyPI has puts a prefix on its names, so these give ScaLAPACK its routines. Every argument
// is an address or a length, and none has more than 15.
#define TILEWORK_FORWARD(Result, name)                                                                                 \
  extern "C" TILEWORK_API Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, \
                                      void* j, void* k, void* l, void* m, void* n, void* o) {                          \
    static const auto routine = reinterpret_cast<decltype(&name)>(symbol("scipy_" #name));                             \
    return routine(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);                                                       \
  }

TILEWORK_FORWARD(void, dgemm_)
TILEWORK_FORWARD(void, dtrsm_)
TILEWORK_FORWARD(void, dsyrk_)
TILEWORK_FORWARD(void, dgemv_)
TILEWORK_FORWARD(void, dtrsv_)
TILEWORK_FORWARD(void, dger_)
TILEWORK_FORWARD(void, dswap_)
TILEWORK_FORWARD(void, dscal_)
TILEWORK_FORWARD(void, dcopy_)
TILEWORK_FORWARD(void, daxpy_)
TILEWORK_FORWARD(void, dlacpy_)
TILEWORK_FORWARD(int, idamax_)
TILEWORK_FORWARD(double, ddot_)

}  // namespace tilework::bench

int main(int count, char** words) {
  if (tilework::mpi::world().rank() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) return 1;
  return tilework::bench::report({words, words + count}, 5, "ranks|threads|scalapack lu|cholesky N GRID_ROWS BLOCKS",
                                 tilework::bench::best_rate);
}
