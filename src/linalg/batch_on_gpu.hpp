// Batches on a GPU, once they have been checked. Members of like size share a launch, and one that is large enough to
// need the whole GPU goes through the usual routines.
#pragma once

#include "linalg/batch_plan.hpp"
#include "linalg/gpu_kernels.hpp"
#include "runtime/context_state.hpp"

namespace tilework::gpu {

/// A batch for kernels. Making one from a list waits for the GPU.
template <class T>
class Table : public Members<std::remove_const_t<T>> {
  using View = MatrixView<const T>;

 public:
  Table(const Context& context, const Batch<T>& batch) : context_(context), batch_(batch) {
    if (!batch.is_list() || !batch.pointers().empty()) {
      this->first = batch.at(batch.whole().data());
      this->pointers = batch.pointers().data();
      this->spacing = batch.is_list() ? batch.pointers().stride(0) : batch.whole().stride(2);
      return;
    }
    std::vector<View> views(batch.size());
    Indices<2> most{};
    for (Index k = 0; k < batch.size(); ++k) {
      views[k] = batch[k];
      most = {std::max(most[0], views[k].rows()), std::max(most[1], views[k].cols())};
    }
    View* const there = list_.emplace(context, batch.size()).data();
    unchecked::copy(context, vector_view(views.data(), batch.size()),
                    vector_view(there, batch.size(), 1, context.device()));
    this->first = {nullptr, most, {}};
    this->list = there;
  }

  /// For the host's use.
  MatrixView<T> operator[](Index k) const {
    if (batch_.pointers().empty()) return batch_[k];
    if (fetched_.empty()) fetched_ = batch_.members(context_);
    return fetched_[k];
  }

 private:
  const Context& context_;
  Batch<T> batch_;
  std::optional<Scratch<View>> list_;
  mutable std::vector<MatrixView<T>> fetched_;
};

/// Each queues what its namesake in `batched` does.
template <Scalar T>
struct Batched {
  using Outcomes = batched::Outcomes;

  Outcomes lu_factor(const Batch<T>& a, const Batch<Index>& pivots) const;
  void lu_solve(const Batch<const T>& factors, const Batch<const Index>& pivots, const Batch<T>& b,
                Transpose transpose) const;
  Outcomes cholesky_factor(const Batch<T>& a, Triangle triangle) const;
  void cholesky_solve(const Batch<const T>& factors, const Batch<T>& b, Triangle triangle) const;
  Outcomes solve_triangular(const Batch<const T>& a, const Batch<T>& b,
                            const batched::TriangularOptions<T>& options) const;
  void qr_factor(const Batch<T>& a, const Batch<T>& scales) const;
  /// Without `b`, for the identity.
  Outcomes solve(const Batch<const T>& a, const Batch<const T>* b, const Batch<T>& x) const;
  std::vector<LogDeterminant<T>> log_determinant(const Batch<const T>& a) const;
  Outcomes solve_tridiagonal(const Batch<const T>& below, const Batch<const T>& diagonal, const Batch<const T>& above,
                             const Batch<T>& b) const;
  void keep_triangle(const Batch<T>& a, Triangle triangle) const;

  const Context& context;
};

}  // namespace tilework::gpu

namespace tilework {

/// One member of `batched::solve_triangular`, on any device.
template <Scalar T>
Outcome solve_one_triangle(const Context& context, const MatrixView<const T>& a, const MatrixView<T>& b,
                           const batched::TriangularOptions<T>& options);

}  // namespace tilework
