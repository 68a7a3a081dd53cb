// The library's entries behind <tilework/io/write.hpp>.
#pragma once

#include <filesystem>

#include <tilework/array/view.hpp>

namespace tilework::detail {

template <Scalar T>
TILEWORK_API void write_matrix(const std::filesystem::path& path, const MatrixView<const T>& a, bool is_vector);
/// Writes a text file. As in `write_matrix`, an existing file is replaced only once the new one is complete.
TILEWORK_API void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace tilework::detail
