// Every operation as a value, and the named functions that make one. A communicator can run it or start it.
#pragma once

// The C++ bindings left the standard long ago, and would need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <tilework/mpi/buffer.hpp>

namespace tilework::mpi {

inline constexpr int any_source = MPI_ANY_SOURCE;
inline constexpr int any_tag = MPI_ANY_TAG;
/// Sending to it does nothing, and receiving from it leaves the output as it is.
inline constexpr int no_rank = MPI_PROC_NULL;

/// Any `Operation` except `replace`, or any MPI_Op. Minimum and maximum propagate NaNs.
struct TILEWORK_API Reduction {
  Reduction(Operation operation);               // NOLINT(google-explicit-constructor)
  Reduction(MPI_Op native) : handle(native) {}  // NOLINT(google-explicit-constructor)

  MPI_Op handle;
};

struct MessageOptions {
  /// Without one, a message is sent with tag 0, and received with any.
  std::optional<int> tag = std::nullopt;
  /// Sends a long message as several, so that packing and unpacking overlap with the transfer. Both ends must ask for
  /// this, and have equal sizes; the receiver must name the source and the tag.
  bool in_pieces = false;
};

/// How many elements each rank's part has. The parts follow each other. Without counts they are equal.
using Counts = std::vector<Index>;

enum class Kind : std::uint8_t {
  send,
  receive,
  send_receive,
  barrier,
  broadcast,
  reduce,
  all_reduce,
  scan,
  exclusive_scan,
  reduce_scatter,
  gather,
  all_gather,
  scatter,
  all_to_all,
};

TILEWORK_API std::string_view to_string(Kind kind);

struct Call {
  Kind kind;
  Input input = {};
  Output output = {};
  int destination = no_rank;
  int source = no_rank;
  MessageOptions sending = {};
  MessageOptions receiving = {};
  int root = 0;
  Reduction reduction = MPI_OP_NULL;
  Counts input_counts = {};
  Counts output_counts = {};
  /// How received elements are combined with the output's. Any but `replace` needs an output with a datatype.
  Operation arrival = Operation::replace;
  /// Says more about the call in logs and errors, and must agree between ranks when they are checked.
  std::string_view label = {};
  /// Replaces MPI's error if a message is longer than the output. It must outlive the call.
  std::string_view if_too_long = {};
};

/// The operations. Each returns what `Self::submit` does.
///
/// An input and an output may share memory. What only the root uses is ignored on other ranks, and may be `{}`.
template <class Self>
class Operations {
 public:
  auto send(const Input& input, int destination, const MessageOptions& options = {}) const {
    return make({.kind = Kind::send, .input = input, .destination = destination, .sending = options});
  }
  /// The message may be shorter than the output.
  auto receive(const Output& output, int source = any_source, const MessageOptions& options = {}) const {
    return make({.kind = Kind::receive, .output = output, .source = source, .receiving = options});
  }
  auto send_receive(const Input& input, int destination, const Output& output, int source,
                    const MessageOptions& options = {}) const {
    return make({Kind::send_receive, input, output, destination, source, options, options});
  }

  auto barrier() const { return make({.kind = Kind::barrier}); }
  auto broadcast(const Output& data, int root) const {
    return make({.kind = Kind::broadcast, .input = Input(data), .output = data, .root = root});
  }

  auto reduce(const Input& input, const Output& output, Reduction reduction, int root) const {
    return make({.kind = Kind::reduce, .input = input, .output = output, .root = root, .reduction = reduction});
  }
  auto all_reduce(const Input& input, const Output& output, Reduction reduction = Operation::sum) const {
    return make({.kind = Kind::all_reduce, .input = input, .output = output, .reduction = reduction});
  }
  auto scan(const Input& input, const Output& output, Reduction reduction = Operation::sum) const {
    return make({.kind = Kind::scan, .input = input, .output = output, .reduction = reduction});
  }
  /// Rank 0's output stays as it is.
  auto exclusive_scan(const Input& input, const Output& output, Reduction reduction = Operation::sum) const {
    return make({.kind = Kind::exclusive_scan, .input = input, .output = output, .reduction = reduction});
  }
  auto reduce_scatter(const Input& input, const Output& output, Reduction reduction = Operation::sum,
                      const Counts& counts = {}) const {
    return make({.kind = Kind::reduce_scatter,
                 .input = input,
                 .output = output,
                 .reduction = reduction,
                 .input_counts = counts});
  }

  // If one rank gives counts, all must.

  auto gather(const Input& input, const Output& output, int root, const Counts& counts = {}) const {
    return make({.kind = Kind::gather, .input = input, .output = output, .root = root, .output_counts = counts});
  }
  auto all_gather(const Input& input, const Output& output, const Counts& counts = {}) const {
    return make({.kind = Kind::all_gather, .input = input, .output = output, .output_counts = counts});
  }
  auto scatter(const Input& input, const Output& output, int root, const Counts& counts = {}) const {
    return make({.kind = Kind::scatter, .input = input, .output = output, .root = root, .input_counts = counts});
  }
  auto all_to_all(const Input& input, const Output& output, const Counts& input_counts = {},
                  const Counts& output_counts = {}) const {
    return make({.kind = Kind::all_to_all,
                 .input = input,
                 .output = output,
                 .input_counts = input_counts,
                 .output_counts = output_counts});
  }

 private:
  friend Self;
  Operations() = default;

  auto make(const Call& call) const { return static_cast<const Self&>(*this).submit(call); }
};

}  // namespace tilework::mpi
