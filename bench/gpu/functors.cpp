#include "gpu/functors.hpp"

#include <tilework/parallel.hpp>

namespace tilework::bench {

template <class T>
void fill_randomly(const Context& context, const VectorView<T>& items) {
  transform(context, counting(items.size()), items, Random<T>());
}

template <class T>
void select_positive(const Context& context, const VectorView<T>& items, const VectorView<T>& kept,
                     const VectorView<Index>& count) {
  select(context, items, IsPositive(), kept, count);
}

#define INSTANTIATE(T)                                               \
  template void fill_randomly(const Context&, const VectorView<T>&); \
  template void select_positive(const Context&, const VectorView<T>&, const VectorView<T>&, const VectorView<Index>&);
INSTANTIATE(float)
INSTANTIATE(std::int32_t)

}  // namespace tilework::bench
