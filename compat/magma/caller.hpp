// What a routine knows of its caller. Routines that LAPACK also has reuse the code in compat/lapack.
#pragma once

#include <mutex>

#include <magma_v2.h>

#include <tilework/linalg/batch.hpp>
#include <tilework/runtime/gpu.hpp>

#include "lapack/routines/common.hpp"

struct magma_queue {
  tilework::Context context;
  /// The handle of the vendor's BLAS, once there is one.
  std::shared_ptr<void> blas = nullptr;
  std::mutex blas_lock = {};
};

namespace tilework::magma {

using netlib::C128, netlib::C64, netlib::Rule;
using netlib::Diag, netlib::SideOption, netlib::Job, netlib::Trans, netlib::Uplo;
using netlib::Execution, netlib::run, netlib::Workspace;
using netlib::export_pivots, netlib::import_pivots, netlib::info_of, netlib::transpose_of, netlib::triangle_of;

using Int = magma_int_t;

/// The current GPU, or the CPU if there is none.
Device current_device();
const Context& context_of(magma_queue_t queue);
/// Throws unless magma_init has been called more often than magma_finalize.
void require_initialized();

/// LAPACK's letter for one of MAGMA's constants, and the reverse within the family that starts at `first`.
char letter_of(int constant);
int constant_of(char letter, int first);

/// The block size that the `get_*_nb` functions and workspace queries report. No computation depends on it.
inline constexpr Int block_size = 32;

/// The answer to a query in bytes. It is not zero, which some allocators refuse.
inline constexpr Int token_bytes = 64;

extern const netlib::Abi abi;

class MagmaCaller : public netlib::Caller {
 public:
  explicit MagmaCaller(const char* name)
      : Caller(magma::abi, name),
        has_device_data(std::string_view(name).ends_with("_gpu") || std::string_view(name).ends_with("_native")) {}

  /// Queues `body(context)` if every rule holds, and returns `info`.
  template <class Body>
  Int queue(magma_queue_t on, std::initializer_list<Rule> rules, const Body& body) const noexcept {
    return run(rules, [&](const Context&) {
      body(context_of(on));
      return 0;
    });
  }

  /// The same caller, for a routine that LAPACK's interface keeps on the CPU but that a GPU can share.
  MagmaCaller with_side(Index side) const {
    MagmaCaller caller = *this;
    caller.shorter_side = side;
    return caller;
  }

  bool has_device_data;
  Index shorter_side = 0;
  /// The first argument of an `_m` routine.
  std::optional<int> gpus;
};

/// No workspace is used, but programs pass theirs on to LAPACK. So a query's answer is a block of columns for a matrix
/// with this side, or `least` if that is more.
struct Query {
  Index side;
  Index least = 0;

  /// Calls `routine(workspace)`, which only checks its arguments if `spaces`, the caller's workspaces and their sizes,
  /// make a query.
  template <Scalar T, class Routine, class... Spaces>
  Index around(const MagmaCaller& caller, const Routine& routine, Spaces... spaces) const {
    if (!(asks(spaces) || ...)) return routine(Workspace<T>());
    const Index info = routine(Workspace<T>{{}, -1});
    if (info == 0) (answer(caller, spaces), ...);
    return info;
  }

 private:
  static bool asks(Int size) { return size == -1; }
  static bool asks(const void* /*work*/) { return false; }

  void answer(const MagmaCaller& /*caller*/, Int /*size*/) const {}
  template <class W>
  void answer(const MagmaCaller& caller, W* work) const {
    const Index size = std::max((side + 1) * (block_size + 2), std::same_as<W, Int> ? 0 : least);
    netlib::AnyWorkArray(work).report(netlib::fitted(caller, size));
  }
};

inline Triangle triangle_named(Uplo uplo) { return uplo == 'U' ? Triangle::upper : Triangle::lower; }

/// A copy of an array that lies on the context's device. It waits.
template <class T>
auto fetch(const Context& context, T* items, Int count) {
  return to_host(context, vector_view(items, count, 1, context.device()));
}

/// A batch that pointers on the context's device describe.
template <class T>
Batch<T> batch_of(const Context& context, T* const* pointers, Int rows, Int cols, Int lda, Int count) {
  return {vector_view(pointers, count, 1, context.device()), {rows, cols}, {1, lda}};
}

}  // namespace tilework::magma
