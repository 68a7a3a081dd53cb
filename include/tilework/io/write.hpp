#pragma once

#include <filesystem>

#include <tilework/array/view.hpp>

namespace tilework {

namespace detail {
template <Scalar T>
TILEWORK_API void write_matrix(const std::filesystem::path& path, const MatrixView<const T>& a, bool is_vector);
}

/// Writes a matrix or a vector in the format that the name ends in: .mtx, .npy, .csv, .tsv, or .txt, .dat or nothing
/// for spaces; each may be followed by .gz. Every value reads back exactly. An existing file is replaced only once the
/// new one is complete. Throws FileError.
template <MatrixLike A>
void write_matrix(const std::filesystem::path& path, const A& a) {
  detail::write_matrix<ValueOf<A>>(path, as_matrix(a), ViewOf<A>::rank == 1);
}

/// Replaces a file with this text, in the same careful way.
TILEWORK_API void write_text(const std::filesystem::path& path, std::string_view text);

/// Throws now, rather than after long work, if write_matrix would refuse the name or could not create the file.
TILEWORK_API void require_writable(const std::filesystem::path& path);

}  // namespace tilework
