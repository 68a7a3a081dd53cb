// A batch's outcomes and pivots, and the forms that LAPACK gives them.
#include "linalg/batch_on_gpu.hpp"

namespace tilework::batched {
namespace {

template <class From, class To>
void convert(const char* operation, const Context& context, const Batch<const From>& from, const Batch<To>& to,
             Index offset) {
  const BatchPlan plan(operation, context, {{"the pivots", from}, {"the result", to}}, [](Index n, Index, Index) {
    return BatchPlan::Shapes{{{{n, 1}}, {{n, 1}}}};
  });
  if (TILEWORK_ON_GPU(context))
    return gpu::copy_integers<From, To>(context, {plan.size()}, gpu::Table(context, from), gpu::Table(context, to),
                                        offset);
  plan.for_each_member([&](Index k) {
    const MatrixView<const From> source = from[k];
    const MatrixView<To> result = to[k];
    for (Index i = 0; i < source.rows(); ++i) result(i, 0) = static_cast<To>(source(i, 0) + offset);
  });
}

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
  const Call call("write_info", context);
  if (info.size() != size()) call.refuse("info has {} places, but there are {} outcomes", info.size(), size());
  call.writes_there({"info", info});
  if (TILEWORK_ON_GPU(context) && pending_ && pending_->is_queued_on(context)) {
    return gpu::copy_integers<Index, std::int32_t>(context, {}, vector_view(pending_->slot().data(), size()), info, 0);
  }
  Vector<std::int32_t> numbers(size());
  for (Index k = 0; k < size(); ++k)
    numbers(k) = (*this)[k].ok() ? 0 : static_cast<std::int32_t>(std::max<Index>((*this)[k].index(), 0) + 1);
  unchecked::copy(context, numbers.view(), info);
}

void export_pivots(const Context& context, const Batch<const Index>& ours, const Batch<std::int32_t>& theirs) {
  convert("export_pivots", context, ours, theirs, 1);
}

void import_pivots(const Context& context, const Batch<const std::int32_t>& theirs, const Batch<Index>& ours) {
  convert("import_pivots", context, theirs, ours, -1);
}

}  // namespace tilework::batched
