// An MPI library's datatypes behind Datatype's constructors.
#pragma once

#include <mpi.h>

#include <tilework/datatype/datatype.hpp>

namespace tilework::test {

class MpiType {
 public:
  using Numbers = std::vector<Index>;

  explicit MpiType(Element element)
      : handle_(std::array{MPI_BYTE,
                           MPI_C_BOOL,
                           MPI_INT8_T,
                           MPI_INT16_T,
                           MPI_INT32_T,
                           MPI_INT64_T,
                           MPI_UINT8_T,
                           MPI_UINT16_T,
                           MPI_UINT32_T,
                           MPI_UINT64_T,
                           MPI_FLOAT,
                           MPI_DOUBLE,
                           MPI_LONG_DOUBLE,
                           MPI_C_FLOAT_COMPLEX,
                           MPI_C_DOUBLE_COMPLEX,
                           MPI_C_LONG_DOUBLE_COMPLEX,
                           MPI_SHORT_INT,
                           MPI_2INT,
                           MPI_LONG_INT,
                           MPI_FLOAT_INT,
                           MPI_DOUBLE_INT,
                           MPI_LONG_DOUBLE_INT}[static_cast<int>(element)]) {}

  static MpiType contiguous(int count, const MpiType& old) { return make(MPI_Type_contiguous, count, old.handle_); }
  static MpiType vector(int count, int length, int stride, const MpiType& old) {
    return make(MPI_Type_vector, count, length, stride, old.handle_);
  }
  static MpiType hvector(int count, int length, Index stride, const MpiType& old) {
    return make(MPI_Type_create_hvector, count, length, stride, old.handle_);
  }
  static MpiType indexed(const Numbers& lengths, const Numbers& at, const MpiType& old) {
    return make(MPI_Type_indexed, at.size(), ints(lengths).data(), ints(at).data(), old.handle_);
  }
  static MpiType hindexed(const Numbers& lengths, const Numbers& at, const MpiType& old) {
    return make(MPI_Type_create_hindexed, at.size(), ints(lengths).data(), at.data(), old.handle_);
  }
  static MpiType indexed_block(int length, const Numbers& at, const MpiType& old) {
    return make(MPI_Type_create_indexed_block, at.size(), length, ints(at).data(), old.handle_);
  }
  static MpiType hindexed_block(int length, const Numbers& at, const MpiType& old) {
    return make(MPI_Type_create_hindexed_block, at.size(), length, at.data(), old.handle_);
  }
  static MpiType structure(const Numbers& lengths, const Numbers& at, const std::vector<MpiType>& types) {
    std::vector<MPI_Datatype> handles(types.size());
    std::ranges::transform(types, handles.begin(), &MpiType::handle_);
    return make(MPI_Type_create_struct, at.size(), ints(lengths).data(), at.data(), handles.data());
  }
  static MpiType subarray(const Numbers& sizes, const Numbers& subsizes, const Numbers& starts, Order order,
                          const MpiType& old) {
    return make(MPI_Type_create_subarray, sizes.size(), ints(sizes).data(), ints(subsizes).data(), ints(starts).data(),
                code_of(order), old.handle_);
  }
  static MpiType darray(int rank, const Numbers& sizes, const std::vector<Distribution>& distributions, Order order,
                        const MpiType& old) {
    Numbers kinds;
    Numbers blocks;
    Numbers grid;
    Index ranks = 1;
    for (const auto [kind, processes, block_size] : distributions) {
      kinds.push_back(
          std::array<int, 3>{MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}[static_cast<int>(kind)]);
      blocks.push_back(block_size > 0 ? block_size : MPI_DISTRIBUTE_DFLT_DARG);
      ranks *= grid.emplace_back(processes);
    }
    return make(MPI_Type_create_darray, ranks, rank, sizes.size(), ints(sizes).data(), ints(kinds).data(),
                ints(blocks).data(), ints(grid).data(), code_of(order), old.handle_);
  }
  MpiType resized(Index lower_bound, Index extent) const {
    return make(MPI_Type_create_resized, handle_, lower_bound, extent);
  }

  std::pair<Index, Index> bounds() const {
    std::pair<Index, Index> found;
    MPI_Type_get_extent(handle_, &found.first, &found.second);
    return found;
  }

  Index size() const {
    int bytes = 0;
    MPI_Type_size(handle_, &bytes);
    return bytes;
  }

  /// Where the bytes of `count` items begin and end.
  std::pair<Index, Index> reach(Index count) const {
    Index low = 0;
    Index span = 0;
    MPI_Type_get_true_extent(handle_, &low, &span);
    const Index last = (count - 1) * bounds().second;
    return {low + std::min<Index>(last, 0), low + span + std::max<Index>(last, 0)};
  }

  void pack(const void* base, int count, std::span<std::byte> packed) const {
    int position = 0;
    MPI_Pack(base, count, handle_, packed.data(), static_cast<int>(packed.size()), &position, MPI_COMM_SELF);
  }
  void unpack(std::span<const std::byte> packed, void* base, int count) const {
    int position = 0;
    MPI_Unpack(packed.data(), static_cast<int>(packed.size()), &position, base, count, handle_, MPI_COMM_SELF);
  }

 private:
  static std::vector<int> ints(const Numbers& numbers) { return {numbers.begin(), numbers.end()}; }
  static int code_of(Order order) { return order == Order::row_major ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

  static MpiType make(auto constructor, auto... arguments) {
    MpiType type(Element::byte);
    constructor(arguments..., &type.handle_);
    MPI_Type_commit(&type.handle_);
    type.owner_ = {nullptr, [handle = type.handle_](void* /*none*/) mutable { MPI_Type_free(&handle); }};
    return type;
  }

  MPI_Datatype handle_;
  std::shared_ptr<void> owner_;
};

/// Makes this process an MPI job of one rank, with no launcher, helper process or network.
inline void start_mpi() {
  static const int status = [] {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("UCX_TLS", "self", 0);
    std::atexit([] { MPI_Finalize(); });
    return MPI_Init(nullptr, nullptr);
  }();
  if (status != MPI_SUCCESS) throw Error("MPI did not start");
}

}  // namespace tilework::test
