#pragma once

#include "emulator.hpp"

namespace tilework::emulator {

/// Runs every block of a kernel to its end. Throws Error at the first fault.
void run_grid(const Launch& launch);

}  // namespace tilework::emulator
