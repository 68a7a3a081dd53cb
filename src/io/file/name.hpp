#pragma once

#include <filesystem>

#include "io/text/cells.hpp"

namespace tilework::io {

inline bool names_gzip(const std::filesystem::path& path) { return lowered(path.extension().native()) == ".gz"; }

/// ".mtx" for both "k.mtx" and "K.MTX.gz".
inline std::string format_suffix(const std::filesystem::path& path) {
  return lowered((names_gzip(path) ? path.stem() : path).extension().native());
}

}  // namespace tilework::io
