// A grid of ranks as the `Machine` of <tilework/linalg/detail/solve_policy.hpp>.
#pragma once

#include <tilework/dist/blas.hpp>
#include <tilework/dist/linalg.hpp>
#include <tilework/linalg/detail/solve_policy.hpp>

#include "dist/factor/diagonal.hpp"
#include "dist/redistribute/mirror.hpp"
#include "dist/redistribute/replicated.hpp"

namespace tilework::dist {

/// The system lies on the hosts, and only the factors on the workers' device.
template <Scalar T>
class GridMachine {
 public:
  using Input = dist::View<const T>;
  using View = dist::View<T>;
  static constexpr bool has_ldl = false, has_bands = false;

  struct Array : Matrix<T> {
    Array(const GridMachine& machine, Index rows, Index cols)
        : Matrix<T>(machine.grid_, {rows, cols}, machine.block_) {}
  };

  class Factors {
   public:
    Factors(const GridMachine& machine, const Input& a, const linalg::SolvePlan& plan)
        : plan_(plan),
          matrix_(to_array(a, machine.worker_)),
          pivots_(a.rows()),
          scales_(a.rows()),
          outcome(factor(machine)) {}

    void solve(const View& b, Transpose transpose) const {
      if (b.grid().context().device() == matrix_.grid().context().device()) return solve_there(b, transpose);
      const Matrix<T> there = to_array(b, matrix_.grid().context());
      solve_there(there, transpose);
      redistribute(there, b);
    }

   private:
    Outcome factor(const GridMachine& machine) {
      const FactorOptions& options = machine.options_.factoring;
      if (plan_.method == SolveMethod::lu) return lu_factor(matrix_, pivots_, options);
      if (plan_.method == SolveMethod::cholesky) return cholesky_factor(lower(matrix_), options);
      if (plan_.method == SolveMethod::qr) qr_factor(matrix_, scales_, options);
      return find_zero<T>(matrix_);
    }

    void solve_there(const View& b, Transpose transpose) const {
      if (plan_.method == SolveMethod::lu) return lu_solve<T>(matrix_, pivots_, b, transpose);
      if (plan_.method == SolveMethod::cholesky) return cholesky_solve<T>(lower(matrix_), b);
      const bool is_qr = plan_.method == SolveMethod::qr, is_adjoint = transpose != Transpose::none;
      const Triangular<const T> triangle = is_qr || plan_.widths.below == 0 ? upper(matrix_) : lower(matrix_);
      if (is_qr && !is_adjoint) apply_q<T>(matrix_, scales_, b, Transpose::adjoint);
      solve_triangular<T>(is_adjoint ? triangle.adjoint() : triangle, b);
      if (is_qr && is_adjoint) apply_q<T>(matrix_, scales_, b);
    }

    linalg::SolvePlan plan_;
    Matrix<T> matrix_;
    Vector<Index> pivots_;
    Vector<T> scales_;

   public:
    const Outcome outcome;
  };

  GridMachine(const Input& a, const Context& worker, const SolveOptions& options)
      : grid_(a.grid()), block_(a.row_axis().block), worker_(worker), options_(options) {}

  const Context& host() const { return grid_.context(); }
  void for_each_block(const auto& a, const auto& visit) const { a.for_each_block(visit); }
  template <class Number>
  void keep_largest(std::vector<Number>& numbers) const {
    grid_.everyone().all_reduce(numbers, numbers, Operation::max);
  }

  void copy(const Input& from, const View& to) const { redistribute(from, to); }
  void gemm(const Input& a, const Input& b, const View& c, T alpha, T beta) const {
    dist::gemm(a, b, c, {alpha, beta});
  }
  /// to += from, for two matrices with the same distribution.
  void add(const Input& from, const View& to) const {
    for (Index j = 0; j < to.local().cols(); ++j)
      unchecked::add_scaled<T>(host(), 1, from.local().col(j), to.local().col(j));
  }
  void with_vector(const MatrixView<T>& x, const auto& work) const {
    change_replicated<T>(x, Array(*this, x.rows(), 1), work);
  }

