// Within a node, MPI has the kernel copy a large message, and the kernel pins each page first. On the small pages that
// XLA's arrays get, that takes nearly as long as the copy.
#pragma once

#include <cstddef>
#include <span>

namespace tilework::python {

/// With TILEWORK_MPI_HUGE_PAGES=1, moves a large array of the host to huge pages once it has been used often enough to
/// repay that. Its addresses and contents stay as they are.
void note_use(std::span<const std::byte> array);

}  // namespace tilework::python
