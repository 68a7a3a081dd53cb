#include "linalg/batch/plan.hpp"

#include <numeric>

#include <tilework/runtime/parallel.hpp>

#include "array/neighbours.hpp"
#include "blas/gemm/product.hpp"
#include "runtime/context_state.hpp"

namespace tilework::linalg {
namespace {

/// In units of m·n·(n + sides): the work of a task (about 20 µs), and of a member that alone keeps the threads busy.
constexpr double work_per_task = 100000;
constexpr double large_member = 3e7;

struct Region {
  array::Bounds bounds;
  const AnyBatch* batch;
  Index member;

  std::string name() const { return batch->is_list ? fmt::format("{}[{}]", batch->name, member) : batch->name; }
};

void require_apart(const array::CallChecker& call, const Context& context, std::initializer_list<AnyBatch> operands) {
  std::vector<Region> outputs, inputs;
  for (const AnyBatch& batch : operands) {
    for (Index k = 0; k < (batch.is_list ? batch.size : 1); ++k) {
      AnyBatch::Geometry geometry = batch.geometry(k);
      if (batch.pointers != nullptr) {
        geometry.data = batch.pointers;
        geometry.extents[2] = 1;
      }
      call.require_on({batch.name, geometry.view()}, batch.size == 0 ? geometry.device : context.device());
      if (batch.is_written) call.require_apart({batch.name, geometry.view()});
      const array::Bounds bounds = array::bounds_of(geometry.view());
      if (bounds.begin < bounds.end && batch.pointers == nullptr)
        (batch.is_written ? outputs : inputs).push_back({bounds, &batch, k});
    }
  }
  const auto compare = [&](const Region& output, const Region& other) {
    if (!array::overlap(output.batch->geometry(output.member).view(), other.batch->geometry(other.member).view()))
      return;
    call.refuse("{} overlaps {}; give it memory of its own", output.name(), other.name());
  };
  const array::Neighbours<Region> sorted(std::move(outputs), compare);
  for (const Region& input : inputs) sorted.visit(input, compare);
}

}  // namespace

BatchPlan::BatchPlan(const char* operation, const Context& context, std::initializer_list<AnyBatch> operands,
                     FunctionRef<Shapes(Index, Index, Index)> shapes, std::size_t required)
    : context_(&context), size_(operands.begin()->size) {
  const array::CallChecker call(operation, context);
  const AnyBatch &first = *operands.begin(), &last = *std::prev(operands.end());
  const auto is_declined = [&](const AnyBatch& batch) { return batch.size == 0 && &batch >= &first + required; };
  for (const AnyBatch& batch : operands) {
    if (batch.size != size_ && !is_declined(batch))
      call.refuse("{} has {} members, but {} has {}", batch.name, batch.size, first.name, size_);
  }

  const bool has_lists = std::ranges::any_of(operands, &AnyBatch::is_list);
  std::vector<Indices<3>> keys(has_lists ? size_ : std::min<Index>(size_, 1));
  for (Index k = 0; k < std::ssize(keys); ++k) {
    const Indices<3> extents = first.geometry(k).extents;
    keys[k] = {extents[0], extents[1], last.geometry(k).extents[1]};
    const Shapes wanted = shapes(keys[k][0], keys[k][1], keys[k][2]);
    for (const AnyBatch& batch : operands) {
      const Indices<2> found{batch.geometry(k).extents[0], batch.geometry(k).extents[1]};
      Shape shape = wanted[&batch - &first];
      if (shape.extents[0] == any) shape.extents[0] = found[0];
      if (is_declined(batch) || found == shape.extents || found == shape.or_else) continue;
      call.refuse("{}[{}] is {}, but must be {}", batch.name, k, array::shape_of(found),
                  array::shape_of(shape.extents));
    }
  }
  require_apart(call, context, operands);

  const auto work_of = [](const Indices<3>& key) {
    return static_cast<double>(key[0] * key[1]) * static_cast<double>(key[1] + key[2]) + 100;
  };
  if (!has_lists) {
    if (size_ > 0) runs_.push_back({{0, size_}, work_of(keys[0])});
    return;
  }
  order_.resize(size_);
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater(), [&](Index k) { return keys[k]; });  // Small ones even out the end.
  for (Index place = 0; place < size_; ++place) {
    if (place == 0 || keys[order_[place]] != keys[order_[place - 1]])
      runs_.push_back({{place, 0}, work_of(keys[order_[place]])});
    ++runs_.back().places.count;
  }
}

void BatchPlan::for_each_group(FunctionRef<Index(Index)> most, FunctionRef<void(Group)> run) const {
  const Index* const order = order_.empty() ? nullptr : order_.data();
  const auto group_size = [&](Range places) { return most(Group{places.first, 1, order}[0]); };
  const auto run_places = [&](Range places) {
    runtime::poll(context());
    for_each_block(places, group_size(places), [&](Range group) { run({group.first, group.count, order}); });
  };
  if (size_ == 1) return run_places({0, 1});
  std::vector<Range> tasks;
  double work = 0;
  for (const auto& [places, each] : runs_) {
    if (each >= large_member && places.count < 2 * Index{context().threads()}) {
      run_places(places);
      continue;
    }
    const Index size = round_up(static_cast<Index>(work_per_task / each) + 1, group_size(places));
    for_each_block(places, size, [&](Range task) { tasks.push_back(task); });
    work += each * static_cast<double>(places.count);
  }
  parallel_for(threads_for(context(), work, work_per_task), std::ssize(tasks), [&](Index k) { run_places(tasks[k]); });
}

}  // namespace tilework::linalg
