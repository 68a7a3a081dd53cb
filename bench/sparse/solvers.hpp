// Tilework and its rivals behind one interface. The rivals are loaded at run time, and have their default settings but
// for those that their manuals advise for the kind of matrix.
#pragma once

#include <dlfcn.h>
#if TILEWORK_HAS_SUITESPARSE
#include <cholmod.h>
#include <umfpack.h>
#endif

#include <tilework/sparse.hpp>

#include "measure.hpp"

namespace tilework::bench {

enum class Kind { definite, indefinite, general };

struct SparseSolver {
  SparseSolver() = default;
  SparseSolver(const SparseSolver&) = delete;
  SparseSolver& operator=(const SparseSolver&) = delete;
  virtual ~SparseSolver() = default;

  /// Orders, factors, solves, and frees the factors.
  virtual void solve_from_scratch(const Vector<double>& b, Vector<double>& x) {
    analyse();
    factor();
    solve(b, x);
    release();
  }
  virtual void analyse() = 0;
  virtual void factor() = 0;
  virtual void solve(const Vector<double>& b, Vector<double>& x) = 0;
  virtual void release() = 0;
};

class OurSolver : public SparseSolver {
 public:
  explicit OurSolver(const SparseView<double>& a) : a_(a) {}

  void solve_from_scratch(const Vector<double>& b, Vector<double>& x) override {
    solve_system(default_context(), a_, b, x).require_ok();
  }
  void analyse() override { factors_.emplace(default_context(), a_); }
  void factor() override { factors_->refactor(a_).require_ok(); }
  void solve(const Vector<double>& b, Vector<double>& x) override { factors_->solve_into(b, x); }
  void release() override { factors_.reset(); }

 private:
  SparseView<double> a_;
  std::optional<SparseFactors<double>> factors_;
};

/// With 32-bit pointers and indices.
struct RivalsMatrix {
  /// `keeps(line, index)` chooses the entries.
  RivalsMatrix(const SparseView<double>& a, Compression compression, const auto& keeps)
      : n(static_cast<int>(a.rows())) {
    const SparseMatrix<double> sorted = to_sparse(a, compression);
    for (int line = 0; line < n; ++line) {
      for (Index k = sorted.pointers()[line]; k < sorted.pointers()[line + 1]; ++k) {
        if (!keeps(line, sorted.indices()[k])) continue;
        indices.push_back(static_cast<int>(sorted.indices()[k]));
        values.push_back(sorted.values()[k]);
      }
      pointers.push_back(static_cast<int>(indices.size()));
    }
  }

  int n;
  std::vector<int> pointers{0}, indices;
  std::vector<double> values;
};

inline void* load_symbol(const std::string& library, const char* name) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  require(handle != nullptr, "cannot load " + library);
  return dlsym(handle, name);
}

class Pardiso : public SparseSolver {
 public:
  Pardiso(const std::string& library, const SparseView<double>& a, Kind kind)
      : pardiso_(reinterpret_cast<decltype(pardiso_)>(load_symbol(library, "pardiso"))),
        type_(kind == Kind::definite     ? 2
              : kind == Kind::indefinite ? -2
                                         : 11),
        a_(with_diagonal(a, kind), Compression::rows,
           [&](Index row, Index col) { return kind == Kind::general || col >= row; }) {
    reinterpret_cast<void (*)(void*, const int*, int*)>(load_symbol(library, "pardisoinit"))(handle_.data(), &type_,
                                                                                             settings_.data());
    settings_[1] = 3;                                                 // Nested dissection on threads.
    settings_[34] = 1;                                                // Indices count from 0.
    if (kind == Kind::indefinite) settings_[10] = settings_[12] = 1;  // Scaling and matching.
  }

  void analyse() override { run(11); }
  void factor() override { run(22); }
  void solve(const Vector<double>& b, Vector<double>& x) override { run(33, b.data(), x.data()); }
  void release() override { run(-1); }

 private:
  /// A symmetric matrix must store its whole diagonal.
  static SparseMatrix<double> with_diagonal(const SparseView<double>& a, Kind kind) {
    std::vector<Triplet<double>> entries;
    a.for_each_entry([&](Index i, Index j, double value) { entries.push_back({i, j, value}); });
    for (Index i = 0; i < a.rows() && kind != Kind::general; ++i) entries.push_back({i, i, 0});
    return SparseMatrix<double>::from_triplets(a.extents(), entries);
  }

