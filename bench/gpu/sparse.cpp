// Sparse products on the GPU beside cuSPARSE, and whole iterations, in f64.
#include "gpu/table.hpp"
#include "gpu/vendor.hpp"
#include "sparse/problems.hpp"

namespace tilework::bench {
namespace {

/// Row i has about n / (i + 1) entries, as the hubs of a network have.
SparseMatrix<double> network(Index n) {
  Entries entries;
  for (Index i = 0; i < n; ++i) {
    for (Index j = i % 7; j < n; j += i + 1) entries.push_back({i, j, 1.0 / static_cast<double>(1 + j % 5)});
  }
  return SparseMatrix<double>::from_triplets({n, n}, entries);
}

template <class I>
Vector<int> narrowed_on(const Context& context, const I* items, Index count) {
  const std::vector<int> narrow(items, items + count);
  return to_array(context, vector_view(narrow.data(), count));
}

class Cusparse {
 public:
  Cusparse(const Context& context, const SparseMatrix<double>& a, const double* x, double* y)
      : call_(context, "libcusparse", "cusparse", ""),
        pointers_(a.pointers().visit([&](const auto* p) { return narrowed_on(context, p, a.rows() + 1); })),
        indices_(a.indices().visit([&](const auto* p) { return narrowed_on(context, p, a.entries()); })),
        values_(to_array(context, vector_view(a.values().data(), a.entries()))) {
    const VendorLibrary make("libcusparse", "cusparseCreate");
    make("Csr", &a_, a.rows(), a.cols(), a.entries(), pointers_.data(), indices_.data(), values_.data(), index_32,
         index_32, from_zero, real_64);
    make("DnVec", &x_, a.cols(), x, real_64);
    make("DnVec", &y_, a.rows(), y, real_64);
    std::size_t bytes = 0;
    call_("SpMV_bufferSize", not_transposed, &one, a_, x_, &zero, y_, real_64, usual_algorithm, &bytes);
    buffer_ = Vector<std::byte>::uninitialized({static_cast<Index>(bytes) + 1}, context.device());
  }

  void multiply() { call_("SpMV", not_transposed, &one, a_, x_, &zero, y_, real_64, usual_algorithm, buffer_.data()); }

 private:
  // NVIDIA's enumerations.
  static constexpr int index_32 = 2, from_zero = 0, real_64 = 1, not_transposed = 0, usual_algorithm = 0;
  static constexpr double one = 1, zero = 0;

  VendorHandle call_;
  Vector<int> pointers_, indices_;
  Vector<double> values_;
  Vector<std::byte> buffer_;
  void *a_ = nullptr, *x_ = nullptr, *y_ = nullptr;
};

Times race_product(const Context& context, const SparseMatrix<double>& given) {
  const SparseMatrix<double> a = to_sparse(given, Compression::rows);
  const Matrix<double> on_host = random_input<double>(a.cols(), 1, 1), x = to_array(context, on_host);
  Matrix<double> y = to_array(context, on_host);
  const LinearOperator<double> ours = to_operator(context, a);
  std::optional<Cusparse> theirs;
  if (has_rivals()) theirs.emplace(context, a, x.data(), y.data());
  const Times times = race(
      context, [&] { ours.apply(x.view(), y.view()); }, theirs ? Work([&] { theirs->multiply(); }) : nullptr);
  const double error = solution_error(default_context(), a, on_host, to_host(context, y));
  require(error * static_cast<double>(a.rows()) < 1e-13, "the product is wrong");
  return {times.ours / static_cast<double>(a.entries()), times.theirs / static_cast<double>(a.entries())};
}

/// The rival is our own solver on the CPU. Each time includes building the preconditioner.
Times race_solve(const Context& context, const SparseMatrix<double>& a, Preconditioner preconditioner) {
  const Matrix<double> b = random_input<double>(a.rows(), 1, 1);
  Matrix<double> x(a.rows(), 1);
  const auto seconds_on = [&](const Context& where) {
    const IterativeReport report = solve_iteratively(where, a, b, x, {KrylovMethod::cg, preconditioner, 1e-8});
    report.require_ok();
    require(solution_error(default_context(), a, x, b) * static_cast<double>(a.rows()) < 1e-7, "the solution is wrong");
    return report.seconds;
  };
  return {std::min(seconds_on(context), seconds_on(context)), seconds_on(default_context())};
}

void fill_table(const Context& context, Index side, Table& table) {
  require(side >= 3 && side <= 400, "the side must be from 3 to 400");
  table.start("10⁹ entries/s, and ms for one entry", "cuSPARSE");
  const std::string cube = fmt::format("cube:{}", side);
  for (const std::string& name : {cube, fmt::format("solid:{}", side / 3)})
    table.row("Product, " + name, 1e-9, [&] { return race_product(context, sparse_problem(name)); });
  table.row("Product, network", 1e-9, [&] { return race_product(context, network(side * side * side / 4)); });
  table.start("Solves/s", "Our CPU");
  for (const auto& [name, preconditioner] : {std::pair{"Jacobi", Preconditioner::jacobi},
                                             {"incomplete Cholesky", Preconditioner::incomplete_cholesky},
                                             {"multigrid", Preconditioner::multigrid}}) {
    table.row(fmt::format("CG with {}, {}", name, cube), 1,
              [&, chosen = preconditioner] { return race_solve(context, sparse_problem(cube), chosen); });
  }
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) {
  return tilework::bench::tabulate({arguments, arguments + count}, "the side of a cube", tilework::bench::fill_table);
}
