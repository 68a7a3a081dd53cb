#include "array/checks.hpp"

#include <fmt/ranges.h>

#include <tilework/array/detail/overlap.hpp>

#include "runtime/context_state.hpp"
#include "runtime/driver.hpp"

namespace tilework::array {

std::string shape_of(std::span<const Index> extents) { return fmt::format("{}", fmt::join(extents, "×")); }

void CallChecker::refuse_because(std::string_view cause) const {
  throw Error(fmt::format("{}: {}", operation_, cause));
}

void CallChecker::refuse_shapes(const Operand& a, const Operand& b, const char* rule) const {
  refuse("{} is {} and {} is {}, but {}", a.name, shape_of(a.view), b.name, shape_of(b.view), rule);
}

void CallChecker::refuse_strides(const Operand& output) const {
  refuse("{} is {} with strides {}, so it overlaps itself and cannot be written", output.name, shape_of(output.view),
         fmt::join(output.view.strides, ", "));
}

void CallChecker::require_on(const Operand& operand, Device device) const {
  const detail::AnyView& view = operand.view;
  if (view.data == nullptr || view.device != device || context_.state().device.is_gpu())
    return examine(operand, device);
  for (const Index extent : view.extents) {
    if (extent < 0) return examine(operand, device);
  }
}

void CallChecker::examine(const Operand& operand, Device device) const {
  const auto& [name, view] = operand;
  Index shortest = 1;
  for (const Index extent : view.extents) shortest = std::min(shortest, extent);
  if (shortest < 0) refuse("{} is {}, but no extent may be negative", name, shape_of(view));
  if (shortest > 0 && view.data == nullptr) refuse("{} is {}, but its pointer is null", name, shape_of(view));
  if (view.device != device) {
    refuse("{} is on {}, but the context runs on {}", name, to_string(view.device), to_string(device));
  }
  if (shortest > 0 && context_.state().device.is_gpu()) {
    if (const auto why = runtime::why_unreachable(context_, view.data, device)) refuse("{} {}", name, *why);
  }
}

Device CallChecker::home_of(const Operand& operand) const {
  return operand.view.device.is_cpu() ? Device::cpu() : context_.state().device;
}

void CallChecker::reads(std::initializer_list<Operand> inputs) const {
  for (const Operand& input : inputs) require_on(input, home_of(input));
}

void CallChecker::writes(const Operand& output, std::initializer_list<Operand> inputs) const {
  reads(inputs);
  require_on(output, home_of(output));
  require_apart(output, inputs);
}

void CallChecker::writes_on_device(const Operand& output, std::initializer_list<Operand> inputs) const {
  for (const Operand& input : inputs) require_on(input, context_.state().device);
  require_on(output, context_.state().device);
  require_apart(output, inputs);
}

void CallChecker::require_apart(const Operand& output, std::initializer_list<Operand> inputs) const {
  if (overlaps_itself(output.view)) refuse_strides(output);
  for (const Operand& input : inputs) {
    if (overlap(output.view, input.view)) refuse("{} overlaps {}; give it memory of its own", output.name, input.name);
  }
}

void CallChecker::require_square(const Operand& a) const {
  if (a.view.rows() != a.view.cols()) refuse("{} is {}, but must be square", a.name, shape_of(a.view));
}

void CallChecker::require_hermitian(const Operand& a, Diagonal diagonal) const {
  require_square(a);
  if (diagonal == Diagonal::unit) refuse("{} has a unit diagonal, but must have a stored one", a.name);
}

}  // namespace tilework::array
