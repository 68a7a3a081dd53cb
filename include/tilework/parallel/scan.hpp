// Scans (prefix sums). An operator need only be associative: it gets its operands in their order, and never padding.
// Items are converted to the type of the output first, or to float if that has 16 bits. On the CPU, however it is
// rounded, a running sum of numbers that are not negative never decreases.
#pragma once

#include <tilework/parallel/detail/scan.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// out[i] = items[0] ∘ … ∘ items[i]
template <Readable Items, Writable Out, class Operator = Sum>
void inclusive_scan(const Context& context, const Items& items, Out&& out, Operator op = {}) {
  detail::scan("inclusive_scan", context, as_sequence(items), as_sequence(out), {}, op);
}

/// out[i] = initial ∘ items[0] ∘ … ∘ items[i − 1]
template <Readable Items, Writable Out, class Operator = Sum>
void exclusive_scan(const Context& context, const Items& items, Out&& out,
                    const Accumulator<detail::ScanResult<Items, Out>>& initial, Operator op = {}) {
  detail::scan("exclusive_scan", context, as_sequence(items), as_sequence(out), initial, op);
}

template <Readable Items, Writable Out, Sequence Place, class Operator = Sum>
void exclusive_scan(const Context& context, const Items& items, Out&& out, const FutureValue<Place>& initial,
                    Operator op = {}) {
  detail::scan_from_future(context, as_sequence(items), as_sequence(out), initial.place, op);
}

// These give the scan of the items from offsets[k] up to offsets[k + 1], for each k.

template <Readable Items, ReadableIndices Offsets, Writable Out, class Operator = Sum>
void segmented_inclusive_scan(const Context& context, const Items& items, const Offsets& offsets, Out&& out,
                              Operator op = {}) {
  detail::segmented_scan("segmented_inclusive_scan", context, as_sequence(items), as_sequence(offsets),
                         as_sequence(out), {}, op);
}

template <Readable Items, ReadableIndices Offsets, Writable Out, class Operator = Sum>
void segmented_exclusive_scan(const Context& context, const Items& items, const Offsets& offsets, Out&& out,
                              const Accumulator<detail::ScanResult<Items, Out>>& initial, Operator op = {}) {
  detail::segmented_scan("segmented_exclusive_scan", context, as_sequence(items), as_sequence(offsets),
                         as_sequence(out), initial, op);
}

// These start again at each key that differs from the one before.

template <Readable Keys, Readable Items, Writable Out, class Operator = Sum, class Equal = Same>
void inclusive_scan_by_key(const Context& context, const Keys& keys, const Items& items, Out&& out, Operator op = {},
                           Equal equal = {}) {
  detail::scan_by_key("inclusive_scan_by_key", context, as_sequence(keys), as_sequence(items), as_sequence(out), {}, op,
                      equal);
}

template <Readable Keys, Readable Items, Writable Out, class Operator = Sum, class Equal = Same>
void exclusive_scan_by_key(const Context& context, const Keys& keys, const Items& items, Out&& out,
                           const Accumulator<detail::ScanResult<Items, Out>>& initial, Operator op = {},
                           Equal equal = {}) {
  detail::scan_by_key("exclusive_scan_by_key", context, as_sequence(keys), as_sequence(items), as_sequence(out),
                      initial, op, equal);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
