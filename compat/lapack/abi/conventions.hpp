// How each interface spells a routine's parameters. For a parameter of type P, `passed<P>` lists the types of the
// arguments that stand for it, and `receive<P>` makes it from them.
#pragma once

#include "lapack/abi/arrays.hpp"

namespace tilework::netlib {

/// The integers of the plain names, such as `dgesv_`.
using PlainWord = std::conditional_t<TILEWORK_PLAIN_BITS == 64, std::int64_t, std::int32_t>;

template <class... T>
struct Types {
  static constexpr std::size_t count = sizeof...(T);

  template <class... More>
  Types<T..., More...> operator+(Types<More...> /*more*/) const;
};

Int tell_xerbla(const Caller& caller, Rule rule);
Int tell_cblas_xerbla(const Caller& caller, Rule rule);
/// Prints a line, and counts the layout as the first argument.
Int reject_as_lapacke(const Caller& caller, Rule rule);
Int reject_without_layout(const Caller& caller, Rule rule);
Int print_failure(const Caller& caller, const std::exception& exception);

/// The caller's type for T: its own integer type `Word` in place of `Int`, and otherwise T itself.
template <class T, class Word>
using AbiType = std::conditional_t<std::same_as<T, Int>, Word, T>;

template <class P, template <class> class Template>
inline constexpr bool is_instance = false;
template <class T, template <class> class Template>
inline constexpr bool is_instance<Template<T>, Template> = true;

/// Deduces T from a parameter of type `Template<T>`.
template <template <class> class Template, class T>
T element_of(Template<T> /*parameter*/);
template <class P, class Word>
using ElementOf = AbiType<decltype(element_of(std::declval<P>())), Word>;

/// Everything goes by address, and options as text.
template <class Integer>
struct Fortran {
  using Word = Integer;
  static constexpr Abi abi{std::numeric_limits<Word>::max(), tell_xerbla, print_failure};

  template <class P>
  static auto passed() {
    if constexpr (is_instance<P, LapackeOutput>)
      return Types<>();
    else if constexpr (is_instance<P, Workspace>)
      return Types<ElementOf<P, Word>*, const Word*>();
    else if constexpr (is_instance<P, WorkArray>)
      return Types<ElementOf<P, Word>*>();
    else if constexpr (is_instance<P, OptionalScalar>)
      return Types<const ElementOf<P, Word>*>();
    else if constexpr (std::same_as<P, Integers>)
      return Types<Word*>();
    else if constexpr (IsOption<P>)
      return Types<const char*>();
    else if constexpr (std::is_pointer_v<P>)
      return Types<P>();
    else
      return Types<const AbiType<P, Word>*>();
  }

  template <class P>
  static P receive() {
    return {};
  }
  template <class P>
  static P receive(auto first, auto... size) {
    if constexpr (is_instance<P, Workspace>)
      return {decltype(P::array)(first), *size...};
    else if constexpr (is_instance<P, OptionalScalar>)
      return {first != nullptr ? *first : 0};
    else if constexpr (std::is_arithmetic_v<P> || Scalar<P>)
      return *first;
    else
      return P(first);
  }
};

/// Only complex numbers go by address, and options are enumerators.
template <class Integer>
struct Cblas {
  using Word = Integer;
  static constexpr Abi abi{std::numeric_limits<Word>::max(), tell_cblas_xerbla, print_failure};

  template <class P>
  static Types<std::conditional_t<ComplexScalar<P>, const P*, std::conditional_t<IsOption<P>, int, AbiType<P, Word>>>>
  passed();

  template <class P>
  static P receive(auto argument) {
    if constexpr (ComplexScalar<P>)
      return *argument;
    else
      return P(argument);
  }
};

/// Scalars go by value, and options as characters. Only the `_work` routines take workspaces.
template <class Integer, bool TakesWork, bool TakesLayout>
struct Lapacke {
  using Word = Integer;
  static constexpr Abi abi{std::numeric_limits<Word>::max(), TakesLayout ? reject_as_lapacke : reject_without_layout,
                           print_failure};

  template <class P>
  static auto passed() {
    if constexpr (TakesWork ? is_instance<P, LapackeOutput> : is_instance<P, Workspace> || is_instance<P, WorkArray>)
      return Types<>();
    else if constexpr (is_instance<P, Workspace>)
      return Types<ElementOf<P, Word>*, Word>();
    else if constexpr (is_instance<P, WorkArray> || is_instance<P, LapackeOutput>)
      return Types<ElementOf<P, Word>*>();
    else if constexpr (is_instance<P, OptionalScalar>)
      return Types<ElementOf<P, Word>>();
    else if constexpr (std::same_as<P, Integers>)
      return Types<Word*>();
    else if constexpr (IsOption<P>)
      return Types<char>();
    else
      return Types<AbiType<P, Word>>();
  }

  template <class P>
  static P receive(auto... argument) {
    if constexpr (IsOption<P>)
      return P(&argument...);
    else
      return P{argument...};
  }
  template <class P>
  static P receive(auto* work, Word size) {
    return {decltype(P::array)(work), size};
  }
};

template <bool TakesLayout>
struct LapackeForms {
  template <class Word>
  using Simple = Lapacke<Word, false, TakesLayout>;
  template <class Word>
  using WithWork = Lapacke<Word, true, TakesLayout>;
};

}  // namespace tilework::netlib
