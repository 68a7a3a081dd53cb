// A threaded quicksort of signed 32- or 64-bit integers, in place.
#pragma once

#include <tilework/runtime/context.hpp>

#include "parallel/key_range.hpp"

namespace tilework::parallel {

template <class Key>
void quicksort(const Context& context, const KeyRange<Key>& range);

/// Sorts only as far as it takes to put the right keys from `first` up to `end`. Where the others end up does not
/// depend on the threads.
template <class Key>
void quickselect(const Context& context, KeyRange<Key> range, const Key* first, const Key* end);

}  // namespace tilework::parallel
