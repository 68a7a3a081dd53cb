#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include <fmt/format.h>

struct gzFile_s;

namespace tilework::io {

/// Whether the path is a pipe, a device or an open descriptor: something that is written to rather than replaced.
bool is_stream(const std::filesystem::path& path);

/// A file being written, gzipped if its name says so. The bytes go to a temporary file beside it, which takes its place
/// at commit() and is removed otherwise.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);
  ~Output() { discard(); }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(std::string_view bytes) {
    pending_.append(bytes);
    if (pending_.size() >= piece_bytes) flush();
  }

  /// Writes what is pending and gives the temporary file a name, unless this is a stream or is gzipped.
  std::optional<std::filesystem::path> share();

  /// Does all that may fail for lack of room, but leaves the old file in place.
  void finish();
  void commit();

 private:
  static constexpr std::size_t piece_bytes = 1 << 18;

  void create_temporary();
  void name_temporary();
  void flush();
  void discard() noexcept;
  /// Throws with errno's cause unless `succeeded`.
  void require(bool succeeded);

  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  gzFile_s* file_ = nullptr;
  fmt::memory_buffer pending_;
};

}  // namespace tilework::io
