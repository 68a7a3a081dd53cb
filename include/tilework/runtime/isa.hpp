#pragma once

#include <string_view>
#include <vector>

#include <tilework/base/api.hpp>

namespace tilework {

/// An instruction set that CPU kernels are compiled for. On x86-64 `baseline` is SSSE3; Arm always uses `neon`.
enum class Isa { baseline, avx2, avx512, neon };

TILEWORK_API std::string_view to_string(Isa isa);

/// The instruction sets that are in this build and that this processor runs, slowest first.
TILEWORK_API std::vector<Isa> available_isas();

/// The one named by TILEWORK_ISA, else the fastest available. Throws if TILEWORK_ISA names none that is available.
TILEWORK_API Isa default_isa();

}  // namespace tilework
