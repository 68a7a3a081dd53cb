// The same problems for CUB. Each function returns one that queues the work on the stream.
#pragma once

#include <functional>

#include <tilework/runtime/context.hpp>

namespace tilework::bench {

using Work = std::function<void()>;

template <class T>
struct Cub {
  static Work reduce(const Context& context, const T* items, int size, T* total);
  static Work scan(const Context& context, const T* items, int size, T* out);
  static Work select(const Context& context, const T* items, int size, T* out, std::int64_t* count);
  /// The sorted keys end in `keys` or in `spare`.
  static Work sort(const Context& context, T* keys, int size, T* spare);
};

}  // namespace tilework::bench
