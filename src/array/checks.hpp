// The argument checks that operations share, and the wording of their errors.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <tilework/array/detail/any_view.hpp>
#include <tilework/array/triangular.hpp>
#include <tilework/base/error.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::array {

/// "3×4"
std::string shape_of(std::span<const Index> extents);
inline std::string shape_of(const detail::AnyView& view) { return shape_of(view.extents); }

/// One call of a public operation, named as the user wrote it.
class CallChecker {
 public:
  struct Operand {
    const char* name;
    const detail::AnyView& view;
  };

  CallChecker(const char* operation, const Context& context) : operation_(operation), context_(context) {}

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    refuse_because(fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

  /// Each must be a valid view on the context's device or on the host.
  void reads(std::initializer_list<Operand> inputs) const;

  /// Like `reads`, and checks the output too, which also may overlap neither itself nor an input.
  void writes(const Operand& output, std::initializer_list<Operand> inputs = {}) const;

  /// Like `writes`, but every operand must be on the context's device.
  void writes_on_device(const Operand& output, std::initializer_list<Operand> inputs = {}) const;

  /// The two parts of `writes`: that a view is valid and on a device, and that an output overlaps nothing.
  void require_on(const Operand& operand, Device device) const;
  void require_apart(const Operand& output, std::initializer_list<Operand> inputs = {}) const;

  void require_square(const Operand& a) const;

  /// A triangle that stands for a Hermitian matrix must be square, and hold its diagonal.
  void require_hermitian(const Operand& a, Diagonal diagonal) const;

  /// "a is 3×4 and b is 5×2, but `rule`"
  void require(bool holds, const Operand& a, const Operand& b, const char* rule) const {
    if (!holds) refuse_shapes(a, b, rule);
  }

 private:
  [[noreturn]] void refuse_because(std::string_view cause) const;
  [[noreturn]] void refuse_shapes(const Operand& a, const Operand& b, const char* rule) const;
  [[noreturn, gnu::noinline]] void refuse_strides(const Operand& output) const;
  /// The slow way of require_on(), for null pointers, GPUs and mistakes.
  [[gnu::noinline]] void examine(const Operand& operand, Device device) const;
  /// The host for a view that is there, or else the context's device.
  Device home_of(const Operand& operand) const;

  const char* operation_;
  const Context& context_;
};

}  // namespace tilework::array
