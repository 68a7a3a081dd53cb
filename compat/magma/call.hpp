// What a routine knows of its call. Options, checks and some whole routines are those of the LAPACK front end.
#pragma once

#include <magma_v2.h>

#include <tilework/linalg/batch.hpp>
#include <tilework/runtime/gpu.hpp>

#include "lapack/lapack.hpp"

struct magma_queue {
  tilework::Context context;
};

namespace tilework::magma {

using netlib::C128, netlib::C64, netlib::Int, netlib::Rule;
using netlib::Diag, netlib::Hand, netlib::Job, netlib::Trans, netlib::Uplo;
using netlib::export_pivots, netlib::import_pivots, netlib::info_of, netlib::transpose_of, netlib::triangle_of;

/// The current GPU, or the CPU if there is none.
Device current_device();
const Context& context_of(magma_queue_t queue);
/// Throws unless magma_init has been called more often than magma_finalize.
void require_initialized();

/// LAPACK's letter for one of MAGMA's constants, and the reverse within the family that starts at `first`.
char letter_of(int constant);
int constant_of(char letter, int first);

/// What the queries answer. No routine depends on it.
inline constexpr Int block_size = 32;

class Call : public netlib::Caller {
 public:
  using Caller::Caller;

  /// As the routine's name says.
  bool has_device_data() const {
    const std::string_view name = symbol();
    return name.ends_with("_gpu") || name.ends_with("_native");
  }

  template <class T>
  MatrixView<T> matrix(T* a, Int rows, Int cols, Int lda) const {
    return column_major(a, rows, cols, lda, has_device_data() ? current_device() : Device::cpu());
  }

  FactorOptions factoring() const { return {.gpus = has_device_data() ? 1 : gpus.value_or(magma_num_gpus())}; }

  /// Runs `body(context)` to its end if every rule holds, and returns `info`. `size` is the matrix's shorter side.
  template <class Body>
  Int drive(Int size, std::initializer_list<Rule> rules, const Body& body) const noexcept {
    constexpr Int most_for_cpu = 64;  // The CPU has finished by the time that a GPU would have the data.
    return run(rules, [&](const Context& cpu) {
      require_initialized();
      const Context& context = has_device_data() || size > most_for_cpu ? default_context(current_device()) : cpu;
      const Int info = body(context);
      context.synchronize();
      return info;
    });
  }

  /// The same for work that is only queued.
  template <class Body>
  Int queue(magma_queue_t on, std::initializer_list<Rule> rules, const Body& body) const noexcept {
    return run(rules, [&](const Context&) {
      body(context_of(on));
      return 0;
    });
  }

  /// The first argument of an `_m` routine.
  std::optional<int> gpus;
};

/// Takes the workspaces and their sizes, and tells whether the call only asks for those. None is used, but programs
/// pass them on to LAPACK, so the answer is a block of columns for a matrix with this side, or `least` if more.
struct Query {
  Index side;
  Index least = 0;

  template <class... Spaces>
  bool is_answered(Spaces... spaces) const {
    [[maybe_unused]] const auto asks = []<class S>(S size) {
      if constexpr (std::same_as<S, Int>) return size == -1;
      return false;
    };
    [[maybe_unused]] const auto answer = [&]<class S>([[maybe_unused]] S work) {
      if constexpr (std::is_pointer_v<S>) {
        const Index size = std::max((side + 1) * (block_size + 2), std::same_as<S, Int*> ? 0 : least);
        netlib::Workspace::report<std::remove_pointer_t<S>>(work, netlib::Workspace::fitted(size));
      }
    };
    return (asks(spaces) || ...) && (answer(spaces), ..., true);
  }
};

/// A batch that pointers on the context's device describe.
template <class T>
Batch<T> batch_of(const Context& context, T* const* pointers, Int rows, Int cols, Int lda, Int count) {
  return {vector_view(pointers, count, 1, context.device()), {rows, cols}, {1, lda}};
}

}  // namespace tilework::magma
