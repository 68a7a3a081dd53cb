#include "io/file/input.hpp"

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include <iconv.h>
#include <zlib.h>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::io {
namespace {

/// Text is streamed in pieces that stay in the second-level cache.
constexpr std::size_t piece_bytes = 256 * kib;

std::string without_controls(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return result;
}

}  // namespace

Input::Input(const std::filesystem::path& path)
    : path_(path), name_(without_controls(path.native())), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) refuse(0, "cannot be read: {}", std::generic_category().message(errno));
  std::error_code is_no_plain_file;
  if (const auto size = file_size(path, is_no_plain_file); !is_no_plain_file) size_on_disk_ = size;
}

Input::Input(std::string_view name, std::size_t size, FunctionRef<void(char*)> fill)
    : name_(without_controls(name)), file_(nullptr, gzclose), exhausted_(true) {
  reserve(size);
  fill(unread());
  end_ = size;
}

std::string Input::location(Index line) const { return line == 0 ? name_ : fmt::format("{}:{}", name_, line); }

bool Input::is_seekable() const { return is_file() && gzdirect(file_.get()) != 0; }

void Input::seek(Index position) {
  if (gzseek(file_.get(), position, SEEK_SET) < 0)
    refuse(0, "cannot be read: {}", std::generic_category().message(errno));
  begin_ = end_ = 0;
  exhausted_ = false;
}

/// Moves the unread bytes to the front of a buffer of at least this size.
void Input::reserve(std::size_t bytes) {
  const char* const old = unread();
  detail::Allocation previous;
  if (const auto needed = static_cast<Index>(bytes); !buffer_ || needed > buffer_.get_deleter().bytes) {
    require_memory(location(0) + ": its text", static_cast<double>(needed));
    previous = std::exchange(buffer_, detail::allocate(Device::cpu(), needed, detail::Contents::unspecified));
  }
  end_ -= std::exchange(begin_, 0);
  if (end_ > 0) std::memmove(unread(), old, end_);
}

std::string_view Input::peek(std::size_t count) {
  if (end_ - begin_ < count && !exhausted_) reserve(count);
  while (end_ - begin_ < count && !exhausted_) {
    const int got = gzread(file_.get(), unread() + end_, std::min<std::size_t>(count - end_, 1024 * mib));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) refuse(0, "cannot be read: {}", std::generic_category().message(errno));
    if (status != Z_OK) refuse(0, "its gzip data is {}", status == Z_BUF_ERROR ? "truncated" : "damaged");
    end_ += got;
    exhausted_ = got == 0;
  }
  return {unread(), std::min(count, end_ - begin_)};
}

std::string_view Input::take(std::size_t count) {
  const std::string_view bytes = peek(count);
  begin_ += bytes.size();
  return bytes;
}

std::string_view Input::peek_all() {
  std::size_t count = std::max(size_on_disk_ + 1, piece_bytes);
  while (peek(count).size() == count) count *= 2;
  return peek(count);
}

void Input::begin_text() {
  if (peek(3) == "\xEF\xBB\xBF") take(3);
  if (peek(2) != "\xFF\xFE" && peek(2) != "\xFE\xFF") return;

  std::string wide(peek_all());
  begin_ = end_;
  reserve(2 * wide.size());
  char* from = wide.data();
  char* to = unread();
  std::size_t left = wide.size();
  std::size_t room = 2 * wide.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  if (left != 0) refuse(0, "its UTF-16 text is truncated or damaged");
  end_ = to - unread();
}

std::string_view Input::take_as_lines(std::size_t count) {
  char* const text = unread();
  const std::string_view lines = take(count);
  for (std::size_t i = 0; (i = lines.find('\r', i)) != std::string_view::npos;) {
    text[i] = lines.substr(i).starts_with("\r\n") ? ' ' : '\n';
  }
  return lines;
}

std::string_view Input::take_lines(bool may_be_long) {
  for (std::size_t count = piece_bytes;; count *= 2) {
    const std::string_view piece = peek(count);
    if (piece.size() < count) return take_as_lines(piece.size());
    std::size_t last = piece.rfind('\n');
    if (last == std::string_view::npos) last = piece.rfind('\r', piece.size() - 2);  // A '\n' may follow the last byte.
    if (last != std::string_view::npos) return take_as_lines(last + 1);
    if (!may_be_long) refuse(0, "has a line longer than {}", detail::format_bytes(piece_bytes));
  }
}

std::string_view Input::take_all_lines() { return take_as_lines(peek_all().size()); }

std::string excerpt(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 40);
  while (0 < size && size < text.size() && (text[size] & 0xC0) == 0x80) --size;  // Keeps a UTF-8 character whole.
  return fmt::format("'{}{}'", without_controls(text.substr(0, size)), size < text.size() ? "…" : "");
}

}  // namespace tilework::io
