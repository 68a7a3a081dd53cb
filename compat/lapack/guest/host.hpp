// What we ask of the host: the library that would have served a call.
#pragma once

#include "lapack/guest/loaded.hpp"

namespace tilework::guest {

/// The bits in an integer of the host's plain names: 32 or 64. It is 0 for a library that is no BLAS.
int plain_bits_of(const Loaded& host);

/// Has `hosts_threads` follow this host too, if it has a thread count.
void follow_threads_of(const Loaded& host);

/// The least of their counts as of now. threadpoolctl and the like set those, and know nothing of us.
int hosts_threads();

}  // namespace tilework::guest
