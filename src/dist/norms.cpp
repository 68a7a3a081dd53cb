// Norms and comparisons. They read each element once, on the host.
#include <cfloat>

#include <tilework/dist/blas.hpp>

#include "blas/column_sizes.hpp"
#include "dist/mover.hpp"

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
  as_team(a.grid().everyone(), [&](Team& team) {
    team.alone([&] { sums.resize(a.cols()), units.resize(p == 2 ? a.cols() : 0); });
    team.agree();
    const auto fold = [&](std::vector<double>& totals, Operation operation, const auto& add) {
      team.alone([&] {
        for_each_element(a, [&](Index i, Index j, T x) {
          if (!triangle || (*triangle == Triangle::lower ? i >= j : i <= j)) add(j, static_cast<double>(std::abs(x)));
        });
      });
      team.ranks().all_reduce(totals, totals, operation);
    };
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

// Each strip of columns is compared, from its diagonal down, with the rows that mirror it.
template <Scalar T>
bool detail::is_hermitian(const View<const T>& a) {
  if (a.rows() != a.cols()) return false;
  constexpr Index strip = 256;
  std::array is_equal{true};
  as_team(a.grid().everyone(), [&](Team& team) {
    const Index most = a.local().rows() * std::min(a.local().cols(), strip);
    Vector<T> for_own = team.allocate<T>(most, {}), for_image = team.allocate<T>(most, {});
    Mover<T> mover(team);
    for (Index first = 0; first < a.cols() && is_equal[0]; first += strip) {
      const Index width = std::min(strip, a.cols() - first);
      const View<const T> columns = a.col_range(first, width).rows_from(first),
                          rows = a.transposed().col_range(first, width).rows_from(first);
      const auto [m, n] = columns.local().extents();
      const MatrixView<T> own = matrix_in(for_own, m, n), image = matrix_in(for_image, m, n);
      mover.move(Placement::of(columns), columns.local(), Placement::of(columns), own);
      mover.move(Placement::of(rows), rows.local(), Placement::of(columns), image);
      is_equal[0] =
          std::equal(own.data(), own.data() + own.size(), image.data(), [](T x, T y) { return x == conjugate(y); });
      team.ranks().all_reduce(is_equal, is_equal, Operation::logical_and);
    }
  });
  return is_equal[0];
}

TILEWORK_INSTANTIATE(detail::column_norms)
TILEWORK_INSTANTIATE(detail::one_norm)
TILEWORK_INSTANTIATE(detail::is_hermitian)

}  // namespace tilework::dist
