// The entries of the thread pool.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::detail {

/// Runs `member(true)` on the calling thread and `member(false)` on up to `threads` − 1 others, and returns when all
/// that started have finished. Rethrows the first exception. Members share work by claiming it, never by counting on
/// each other's presence.
TILEWORK_API void run_team(int threads, FunctionRef<void(bool is_caller)> member);

/// The context's thread count, or 1 inside a team and for a GPU.
TILEWORK_API int usable_threads(const Context& context);

}  // namespace tilework::detail
