#include <fmt/format.h>

#include <tilework/array/detail/overlap.hpp>
#include <tilework/parallel/detail/checks.hpp>

#include "runtime/context_state.hpp"
#include "runtime/driver.hpp"

namespace tilework::detail {
namespace {

bool is_output(const CheckedSequence& operand) { return operand.role == Role::output || operand.role == Role::result; }

bool share_memory(const Footprint& a, Index a_size, const Footprint& b, Index b_size) {
  const auto hull = [](const Footprint& f, Index size) {
    const auto first = reinterpret_cast<std::intptr_t>(f.data);
    const Index last = (size - 1) * f.step;
    return std::pair(first + std::min<Index>(last, 0), first + std::max<Index>(last, 0) + f.item_bytes);
  };
  const auto bytes_of = [](const Footprint& f, Index size) {
    return MatrixView<const std::byte>(f.data, {f.item_bytes, size}, {1, f.step});
  };
  if (a_size == 0 || b_size == 0) return false;
  const auto [a_low, a_high] = hull(a, a_size);
  const auto [b_low, b_high] = hull(b, b_size);
  return a_low < b_high && b_low < a_high && array::overlap(bytes_of(a, a_size), bytes_of(b, b_size));
}

void check_alone(const CheckedCall& call, Device device, const CheckedSequence& operand) {
  const auto& [name, role, size, footprints] = operand;
  if (size < 0) call.refuse(fmt::format("{} has {} items, but a size may not be negative", name, size));
  if (role == Role::result) call.require_size(name, size, 1, "it receives one value");
  for (const Footprint& footprint : footprints) {
    if (size > 0 && footprint.data == nullptr)
      call.refuse(fmt::format("{} has {} items, but its pointer is null", name, size));
    if (footprint.device != device) {
      call.refuse(
          fmt::format("{} is on {}, but the context runs on {}", name, to_string(footprint.device), to_string(device)));
    }
    if (device.is_gpu() && size > 0) {
      if (const auto why = runtime::why_unreachable(call.context(), footprint.data, device))
        call.refuse(fmt::format("{} {}", name, *why));
    }
    if (is_output(operand) && size > 1 && footprint.step == 0) {
      call.refuse(fmt::format("{} has stride 0, so it overlaps itself and cannot be written", name));
    }
  }
}

/// Refuses a forbidden overlap of the two. Returns whether `out` is written in place over `other`.
bool check_together(const CheckedCall& call, const CheckedSequence& out, const CheckedSequence& other) {
  bool is_in_place = false;
  for (const Footprint& a : out.footprints) {
    for (const Footprint& b : other.footprints) {
      if (&a == &b || !share_memory(a, out.size, b, other.size)) continue;
      if (other.role != Role::input)
        call.refuse(fmt::format("{} overlaps {}; give it memory of its own", out.name, other.name));
      if (a.data != b.data || a.item_bytes != b.item_bytes ||
          (a.step != b.step && std::min(out.size, other.size) > 1)) {
        call.refuse(fmt::format("{} partly overlaps {}; it must be the same items from the same start, or share none",
                                out.name, other.name));
      }
      is_in_place = true;
    }
  }
  return is_in_place;
}

}  // namespace

CheckedCall::CheckedCall(const char* operation, const Context& context, std::initializer_list<CheckedSequence> operands)
    : operation_(operation), context_(context), is_on_gpu_(context.state().device.is_gpu()) {
  for (const CheckedSequence& operand : operands) check_alone(*this, context.state().device, operand);
  for (const CheckedSequence& out : operands) {
    if (!is_output(out) || out.footprints.empty()) continue;
    for (const CheckedSequence& other : operands) is_in_place_ |= check_together(*this, out, other);
  }
}

void CheckedCall::refuse(const std::string& cause) const { throw Error(fmt::format("{}: {}", operation_, cause)); }

void CheckedCall::refuse_size(const char* name, Index size, const char* verb, Index right, const char* reason) const {
  refuse(fmt::format("{} has {} item{}, but must {} {}: {}", name, size, size == 1 ? "" : "s", verb, right, reason));
}

}  // namespace tilework::detail
