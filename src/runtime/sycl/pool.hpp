#pragma once

#include <map>
#include <mutex>

#include <sycl/sycl.hpp>

#include <tilework/base/scalar.hpp>

namespace tilework::runtime {

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() == sycl::info::event_command_status::complete;
}

/// A stream-ordered pool of one device's memory. sycl::free acts at once, even on what a kernel is still using.
class SyclPool {
 public:
  SyclPool(const sycl::device& device, const sycl::context& context);

  /// Both give null when memory runs out. Memory from `allocate_apart` is outside the pool, and its caller frees it.
  void* allocate_apart(Index bytes);
  void* allocate(Index bytes, const sycl::queue& queue);
  /// Ignores memory that is not the pool's, such as a graph's.
  void release(void* memory, sycl::queue& queue);

 private:
  struct Idle {
    void* memory;
    sycl::queue queue;
    sycl::event last_use;
  };

  /// Frees idle blocks, the largest first, down to `kept_bytes`. It skips blocks with pending work, unless `may_wait`.
  void trim(Index kept_bytes, bool may_wait);
  void* allocate_anew(Index bytes);

  sycl::device device_;
  sycl::context context_;
  Index most_idle_bytes_;

  std::mutex lock_;
  std::map<void*, Index> sizes_;
  std::multimap<Index, Idle, std::greater<>> idle_;
  Index idle_bytes_ = 0;
};

}  // namespace tilework::runtime
