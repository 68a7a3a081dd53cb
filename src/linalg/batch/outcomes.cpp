// A batch's outcomes and pivots, and the forms that LAPACK gives them.
#include "linalg/batch/kernels.hpp"
#include "linalg/common/failure.hpp"

namespace tilework::batched {

using namespace linalg;

namespace {

constexpr auto two_vectors = [](Index n, Index, Index) { return BatchPlan::Shapes{{{{n, 1}}, {{n, 1}}}}; };

}  // namespace

Index Outcomes::size() const { return pending_ ? pending_->size() : std::ssize(known_) + successes_; }

Outcome Outcomes::operator[](Index k) const {
  if (successes_ > 0) return {};
  if (!pending_) return known_[k];
  const Index index = detail::first_failure(*pending_, k);
  return index < 0 ? Outcome() : Outcome(if_failed_, index);
}

Index Outcomes::first_failed() const {
  if (successes_ > 0) return -1;
  const auto place = [&](const auto& all, const auto& has_failed) {
    return std::ranges::find_if(all, has_failed) - all.begin();
  };
  const Index k = pending_ ? place(pending_->on_host(), [](Index slot) { return slot != FailureSlot::none; })
                           : place(known_, [](const Outcome& outcome) { return !outcome.ok(); });
  return k < size() ? k : -1;
}

void Outcomes::write_info(const Context& context, const VectorView<std::int32_t>& info) const {
  const array::CallChecker call("write_info", context);
  if (info.size() != size()) call.refuse("info has {} places, but there are {} outcomes", info.size(), size());
  call.writes_on_device({"info", info});
  if (pending_ && pending_->is_queued_on(context)) {  // The slots already count as `info` does.
    const Batch<const Index> slots =
        View<const Index, 3>(pending_->slot().data(), {size(), 1, 1}, {1, 0, 0}, context.device());
    const Batch<std::int32_t> result =
        View<std::int32_t, 3>(info.data(), {size(), 1, 1}, {info.stride(0), 0, 0}, info.device());
    const BatchPlan plan("write_info", context, {{"the outcomes", slots}, {"info", result}}, two_vectors);
    return runtime::kernels<IntegerKernels>(context).narrow(plan, slots, result, 0);
  }
  Vector<std::int32_t> numbers(size());
  for (Index k = 0; k < size(); ++k)
    numbers(k) = (*this)[k].ok() ? 0 : static_cast<std::int32_t>(std::max<Index>((*this)[k].index(), 0) + 1);
  unchecked::copy(context, numbers.view(), info);
}

void export_pivots(const Context& context, const Batch<const Index>& ours, const Batch<std::int32_t>& theirs) {
  const BatchPlan plan("export_pivots", context, {{"the pivots", ours}, {"the result", theirs}}, two_vectors);
  runtime::kernels<IntegerKernels>(context).narrow(plan, ours, theirs, 1);
}

void import_pivots(const Context& context, const Batch<const std::int32_t>& theirs, const Batch<Index>& ours) {
  const BatchPlan plan("import_pivots", context, {{"the pivots", theirs}, {"the result", ours}}, two_vectors);
  runtime::kernels<IntegerKernels>(context).widen(plan, theirs, ours, -1);
}

}  // namespace tilework::batched
