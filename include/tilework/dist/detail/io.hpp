// What reading and writing on a grid need of the implementation.
#pragma once

#include <tilework/dist/matrix.hpp>
#include <tilework/io/read.hpp>
#include <tilework/io/write.hpp>

namespace tilework::dist::detail {

/// Options with which a long table is streamed too.
inline ReadOptions streaming(ReadOptions options) {
  options.most_text_bytes = options.most_text_bytes.value_or(Index{16} << 20);
  return options;
}

}  // namespace tilework::dist::detail
