// Norms and comparisons. They read each element once, on the host.
#include <cfloat>

#include <tilework/blas/norm.hpp>
#include <tilework/dist/blas.hpp>

#include "dist/redistribute/mirror.hpp"

namespace tilework::dist {
namespace {

/// Calls `visit(row, col, element)` on this rank's part, in the order of its memory.
template <Scalar T, class Visit>
void for_each_element(const View<const T>& a, const Visit& visit) {
  a.for_each_block([&](MatrixView<const T> block, Indices<2> origin) {
    const tilework::Matrix<T> fetched =
        block.device().is_gpu() ? to_host(a.grid().context(), block) : tilework::Matrix<T>();
    if (block.device().is_gpu()) block = fetched.view();
    const bool by_rows = std::abs(block.col_stride()) < std::abs(block.row_stride());
    for (Index slow = 0; slow < block.extent(by_rows ? 0 : 1); ++slow) {
      for (Index fast = 0; fast < block.extent(by_rows ? 1 : 0); ++fast) {
        const Index i = by_rows ? slow : fast, j = by_rows ? fast : slow;
        visit(origin[0] + i, origin[1] + j, block(i, j));
      }
    }
  });
}

}  // namespace

template <Scalar T>
std::vector<double> detail::column_norms(const View<const T>& a, int p, std::optional<Triangle> triangle) {
  std::vector<double> sums, units;
  const bool is_quick = p == 1 && !triangle && a.local().device().is_cpu();
  as_team(a.grid().everyone(), [&](Team& team) {
    team.run_locally([&] {
      sums.resize(a.cols());
      units.resize(p == 2 ? a.cols() : 0);
    });
    team.agree();
    const auto fold = [&](std::vector<double>& totals, Operation operation, const auto& add) {
      team.run_locally([&] {
        for_each_element(a, [&](Index i, Index j, T x) {
          if (!triangle || (*triangle == Triangle::lower ? i >= j : i <= j)) add(j, static_cast<double>(std::abs(x)));
        });
      });
      team.ranks().all_reduce(totals, totals, operation);
    };
    if (is_quick) {
      team.run_locally([&] {
        const std::vector<Real<T>> own = column_sums(a.grid().context(), a.local());
        for (const Run& run : a.col_axis().runs(a.grid().col()))
          std::copy_n(&own[run.local], run.count, &sums[run.first]);
      });
      team.ranks().all_reduce(sums, sums, Operation::sum);
      return;
    }
    if (p == 1) return fold(sums, Operation::sum, [&](Index j, double size) { sums[j] += size; });
    fold(units, Operation::max, [&](Index j, double size) { units[j] = std::max(units[j], std::min(size, DBL_MAX)); });
    fold(sums, Operation::sum, [&](Index j, double size) { sums[j] += size == 0 ? 0 : std::pow(size / units[j], 2); });
    for (Index j = 0; j < a.cols(); ++j) sums[j] = units[j] * std::sqrt(sums[j]);
  });
  return sums;
}

template <Scalar T>
double detail::one_norm(const View<const T>& a) {
  return largest_of(column_norms(a, 1));
}

template <Scalar T>
bool detail::is_hermitian(const View<const T>& a) {
  if (a.rows() != a.cols()) return false;
  std::array is_equal{true};
  compare_with_mirror<T>(a, [&](const View<const T>& strip, const View<const T>& images, Index /*first*/) {
    const T* const own = strip.local().data();
    is_equal[0] =
        std::equal(own, own + strip.local().size(), images.local().data(), [](T x, T y) { return x == conjugate(y); });
    a.grid().everyone().all_reduce(is_equal, is_equal, Operation::logical_and);
    return is_equal[0];
  });
  return is_equal[0];
}

template <Scalar T>
void make_hermitian(const View<T>& a) {
  const Matrix<T> adjoint(a.grid(), a.row_axis(), a.col_axis());
  redistribute(a.adjoint(), adjoint);
  for (const Run& cols : a.col_axis().runs(a.grid().col())) {
    for (const Run& rows : a.row_axis().runs(a.grid().row())) {
      for (Index j = 0; j < cols.count; ++j) {
        for (Index i = 0; i < rows.count && rows.first + i <= cols.first + j; ++i) {
          const T image = adjoint.local()(rows.local + i, cols.local + j);
          a.local()(rows.local + i, cols.local + j) = rows.first + i == cols.first + j ? std::real(image) : image;
        }
      }
    }
  }
}

TILEWORK_INSTANTIATE(make_hermitian)
TILEWORK_INSTANTIATE(detail::column_norms)
TILEWORK_INSTANTIATE(detail::one_norm)
TILEWORK_INSTANTIATE(detail::is_hermitian)

}  // namespace tilework::dist
