#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <tilework/base/error.hpp>
#include <tilework/base/function_ref.hpp>
#include <tilework/base/scalar.hpp>
#include <tilework/runtime/memory.hpp>

struct gzFile_s;

namespace tilework::io {

/// A file or a pipe, read once from front to back and decompressed if it is gzipped. Views last until the next call.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);
  /// A member of an archive, whose bytes `fill` writes.
  Input(std::string_view name, std::size_t size, FunctionRef<void(char*)> fill);

  /// The next `count` bytes, or as many as are left. `take` also moves past them.
  std::string_view peek(std::size_t count);
  std::string_view take(std::size_t count);

  const std::filesystem::path& path() const { return path_; }
  /// Unlike a pipe, it can be opened again.
  bool is_file() const { return size_on_disk_ > 0; }
  bool is_seekable() const;
  void seek(Index position);

  /// Moves past a byte-order mark, and leaves UTF-8 to be read.
  void begin_text();
  /// Some whole lines, or none at the end of the file; or all that are left. Every kind of line break has become '\n'.
  std::string_view take_lines(bool may_be_long = false);
  std::string_view take_all_lines();

  /// "k.mtx:17", or just the name for line 0.
  std::string location(Index line) const;

  template <class... Arguments>
  [[noreturn]] void refuse(Index line, fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    throw FileError(location(line) + ": " + fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

 private:
  char* unread() const { return reinterpret_cast<char*>(buffer_.get()) + begin_; }
  std::string_view peek_all();
  std::string_view take_as_lines(std::size_t count);
  void reserve(std::size_t bytes);

  std::filesystem::path path_;
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  detail::Allocation buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t size_on_disk_ = 0;
  bool exhausted_ = false;
};

/// A user's text in quotes, made short and harmless enough for a one-line message.
std::string excerpt(std::string_view text);

}  // namespace tilework::io