  std::vector<double> column_sums(const Input& a) const { return detail::column_norms(a, 1); }

  /// Each bandwidth is reported as 0 or as full: without a band solver, only triangular structure matters.
  Bandwidths bandwidths(const Input& a) const {
    std::vector<Index> widths(2);
    a.for_each_block([&](const MatrixView<const T>& block, Indices<2> origin) {
      if (widths[0] > 0 && widths[1] > 0) return;
      tilework::linalg::for_each_element(linalg::OnHost(), block, [&](Index i, Index j, T x) {
        const Index distance = origin[0] + i - origin[1] - j;
        if (x != T{} && distance != 0) widths[distance > 0 ? 0 : 1] = a.rows() - 1;
      });
    });
    keep_largest(widths);
    return {widths[0], widths[1]};
  }

  bool has_small_row(const Input& a, double threshold) const {
    std::vector<double> sizes(a.rows());
    a.for_each_block([&](const MatrixView<const T>& block, Indices<2> origin) {
      for (Index i = 0; i < block.rows(); ++i) {
        double& size = sizes[origin[0] + i];
        for (Index j = 0; j < block.cols() && size <= threshold; ++j)
          size = std::max<double>(size, magnitude(block(i, j)));
      }
    });
    keep_largest(sizes);
    return std::ranges::any_of(sizes, [&](double size) { return 0 < size && size <= threshold; });
  }

  std::vector<double> diagonal_sizes(const Input& a) const {
    std::vector<double> sizes(a.rows());
    a.for_each_block([&](const MatrixView<const T>& block, Indices<2> origin) {
      const Index end = std::min(origin[0] + block.rows(), origin[1] + block.cols());
      for (Index i = std::max(origin[0], origin[1]); i < end; ++i)
        sizes[i] = magnitude(block(i - origin[0], i - origin[1]));
    });
    keep_largest(sizes);
    return sizes;
  }

  void search(const Input& a, linalg::AsymmetrySearch<T>& search) const {
    compare_with_mirror<T>(a, [&](const Input& strip, const Input& images, Index first) {
      std::vector<MatrixView<const T>> mirrored;
      images.for_each_block([&](const MatrixView<const T>& block, Indices<2>) { mirrored.push_back(block); });
      auto image = mirrored.begin();
      strip.for_each_block([&](const MatrixView<const T>& block, Indices<2> origin) {
        tilework::linalg::for_each_element(linalg::OnHost(), block, [&](Index i, Index j, T x) {
          const Index row = first + origin[0] + i, col = first + origin[1] + j;
          if (row >= col) search.compare(row, col, x, (*image)(i, j));
        });
        ++image;
      });
      agree_on_worst(search);
      return !search.may_stop();
    });
  }

  void add_up(std::vector<double>& sums) const { grid_.everyone().all_reduce(sums, sums, Operation::sum); }

 private:
  void agree_on_worst(linalg::AsymmetrySearch<T>& search) const {
    const mpi::Communicator& ranks = grid_.everyone();
    std::vector<double> ratio{search.worst_ratio};
    keep_largest(ratio);
    std::vector<int> holder{search.worst_ratio == ratio[0] ? ranks.rank() : 0};
    keep_largest(holder);
    std::array worst{search.worst};
    ranks.broadcast(worst, holder[0]);
    search.worst_ratio = ratio[0];
    search.worst = worst[0];
  }

  Grid grid_;
  Index block_;
  const Context& worker_;
  const SolveOptions& options_;
};

/// Least squares, for operands on the hosts that are not empty.
template <Scalar T>
SolveReport fit(const GridMachine<T>& machine, const Context& worker, const View<const T>& a, const View<const T>& b,
                const View<T>& x, const SolveOptions& options);

}  // namespace tilework::dist