  void run(int phase, const double* b = nullptr, double* x = nullptr) {
    const int one = 1;
    const int quiet = 0;
    int error = 0;
    pardiso_(handle_.data(), &one, &one, &type_, &phase, &a_.n, a_.values.data(), a_.pointers.data(), a_.indices.data(),
             nullptr, &one, settings_.data(), &quiet, b, x, &error);
    require(error == 0, fmt::format("PARDISO gave error {}", error));
  }

  void (*pardiso_)(void*, const int*, const int*, const int*, const int*, const int*, const double*, const int*,
                   const int*, int*, const int*, int*, const int*, const double*, double*, int*);
  int type_;
  RivalsMatrix a_;
  std::array<void*, 64> handle_{};
  std::array<int, 64> settings_{};
};

#if TILEWORK_HAS_SUITESPARSE
/// Looked up once, so that the time is not counted against the rival.
#define TILEWORK_LOADED(name)                                                                     \
  [this] {                                                                                        \
    static const auto function = reinterpret_cast<decltype(&name)>(load_symbol(library_, #name)); \
    return function;                                                                              \
  }()

class Cholmod : public SparseSolver {
 public:
  Cholmod(const std::string& folder, const SparseView<double>& a)
      : library_(folder + "/libcholmod.so"),
        a_(a, Compression::columns, [](Index col, Index row) { return row <= col; }) {
    TILEWORK_LOADED(cholmod_start)(&common_);
    matrix_.nrow = matrix_.ncol = a_.n;
    matrix_.nzmax = a_.values.size();
    matrix_.p = a_.pointers.data();
    matrix_.i = a_.indices.data();
    matrix_.x = a_.values.data();
    matrix_.stype = matrix_.sorted = matrix_.packed = 1;
    matrix_.xtype = CHOLMOD_REAL;
  }

  void analyse() override { factor_ = TILEWORK_LOADED(cholmod_analyze)(&matrix_, &common_); }
  void factor() override { TILEWORK_LOADED(cholmod_factorize)(&matrix_, factor_, &common_); }
  void solve(const Vector<double>& b, Vector<double>& x) override {
    const auto n = static_cast<std::size_t>(a_.n);
    cholmod_dense side{n, 1, n, n, const_cast<double*>(b.data()), nullptr, CHOLMOD_REAL, CHOLMOD_DOUBLE};
    cholmod_dense* solution = TILEWORK_LOADED(cholmod_solve)(CHOLMOD_A, factor_, &side, &common_);
    std::copy_n(static_cast<const double*>(solution->x), n, x.data());
    TILEWORK_LOADED(cholmod_free_dense)(&solution, &common_);
  }
  void release() override { TILEWORK_LOADED(cholmod_free_factor)(&factor_, &common_); }

 private:
  std::string library_;
  RivalsMatrix a_;
  cholmod_common common_{};
  cholmod_sparse matrix_{};
  cholmod_factor* factor_ = nullptr;
};

class Umfpack : public SparseSolver {
 public:
  Umfpack(const std::string& folder, const SparseView<double>& a)
      : library_(folder + "/libumfpack.so"), a_(a, Compression::columns, [](Index, Index) { return true; }) {
    TILEWORK_LOADED(umfpack_di_defaults)(settings_.data());
    settings_[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;  // Minimum degree, and METIS too if that leaves much fill.
  }

  void analyse() override {
    TILEWORK_LOADED(umfpack_di_symbolic)
    (a_.n, a_.n, a_.pointers.data(), a_.indices.data(), a_.values.data(), &symbolic_, settings_.data(), nullptr);
  }
  void factor() override {
    TILEWORK_LOADED(umfpack_di_free_numeric)(&numeric_);
    TILEWORK_LOADED(umfpack_di_numeric)
    (a_.pointers.data(), a_.indices.data(), a_.values.data(), symbolic_, &numeric_, settings_.data(), nullptr);
  }
  void solve(const Vector<double>& b, Vector<double>& x) override {
    TILEWORK_LOADED(umfpack_di_solve)
    (UMFPACK_A, a_.pointers.data(), a_.indices.data(), a_.values.data(), x.data(), b.data(), numeric_, settings_.data(),
     nullptr);
  }
  void release() override {
    TILEWORK_LOADED(umfpack_di_free_numeric)(&numeric_);
    TILEWORK_LOADED(umfpack_di_free_symbolic)(&symbolic_);
  }

 private:
  std::string library_;
  RivalsMatrix a_;
  std::array<double, UMFPACK_CONTROL> settings_{};
  void *symbolic_ = nullptr, *numeric_ = nullptr;
};
#endif

}  // namespace tilework::bench
