// Compiling for HIP, Clang 15 crashes on the constraints of libstdc++ 12's std::pair, and so on any std::map. The pair
// has a second definition for compilers without concepts, which this chooses before anything else includes it.
#pragma once

#include <compare>
#include <concepts>

#pragma push_macro("__cpp_lib_concepts")
#undef __cpp_lib_concepts
#include <utility>
#pragma pop_macro("__cpp_lib_concepts")

#include <__clang_hip_runtime_wrapper.h>
