// Allocating, and moving data.
#include <cstdio>
#include <cstdlib>

#include "export.hpp"

namespace tilework::magma {
namespace {

enum class Memory { host, pinned, device };

/// As in MAGMA, even an empty array has an address.
template <Memory Kind>
Int allocate(const MagmaCaller& caller, void** memory, std::size_t size) {
  *memory = nullptr;
  return caller.run({}, [&](const Context&) {
    const auto bytes = static_cast<Index>(std::clamp<std::size_t>(size, 1, std::numeric_limits<Index>::max()));
    if (Kind == Memory::host || gpu_count() == 0) {
      if (posix_memalign(memory, 64, bytes) == 0) return 0;
      if (Kind == Memory::device) throw OutOfGpuMemory("out of memory on the host, which stands in for a GPU");
      detail::refuse_allocation(Device::cpu(), bytes);
    }
    *memory = Kind == Memory::pinned ? pinned_memory()->allocate(bytes)
                                     : detail::allocate(current_gpu(), bytes, detail::Contents::unspecified).release();
    return 0;
  });
}

template <Memory Kind, class T>
Int allocate_items(const MagmaCaller& caller, T** array, std::size_t count) {
  void* memory = nullptr;
  const Int info = allocate<Kind>(caller, &memory, std::min(count, SIZE_MAX / sizeof(T)) * sizeof(T));
  *array = static_cast<T*>(memory);
  return info;
}

template <Memory Kind>
Int release(const MagmaCaller& caller, void* memory) {
  return caller.run({}, [&](const Context&) {
    if (Kind == Memory::host || gpu_count() == 0 || memory == nullptr) {
      std::free(memory);
      return 0;
    }
    if (Kind == Memory::pinned) {
      pinned_memory()->deallocate(memory, 0);
      return 0;
    }
    if (device_of(memory).is_cpu()) throw Error("the memory is not a GPU's");
    detail::Release{device_of(memory)}(static_cast<std::byte*>(memory));
    return 0;
  });
}

/// Where each side lies follows from its address, so this serves for set, get and copy.
template <bool Waits>
Int move_any_matrix(const MagmaCaller& caller, Int m, Int n, Int item_bytes, const void* from, Int from_ld, void* to,
                    Int to_ld, magma_queue_t queue) {
  return caller.queue(queue, {}, [&](const Context& context) {
    if (m < 0 || n < 0 || item_bytes < 1 || (n > 1 && std::min(from_ld, to_ld) < m))
      throw Error("a size is negative, or a stride is too small");
    const auto bytes = [&]<class Byte>(Byte* data, Index ld) {
      return column_major(data, Index{m} * item_bytes, n, ld * item_bytes, device_of(data));
    };
    const auto source = bytes(static_cast<const std::byte*>(from), from_ld);
    const auto target = bytes(static_cast<std::byte*>(to), to_ld);
    if (!source.empty()) copy(context, source, target);
    if (Waits) context.synchronize();
  });
}

template <bool Waits, class T>
Int move_matrix(const MagmaCaller& caller, Int m, Int n, const T* from, Int from_ld, T* to, Int to_ld,
                magma_queue_t queue) {
  return move_any_matrix<Waits>(caller, m, n, sizeof(T), from, from_ld, to, to_ld, queue);
}

template <bool Waits>
Int move_any_vector(const MagmaCaller& caller, Int n, Int item_bytes, const void* from, Int from_inc, void* to,
                    Int to_inc, magma_queue_t queue) {
  return move_any_matrix<Waits>(caller, 1, n, item_bytes, from, from_inc, to, to_inc, queue);
}

template <bool Waits, class T>
Int move_vector(const MagmaCaller& caller, Int n, const T* from, Int from_inc, T* to, Int to_inc, magma_queue_t queue) {
  return move_any_vector<Waits>(caller, n, sizeof(T), from, from_inc, to, to_inc, queue);
}

template <class T>
Int set_pointers(const MagmaCaller& caller, T** pointers, T* first, Int ld, Int row, Int col, Int spacing, Int count,
                 magma_queue_t queue) {
  return caller.queue(queue, {{7, count >= 0}}, [&](const Context& context) {
    Vector<T*> addresses(count);
    for (Index k = 0; k < count; ++k) addresses(k) = first + k * spacing + row + Index{col} * ld;
    copy(context, addresses, vector_view(pointers, count, 1, context.device()));
  });
}

/// In the syntax of MATLAB.
template <Scalar T>
Int print(const MagmaCaller& caller, Int m, Int n, const T* a, Int lda, magma_queue_t queue = nullptr) {
  return caller.queue(queue, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}}, [&](const Context& context) {
    const Context& reader = caller.has_device_data ? context : default_context();
    const Matrix<T> values = to_host(reader, column_major(a, m, n, lda, reader.device()));
    std::printf("[\n");
    for (Index i = 0; i < m; ++i) {
      for (Index j = 0; j < n; ++j) {
        std::printf(" %8.4f", std::real(values(i, j)));
        if (ComplexScalar<T>) std::printf("%+.4fi", std::imag(values(i, j)));
      }
      std::printf("\n");
    }
    std::printf("];\n");
  });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_smalloc, magma_dmalloc, magma_cmalloc, magma_zmalloc, allocate_items<Memory::device>)
