#include "mpi/native.hpp"

#include <cstring>

#include <tilework/runtime/gpu.hpp>

#include "mpi/numbers.hpp"

namespace tilework::mpi {
namespace {

/// A synchronous copy. A GPU buffer may have been staged on the host, so the driver is asked where it lies. It is not
/// asked about host buffers, since that would initialize it.
void copy_now(const Call& call, const std::byte* from, Index bytes, std::byte* to) {
  Device device = call.output.device.is_gpu() ? device_of(to) : Device::cpu();
  if (device.is_cpu() && call.input.device.is_gpu()) device = device_of(from);
  if (device.is_cpu()) return static_cast<void>(std::memcpy(to, from, bytes));
  detail::copy_bytes(default_context(device), from, bytes, to);
  default_context(device).synchronize();
}

/// Calls the blocking form of a collective if `request` is null, and otherwise the non-blocking form.
template <auto Block, auto Start, class... Arguments>
int either(MPI_Request* request, Arguments... arguments) {
  return request == nullptr ? Block(arguments...) : Start(arguments..., request);
}

std::vector<Chunk> consecutive(const Counts& counts, Index unit) {
  std::vector<Chunk> pieces;
  for (Index first = 0; const Index count : counts) {
    pieces.push_back({first, count * unit});
    first += count * unit;
  }
  return pieces;
}

Index end_of(const Chunk& piece) { return piece.first + piece.bytes; }

}  // namespace

Native::~Native() {
  for (MPI_Datatype& type : types_) MPI_Type_free(&type);
}

/// A datatype for more bytes than an int can count: chunks of `largest_count` and a remainder. Its extent is its size.
Native::Run Native::bytes_at(Index offset, Index bytes) {
  const int chunk_bytes = state_.options.largest_count;
  MPI_Datatype chunk = MPI_DATATYPE_NULL, both = MPI_DATATYPE_NULL;
  const int lengths[]{static_cast<int>(bytes / chunk_bytes), static_cast<int>(bytes % chunk_bytes)};
  const MPI_Aint displacements[]{offset, offset + bytes - lengths[1]};
  MPI_Type_contiguous(chunk_bytes, MPI_BYTE, &chunk);
  const MPI_Datatype parts[]{chunk, MPI_BYTE};
  MPI_Type_create_struct(2, lengths, displacements, parts, &both);
  MPI_Type_create_resized(both, 0, bytes, &types_.emplace_back());
  require_success(MPI_Type_commit(&types_.back()), "MPI_Type_commit");
  MPI_Type_free(&chunk);
  MPI_Type_free(&both);
  return {1, types_.back()};
}

const Native::Shares& Native::keep(const std::vector<Chunk>& pieces, Index unit) {
  Shares& shares = shares_.emplace_back();
  for (const Chunk& piece : pieces) {
    const bool fits = end_of(piece) / unit <= state_.options.largest_count;
    const Run run = fits || piece.bytes == 0 ? Run{static_cast<int>(piece.bytes / unit), MPI_BYTE}
                                             : bytes_at(piece.first, piece.bytes);
    shares.counts.push_back(run.count);
    shares.offsets.push_back(fits ? static_cast<int>(piece.first / unit) : 0);
    shares.types.push_back(run.type);
  }
  return shares;
}

int Native::send(const Call& call, const std::byte* input, Index bytes, MPI_Request& request) {
  const auto [count, type] = run_of(bytes);
  return MPI_Isend(input, count, type, call.destination, call.sending.tag.value_or(0), state_.handle, &request);
}

int Native::receive(const Call& call, std::byte* output, Index bytes, MPI_Request& request) {
  const auto [count, type] = run_of(bytes);
  return MPI_Irecv(output, count, type, call.source, call.receiving.tag.value_or(any_tag), state_.handle, &request);
}

int Native::exchange(const Call& call, const std::byte* input, std::byte* output, MPI_Status& status) {
  const Run sent = run_of(input == nullptr ? 0 : call.input.bytes);
  const Run received = run_of(output == nullptr ? 0 : call.output.bytes);
  return MPI_Sendrecv(input, sent.count, sent.type, call.destination, call.sending.tag.value_or(0), output,
                      received.count, received.type, call.source, call.receiving.tag.value_or(any_tag), state_.handle,
                      &status);
}

int Native::combine(const Call& call, const std::byte* input, std::byte* output, Index bytes, MPI_Request* request) {
  const MPI_Comm ranks = state_.handle;
  if (call.kind == Kind::broadcast) {
    const auto [count, type] = run_of(bytes);
    std::byte* const data = output != nullptr ? output : const_cast<std::byte*>(input);
    return either<MPI_Bcast, MPI_Ibcast>(request, data, count, type, call.root, ranks);
  }
  // With nothing to reduce, the type may be unknown.
  const auto [type, operation, is_custom] =
      bytes == 0 ? NativeReduction{MPI_BYTE, MPI_BOR, false} : *native_reduction(call.input.number, call.reduction);
  const auto count = static_cast<int>(bytes / bytes_of(call.input.number));
  const void* const from = input == output && bytes > 0 ? MPI_IN_PLACE : input;
  switch (call.kind) {
    case Kind::reduce:
      return either<MPI_Reduce, MPI_Ireduce>(request, from, output, count, type, operation, call.root, ranks);
    case Kind::all_reduce:  // MPI_IN_PLACE must be used by all ranks or none, so all use it.
      if (bytes == 0) return either<MPI_Allreduce, MPI_Iallreduce>(request, input, output, 0, type, operation, ranks);
      if (input != output) copy_now(call, input, bytes, output);
      return either<MPI_Allreduce, MPI_Iallreduce>(request, MPI_IN_PLACE, output, count, type, operation, ranks);
    case Kind::scan:
      return either<MPI_Scan, MPI_Iscan>(request, from, output, count, type, operation, ranks);
    default:
      return either<MPI_Exscan, MPI_Iexscan>(request, from, output, count, type, operation, ranks);
  }
}

int Native::distribute(const Call& call, const std::byte* input, std::byte* output, NextRequest next) {
  if (call.kind == Kind::barrier) return either<MPI_Barrier, MPI_Ibarrier>(next(), state_.handle);
  if (call.kind == Kind::reduce_scatter) return reduce_scatter(call, input, output, next);
  const bool is_equal = call.input_counts.empty() && call.output_counts.empty();
  return is_equal ? distribute_equally(call, input, output, next()) : distribute_unequally(call, input, output, next());
}

int Native::reduce_scatter(const Call& call, const std::byte* input, std::byte* output, NextRequest next) {
  if (call.input.bytes == 0) return MPI_SUCCESS;
  const auto [type, operation, is_custom] = *native_reduction(call.input.number, call.reduction);
  const Index size = bytes_of(call.input.number);
  const std::vector<Chunk> parts = call.input_counts.empty() ? consecutive(Counts(state_.size, 1), call.output.bytes)
                                                             : consecutive(call.input_counts, call.input.unit);
  const Index most = state_.options.largest_count * size;
  if (call.input.bytes <= most) {
    return either<MPI_Reduce_scatter, MPI_Ireduce_scatter>(next(), input, output, keep(parts, size).counts.data(), type,
                                                           operation, state_.handle);
  }
  // MPI's operations take no derived types, so each part is reduced to its owner in turn.
  for (int root = 0; root < state_.size; ++root) {
    for (Index done = 0; done < parts[root].bytes; done += most) {
      const auto count = static_cast<int>(std::min(most, parts[root].bytes - done) / size);
      const int code = either<MPI_Reduce, MPI_Ireduce>(next(), input + parts[root].first + done,
                                                       root == state_.rank ? output + done : nullptr, count, type,
                                                       operation, root, state_.handle);
      if (code != MPI_SUCCESS) return code;
    }
  }
  return MPI_SUCCESS;
}

int Native::distribute_equally(const Call& call, const std::byte* input, std::byte* output, MPI_Request* request) {
  const Index part = call.kind == Kind::scatter ? call.output.bytes : call.input.bytes;
  const auto [count, type] = run_of(call.kind == Kind::all_to_all ? part / state_.size : part);
  switch (call.kind) {
    case Kind::gather:
      return either<MPI_Gather, MPI_Igather>(request, input, count, type, output, count, type, call.root,
                                             state_.handle);
    case Kind::scatter:
      return either<MPI_Scatter, MPI_Iscatter>(request, input, count, type, output, count, type, call.root,
                                               state_.handle);
    case Kind::all_gather:
      return either<MPI_Allgather, MPI_Iallgather>(request, input, count, type, output, count, type, state_.handle);
    default:
      return either<MPI_Alltoall, MPI_Ialltoall>(request, input, count, type, output, count, type, state_.handle);
  }
}

int Native::distribute_unequally(const Call& call, const std::byte* input, std::byte* output, MPI_Request* request) {
  const bool scatters = call.kind == Kind::scatter;
  const Buffer& own = scatters ? static_cast<const Buffer&>(call.output) : call.input;
  std::vector<Chunk> parts =
      consecutive(scatters || call.kind == Kind::all_to_all ? call.input_counts : call.output_counts, own.unit);
  if (call.kind != Kind::all_to_all && end_of(parts.back()) <= state_.options.largest_count) {
    const Shares& shares = keep(parts);
    const int *const counts = shares.counts.data(), *const offsets = shares.offsets.data();
    const auto count = static_cast<int>(own.bytes);
    if (scatters) {
      return either<MPI_Scatterv, MPI_Iscatterv>(request, input, counts, offsets, MPI_BYTE, output, count, MPI_BYTE,
                                                 call.root, state_.handle);
    }
    if (call.kind == Kind::gather) {
      return either<MPI_Gatherv, MPI_Igatherv>(request, input, count, MPI_BYTE, output, counts, offsets, MPI_BYTE,
                                               call.root, state_.handle);
    }
    return either<MPI_Allgatherv, MPI_Iallgatherv>(request, input, count, MPI_BYTE, output, counts, offsets, MPI_BYTE,
                                                   state_.handle);
  }

  // Only MPI_Alltoallw has a datatype for each rank, and only a datatype can hold a 64-bit offset. So large gathers and
  // scatters are expressed as MPI_Alltoallw too.
  std::vector<Chunk> others(state_.size, Chunk{0, call.kind == Kind::all_gather ? own.bytes : 0});
  if (call.kind == Kind::all_to_all) {
    others = consecutive(call.output_counts, call.output.unit);
  } else if (call.kind != Kind::all_gather) {
    others[call.root].bytes = own.bytes;
    if (state_.rank != call.root) parts.assign(state_.size, {0, 0});
  }
  const bool sends_parts = scatters || call.kind == Kind::all_to_all;
  const Shares& sent = keep(sends_parts ? parts : others);
  const Shares& received = keep(sends_parts ? others : parts);
  return either<MPI_Alltoallw, MPI_Ialltoallw>(request, input, sent.counts.data(), sent.offsets.data(),
                                               sent.types.data(), output, received.counts.data(),
                                               received.offsets.data(), received.types.data(), state_.handle);
}

}  // namespace tilework::mpi
