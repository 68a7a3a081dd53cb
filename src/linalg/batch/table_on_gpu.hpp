#pragma once

#include <tilework/runtime/scratch.hpp>

#include "linalg/batch/plan.hpp"
#include "linalg/common/members.hpp"

namespace tilework::linalg::gpu {

/// A batch for kernels. Making one from a list waits for the GPU.
template <class T>
class MemberTable : public Members<std::remove_const_t<T>> {
  using View = MatrixView<const T>;

 public:
  MemberTable(const Context& context, const Batch<T>& batch) : context_(context), batch_(batch) {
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

}  // namespace tilework::linalg::gpu
