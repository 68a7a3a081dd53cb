// Checking a batched call, and sharing out its members.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/linalg/batch.hpp>

#include "array/checks.hpp"
#include "blas/gemm/product.hpp"

namespace tilework::linalg {

/// A batch without its type. It refers to that batch.
class AnyBatch {
 public:
  /// Of one member, or of all if they are not a list.
  struct Geometry {
    template <class T, int Rank>
    explicit Geometry(const View<T, Rank>& view) : data(view.data()), element_size(sizeof(T)), device(view.device()) {
      std::ranges::copy(view.extents(), extents.begin());
      std::ranges::copy(view.strides(), strides.begin());
    }
    detail::AnyView view() const { return {data, element_size, extents, strides, device}; }

    const void* data;
    Index element_size;
    Device device;
    Indices<3> extents{1, 1, 1}, strides{};
  };

  template <class T>
  AnyBatch(const char* called, const Batch<T>& batch)
      : name(called),
        size(batch.size()),
        pointers(batch.pointers().device().is_gpu() ? batch.pointers().data() : nullptr),
        is_list(batch.is_list() && pointers == nullptr),
        is_written(!std::is_const_v<T>),
        batch_(&batch),
        geometry_([](const void* erased, Index k) {
          const Batch<T>& typed = *static_cast<const Batch<T>*>(erased);
          return typed.is_list() && typed.pointers().device().is_cpu() ? Geometry(typed[k]) : Geometry(typed.whole());
        }) {}

  Geometry geometry(Index k) const { return geometry_(batch_, k); }

  const char* name;
  Index size;
  /// If they are on a GPU, where nothing can be known of a member but its shape.
  const void* pointers;
  bool is_list, is_written;

 private:
  const void* batch_;
  Geometry (*geometry_)(const void*, Index);
};

/// Members of one shape: `count` of them from place `first` in an order.
struct Group {
  Index operator[](Index k) const { return order == nullptr ? first + k : order[first + k]; }

  Index first, count;
  /// Null if they are neighbours in every batch, and none is a list.
  const Index* order;
};

class BatchPlan {
 public:
  /// The extents that an operand's members must have, with an optional alternative.
  struct Shape {
    Shape() = default;
    Shape(Indices<2> only) : Shape(only, only) {}  // NOLINT(google-explicit-constructor)
    Shape(Indices<2> usual, Indices<2> other) : extents(usual), or_else(other) {}

    Indices<2> extents{}, or_else{};
  };
  using Shapes = std::array<Shape, 4>;
  /// As the row count of a `Shape`, accepts any number of rows.
  static constexpr Index any = -1;

  /// Checks that each operand has the shape that `shapes(m, n, sides)` gives, from the extents of the first operand's
  /// member and the columns of the last one's, and that no output overlaps anything. An empty output is declined if it
  /// comes after `required` operands.
  BatchPlan(const char* operation, const Context& context, std::initializer_list<AnyBatch> operands,
            FunctionRef<Shapes(Index m, Index n, Index sides)> shapes, std::size_t required = 4);

  Index size() const { return size_; }
  const Context& context() const { return *context_; }
  /// The same plan for another context, which must outlive it.
  BatchPlan on(const Context& other) const {
    BatchPlan plan = *this;
    plan.context_ = &other;
    return plan;
  }

  /// Calls `run` on groups that cover the batch, on as many threads as are worthwhile. A group with the shape of member
  /// k has at most `most(k)` members.
  void for_each_group(FunctionRef<Index(Index)> most, FunctionRef<void(Group)> run) const;

  void for_each_member(FunctionRef<void(Index)> run) const {
    for_each_group([](Index) { return 1; }, [&](Group group) { run(group[0]); });
  }

 private:
  /// Members of one shape, by their places in the order.
  struct Run {
    Range places;
    double work;
  };

  const Context* context_;
  Index size_;
  std::vector<Index> order_;
  std::vector<Run> runs_;
};

template <class T>
Indices<2> extents_of(const Batch<T>& batch, Index k) {
  return batch.is_list() && batch.pointers().empty() ? batch[k].extents()
                                                     : Indices<2>{batch.whole().extent(0), batch.whole().extent(1)};
}

/// A matrix, and a vector as long as its diagonal.
inline constexpr auto matrix_and_diagonal = [](Index m, Index n, Index /*sides*/) {
  return BatchPlan::Shapes{{{{m, n}}, {{std::min(m, n), 1}}}};
};

}  // namespace tilework::linalg
