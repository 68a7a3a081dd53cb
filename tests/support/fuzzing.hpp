#pragma once

#include <cstdlib>
#include <cstring>

#include <tilework/base/error.hpp>

namespace tilework::test {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// `attempt` may fail, but only with an Error of one line.
template <class Attempt>
void allow_refusal(const Attempt& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    require(std::strchr(error.what(), '\n') == nullptr);
  }
}

}  // namespace tilework::test
