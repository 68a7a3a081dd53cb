#include "io/file/output.hpp"

#include <cerrno>
#include <random>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <tilework/base/error.hpp>

#include "io/file/name.hpp"

namespace tilework::io {
namespace {

namespace fs = std::filesystem;

bool is_standard_output(const fs::path& path) {
  struct stat named {};
  struct stat open {};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &open) == 0 && named.st_dev == open.st_dev &&
         named.st_ino == open.st_ino;
}

/// Where a chain of symbolic links ends, whether or not anything is there yet.
fs::path followed(fs::path path) {
  constexpr int most_links = 40;
  std::error_code is_no_link;
  for (int links = 0; links < most_links; ++links) {
    const fs::path next = read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

fs::path hidden_name_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".tilework-{:08x}", std::random_device()());
}

}  // namespace

bool is_stream(const fs::path& path) {
  const auto is_under = [&](std::string_view prefix) { return path.native().starts_with(prefix); };
  std::error_code ignored;
  return is_under("/dev/std") || is_under("/dev/fd/") || is_under("/proc/self/fd/") || is_other(status(path, ignored));
}

Output::Output(const fs::path& path) : name_(path) {
  const char* const mode = names_gzip(path) ? "wb" : "wbT";
  if (is_stream(path)) {
    descriptor_ = is_standard_output(path) ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    require(descriptor_ >= 0);
  } else {
    create_temporary();
  }
  file_ = gzdopen(dup(descriptor_), mode);  // zlib closes its copy; ours is for fsync.
  require(file_ != nullptr);
}

/// A link is followed and permissions are kept, as if the file were written in place.
void Output::create_temporary() {
  target_ = followed(name_);
  struct stat existing {};
  const bool exists = stat(name_.c_str(), &existing) == 0;
  require(exists || (errno == ENOENT && target_.has_filename()));
  errno = EISDIR;
  require(!exists || (!S_ISDIR(existing.st_mode) && access(name_.c_str(), W_OK) == 0));

  // A file without a name vanishes even if the process is killed. NFS has no such files, and naming one takes /proc.
  const fs::path folder = target_.parent_path() / ".";
  if (access("/proc/self/fd", F_OK) == 0) descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    fs::path hidden = hidden_name_beside(target_);
    descriptor_ = open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    require(descriptor_ >= 0);
    temporary_ = std::move(hidden);
  }
  if (exists) fchmod(descriptor_, existing.st_mode & 07777);
}

void Output::flush() {
  require(gzwrite(file_, pending_.data(), pending_.size()) == std::ssize(pending_));
  pending_.clear();
}

void Output::name_temporary() {
  if (!temporary_.empty()) return;
  fs::path hidden = hidden_name_beside(target_);
  const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
  require(linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, hidden.c_str(), AT_SYMLINK_FOLLOW) == 0);
  temporary_ = std::move(hidden);
}

std::optional<fs::path> Output::share() {
  if (target_.empty() || names_gzip(name_)) return std::nullopt;
  flush();
  require(gzflush(file_, Z_SYNC_FLUSH) == Z_OK && fsync(descriptor_) == 0);
  name_temporary();
  return absolute(temporary_);
}

void Output::finish() {
  if (file_ == nullptr) return;
  flush();
  require(gzclose(std::exchange(file_, nullptr)) == Z_OK);
  if (target_.empty()) return;
  require(fsync(descriptor_) == 0);
  name_temporary();
}

void Output::commit() {
  finish();
  if (target_.empty()) return;
  require(rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void Output::discard() noexcept {
  if (file_ != nullptr) gzclose(std::exchange(file_, nullptr));
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) unlink(temporary_.c_str());
  temporary_.clear();
}

void Output::require(bool succeeded) {
  if (succeeded) return;
  const int cause = errno;
  discard();
  throw FileError(fmt::format("{}: cannot be written: {}", name_.native(), std::generic_category().message(cause)));
}

}  // namespace tilework::io
