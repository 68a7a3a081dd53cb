// A routine's entry points. A routine is written once, as a function of a Caller and of the types in arrays.hpp. The
// signature of each entry point follows from that function's, by one of the conventions.
#pragma once

#include <cfenv>
#include <numeric>

#include "lapack/abi/conventions.hpp"
#include "lapack/abi/watch.hpp"

namespace tilework::netlib {

/// Some programs trap on floating-point exceptions. Our iterations count on infinities that LAPACK's avoid.
class WithoutTraps {
 public:
  WithoutTraps() {
    if (had_traps_) std::feholdexcept(&saved_);
  }
  WithoutTraps(const WithoutTraps&) = delete;
  WithoutTraps& operator=(const WithoutTraps&) = delete;
  ~WithoutTraps() {
    if (had_traps_) std::fesetenv(&saved_);
  }

 private:
  bool had_traps_ = fegetexcept() > 0;
  std::fenv_t saved_;
};

/// Calls a routine where the log and the report can see it.
template <auto Routine, class... Parameters>
struct Watched {
  [[gnu::always_inline]] static auto call(const Caller& caller, Parameters... arguments) {
    const Watch watch(caller.symbol(), is_watched ? begin(caller, arguments...) : 0);
    return Routine(caller, arguments...);
  }
  /// One copy, which all conventions share.
  [[gnu::noinline]] static auto call_shared(const Caller& caller, Parameters... arguments) {
    const WithoutTraps scope;
    return call(caller, arguments...);
  }

 private:
  [[gnu::cold, gnu::noinline]] static std::int64_t begin(Caller caller, Parameters... arguments) {
    return begin_call(caller, {arguments...});
  }
};

/// BLAS's smallest calls are quick enough for one more function call to show.
enum class Code { inlined, shared };

template <class Convention, auto Routine, Code Has>
struct Invoker;

template <class Convention, class Returned, class... Parameters, Returned (*Routine)(const Caller&, Parameters...),
          Code Has>
struct Invoker<Convention, Routine, Has> {
  template <class P>
  using PassedFor = decltype(Convention::template passed<P>());
  using Passed = decltype((Types<>() + ... + PassedFor<Parameters>()));
  using Result = AbiType<Returned, typename Convention::Word>;

  [[gnu::always_inline]] static Result invoke(const Caller& caller, const auto&... passed) {
    const void* const addresses[]{&passed...};
    return with_addresses(caller, addresses, std::index_sequence_for<Parameters...>());
  }

 private:
  /// Where each parameter's arguments start.
  static constexpr std::size_t start_of(std::size_t parameter) {
    constexpr std::array counts{PassedFor<Parameters>::count...};
    return std::accumulate(counts.begin(), counts.begin() + parameter, std::size_t{0});
  }

  template <std::size_t... K>
  [[gnu::always_inline]] static Result with_addresses(const Caller& caller, const void* const* addresses,
                                                      std::index_sequence<K...> /*all*/) {
    return with_values(caller, receive<Parameters>(PassedFor<Parameters>(),
                                                   addresses + std::integral_constant<std::size_t, start_of(K)>())...);
  }

  [[gnu::always_inline]] static Result with_values(const Caller& caller, Parameters... arguments) {
    if constexpr (Has == Code::inlined)
      return static_cast<Result>(Watched<Routine, Parameters...>::call(caller, arguments...));
    else
      return static_cast<Result>(Watched<Routine, Parameters...>::call_shared(caller, arguments...));
  }

  template <class P>
  static P receive(Types<> /*none*/, const void* const* /*at*/) {
    return Convention::template receive<P>();
  }
  template <class P, class First, class... Second>
  static P receive(Types<First, Second...> /*types*/, const void* const* at) {
    return Convention::template receive<P>(*static_cast<const First*>(at[0]), *static_cast<const Second*>(at[1])...);
  }
};

/// What an entry point has beside its routine's arguments.
enum class Extra { none, layout_first, info_last };

template <class Convention, auto Routine, Extra Beside, Code Has,
          class Passed = typename Invoker<Convention, Routine, Has>::Passed>
struct Entry;

template <class Convention, auto Routine, Code Has, class... Passed>
struct Entry<Convention, Routine, Extra::none, Has, Types<Passed...>> : Invoker<Convention, Routine, Has> {
  using Signature = typename Entry::Result(Passed...);
  [[gnu::always_inline]] static auto call(const char* symbol, Passed... passed) {
    return Entry::invoke(Caller(Convention::abi, symbol), passed...);
  }
};

template <class Convention, auto Routine, Code Has, class... Passed>
struct Entry<Convention, Routine, Extra::layout_first, Has, Types<Passed...>> : Invoker<Convention, Routine, Has> {
  using Signature = typename Entry::Result(int, Passed...);
  [[gnu::always_inline]] static auto call(const char* symbol, int layout, Passed... passed) {
    return Entry::invoke(Caller(Convention::abi, symbol, Order(layout)), passed...);
  }
};

template <class Convention, auto Routine, Code Has, class... Passed>
struct Entry<Convention, Routine, Extra::info_last, Has, Types<Passed...>> : Invoker<Convention, Routine, Has> {
  using Signature = void(Passed..., typename Convention::Word*);
  static void call(const char* symbol, Passed... passed, typename Convention::Word* info) {
    *info = Entry::invoke(Caller(Convention::abi, symbol), passed...);
  }
};

}  // namespace tilework::netlib
