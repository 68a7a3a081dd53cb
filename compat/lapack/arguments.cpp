#include "arguments.hpp"

#include <cstdio>

/// The program's error handler, or that of another BLAS in the process. Null if there is none.
extern "C" [[gnu::weak]] TILEWORK_API void xerbla_(const char* routine, const std::int32_t* position,
                                                   std::size_t length);

namespace tilework::fortran {

void report_argument(std::string_view routine, Int position) {
  if (xerbla_ != nullptr) return xerbla_(routine.data(), &position, routine.size());
  std::fprintf(stderr, "tilework: %.*s: argument %d is invalid\n", static_cast<int>(routine.size()), routine.data(),
               position);
}

void report_exception(std::string_view routine, const std::exception& exception) {
  std::fprintf(stderr, "tilework: %.*s: %s\n", static_cast<int>(routine.size()), routine.data(), exception.what());
}

}  // namespace tilework::fortran