TILEWORK_MAGMA_FOUR(magma_smalloc_cpu, magma_dmalloc_cpu, magma_cmalloc_cpu, magma_zmalloc_cpu,
                    allocate_items<Memory::host>)
TILEWORK_MAGMA_FOUR(magma_smalloc_pinned, magma_dmalloc_pinned, magma_cmalloc_pinned, magma_zmalloc_pinned,
                    allocate_items<Memory::pinned>)
TILEWORK_MAGMA_FOUR(magma_ssetmatrix, magma_dsetmatrix, magma_csetmatrix, magma_zsetmatrix, move_matrix<true>)
TILEWORK_MAGMA_FOUR(magma_sgetmatrix, magma_dgetmatrix, magma_cgetmatrix, magma_zgetmatrix, move_matrix<true>)
TILEWORK_MAGMA_FOUR(magma_scopymatrix, magma_dcopymatrix, magma_ccopymatrix, magma_zcopymatrix, move_matrix<true>)
TILEWORK_MAGMA_FOUR(magma_ssetmatrix_async, magma_dsetmatrix_async, magma_csetmatrix_async, magma_zsetmatrix_async,
                    move_matrix<false>)
TILEWORK_MAGMA_FOUR(magma_sgetmatrix_async, magma_dgetmatrix_async, magma_cgetmatrix_async, magma_zgetmatrix_async,
                    move_matrix<false>)
TILEWORK_MAGMA_FOUR(magma_scopymatrix_async, magma_dcopymatrix_async, magma_ccopymatrix_async, magma_zcopymatrix_async,
                    move_matrix<false>)
TILEWORK_MAGMA_FOUR(magma_ssetvector, magma_dsetvector, magma_csetvector, magma_zsetvector, move_vector<true>)
TILEWORK_MAGMA_FOUR(magma_sgetvector, magma_dgetvector, magma_cgetvector, magma_zgetvector, move_vector<true>)
TILEWORK_MAGMA_FOUR(magma_scopyvector, magma_dcopyvector, magma_ccopyvector, magma_zcopyvector, move_vector<true>)
TILEWORK_MAGMA_FOUR(magma_ssetvector_async, magma_dsetvector_async, magma_csetvector_async, magma_zsetvector_async,
                    move_vector<false>)
TILEWORK_MAGMA_FOUR(magma_sgetvector_async, magma_dgetvector_async, magma_cgetvector_async, magma_zgetvector_async,
                    move_vector<false>)
TILEWORK_MAGMA_FOUR(magma_scopyvector_async, magma_dcopyvector_async, magma_ccopyvector_async, magma_zcopyvector_async,
                    move_vector<false>)
TILEWORK_MAGMA_FOUR(magma_sset_pointer, magma_dset_pointer, magma_cset_pointer, magma_zset_pointer, set_pointers)
TILEWORK_MAGMA_FOUR(magma_sprint, magma_dprint, magma_cprint, magma_zprint, print)
TILEWORK_MAGMA_FOUR(magma_sprint_gpu, magma_dprint_gpu, magma_cprint_gpu, magma_zprint_gpu, print)
TILEWORK_MAGMA(magma_imalloc, allocate_items<Memory::device>)
TILEWORK_MAGMA(magma_imalloc_cpu, allocate_items<Memory::host>)
TILEWORK_MAGMA(magma_imalloc_pinned, allocate_items<Memory::pinned>)
TILEWORK_MAGMA(magma_isetvector, move_vector<true>)
TILEWORK_MAGMA(magma_igetvector, move_vector<true>)
TILEWORK_MAGMA(magma_iset_pointer, set_pointers)
TILEWORK_MAGMA(magma_malloc, allocate<Memory::device>)
TILEWORK_MAGMA(magma_malloc_cpu, allocate<Memory::host>)
TILEWORK_MAGMA(magma_malloc_pinned, allocate<Memory::pinned>)
TILEWORK_MAGMA(magma_free, release<Memory::device>)
TILEWORK_MAGMA(magma_free_cpu, release<Memory::host>)
TILEWORK_MAGMA(magma_free_pinned, release<Memory::pinned>)
TILEWORK_MAGMA(magma_setmatrix, move_any_matrix<true>)
TILEWORK_MAGMA(magma_getmatrix, move_any_matrix<true>)
TILEWORK_MAGMA(magma_copymatrix, move_any_matrix<true>)
TILEWORK_MAGMA(magma_setmatrix_async, move_any_matrix<false>)
TILEWORK_MAGMA(magma_getmatrix_async, move_any_matrix<false>)
TILEWORK_MAGMA(magma_copymatrix_async, move_any_matrix<false>)
TILEWORK_MAGMA(magma_setvector, move_any_vector<true>)
TILEWORK_MAGMA(magma_getvector, move_any_vector<true>)
TILEWORK_MAGMA(magma_copyvector, move_any_vector<true>)
TILEWORK_MAGMA(magma_setvector_async, move_any_vector<false>)
TILEWORK_MAGMA(magma_getvector_async, move_any_vector<false>)
TILEWORK_MAGMA(magma_copyvector_async, move_any_vector<false>)

}  // namespace tilework::magma
