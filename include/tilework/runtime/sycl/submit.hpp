// How kernels reach the SYCL back end. A context's stream is the address of an in-order `sycl::queue`.
#pragma once

#include <functional>

#include <sycl/sycl.hpp>

#include <tilework/base/api.hpp>

namespace tilework::detail {

/// The sub-groups that kernels are compiled for, which Intel's GPUs all have.
inline constexpr int sycl_lanes = 32;

using SyclCommand = std::function<void(sycl::queue&)>;

/// Runs a command on the stream's queue, or keeps it if a graph is being recorded. Failures throw Error.
TILEWORK_API void submit(void* stream, const SyclCommand& command);

}  // namespace tilework::detail
