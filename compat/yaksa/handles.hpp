// Yaksa's conventions: types as numbers, and errors as return codes.
#pragma once

#include <exception>

#include <yaksa.h>

#include <tilework/datatype/datatype.hpp>

namespace tilework::yaksa {

/// Linux never maps the first page. So a smaller handle is a built-in type, and any other the address of a Datatype.
inline constexpr yaksa_type_t lowest_address = 4096;

const Datatype& builtin_type(yaksa_type_t handle);

inline const Datatype& type_of(yaksa_type_t handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return handle < lowest_address ? builtin_type(handle) : *reinterpret_cast<const Datatype*>(handle);
}

yaksa_type_t new_handle(const Datatype& type);
void free_handle(yaksa_type_t handle);

class NotSupported : public Error {
 public:
  using Error::Error;
};

/// Says what went wrong on standard error, and returns its code.
int report(const char* function, const std::exception& error);

/// Runs `body` if none of the pointers that it needs is null.
template <class Body>
[[gnu::always_inline]] inline int run(const char* function, std::initializer_list<const void*> needed,
                                      const Body& body) noexcept {
  try {
    for (const void* const pointer : needed) {
      if (pointer == nullptr) throw Error("a pointer is null");
    }
    body();
    return YAKSA_SUCCESS;
  } catch (const std::exception& error) {
    return report(function, error);
  }
}

}  // namespace tilework::yaksa
