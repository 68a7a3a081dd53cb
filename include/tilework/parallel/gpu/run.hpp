// How a primitive reaches the GPU. An algorithm is a class with a static `run`, which launches its kernels. nvcc and
// hipcc compile that for the caller's own arguments. Any other compiler sees only the class's name, and asks the
// library for a version with the same erased arguments.
#pragma once

#include <cstring>
#include <typeinfo>
#include <vector>

#include <tilework/parallel/gpu/erased.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/scratch.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/map.hpp>
#endif

namespace tilework::detail::gpu {

template <class Algorithm, class... Arguments>
struct Signature {
  using Function = void (*)(const CheckedCall&, const Arguments&...);
};

/// Finds the library's precompiled version of an algorithm. Throws, naming the call, if there is none.
TILEWORK_API auto find_precompiled(const CheckedCall& call, const std::type_info& signature) -> void (*)();

/// Reinterprets an argument as its `FixedWidth` type, which has the same bytes.
template <class T, class Twin = typename FixedWidth<T>::Type>
Twin fixed_width(const T& argument) {
  if constexpr (std::same_as<T, Twin>) {
    return argument;
  } else {
    Twin twin{};
    std::memcpy(static_cast<void*>(&twin), &argument, sizeof(T));
    return twin;
  }
}

template <class Algorithm, class... Arguments>
void run_precompiled(const CheckedCall& call, const Arguments&... arguments) {
  using Wanted = Signature<Algorithm, typename FixedWidth<Arguments>::Type...>;
  reinterpret_cast<typename Wanted::Function>(find_precompiled(call, typeid(Wanted)))(call, fixed_width(arguments)...);
}

struct Copy;
struct Differences;
struct Search;
struct FindBadOffset;

template <class T>
T read_back(const CheckedCall& call, const T* on_gpu) {
  alignas(T) std::byte bytes[sizeof(T)];
  copy_bytes(call.context(), on_gpu, sizeof(T), bytes);
  return *std::launder(reinterpret_cast<T*>(bytes));
}

template <class T>
std::vector<T> download(const CheckedCall& call, const T* items, Index count) {
  std::vector<T> copy(count);
  copy_bytes(call.context(), items, count * Index{sizeof(T)}, copy.data());
  return copy;
}

/// Scratch memory as a sequence.
template <class T>
class Array {
 public:
  Array(const CheckedCall& call, Index size) : scratch_(call.context(), size), size_(size) {}

  T* data() const { return scratch_.data(); }
  Stored<T> items() const { return stored(data(), size_); }

 private:
  Scratch<T> scratch_;
  Index size_;
};

inline namespace TILEWORK_COMPILER {

template <class Algorithm, class... Arguments>
void run(const CheckedCall& call, const Arguments&... arguments) {
  if constexpr (TILEWORK_COMPILES_KERNELS) {
    Algorithm::run(call, arguments...);
  } else {
    run_precompiled<Algorithm>(call, arguments...);
  }
}

template <class From, class To>
void copy(const CheckedCall& call, const From& from, const To& to) {
  using T = typename From::Value;
  if constexpr (std::same_as<T, typename To::Value>) {
    run<Copy>(call, moved<T>(from), moved<T>(to));
  } else if constexpr (!std::same_as<To, Discarded>) {
    using Read = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
    run<Copy>(call, as<Read>(from), as<Read>(to));
  }
}

/// Lets `compute(pointer)` leave a T in the GPU's memory, and then returns it or stores it.
template <class T, class Returns = T, class Result, class Compute>
auto deliver(const CheckedCall& call, Result& result, const Compute& compute) {
  const Array<T> value(call, 1);
  compute(value.data());
  if constexpr (std::same_as<std::remove_const_t<Result>, Returned>) {
    return static_cast<Returns>(read_back(call, value.data()));
  } else {
    gpu::copy(call, value.items(), as_sequence(result));
  }
}

/// Lets `change(array)` work on a sequence as an array of Ts.
template <class T, bool Reads, bool Writes, class S, class Change>
void with_array(const CheckedCall& call, const S& items, const Change& change) {
  auto* const array = array_of<std::conditional_t<Writes, T, const T>>(items);
  if (array != nullptr || items.size() == 0) return change(array);
  const Array<T> staged(call, items.size());
  if constexpr (Reads) gpu::copy(call, items, staged.items());
  change(staged.data());
  if constexpr (Writes) gpu::copy(call, staged.items(), items);
}

/// A copy of the offsets, which are checked unless a graph is being recorded.
class Offsets : Array<Index> {
 public:
  template <class S>
  Offsets(const CheckedCall& call, const S& offsets, Index size) : Array(call, offsets.size()) {
    call.require_room("offsets", offsets.size(), 1, "one more than there are segments");
    gpu::copy(call, offsets, items());
    if (!is_recording(call.context())) run_precompiled<FindBadOffset>(call, segments(), size);
  }

  Segments segments() const { return {data(), items().size() - 1}; }
};

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail::gpu
