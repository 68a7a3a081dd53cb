#include "io/output.hpp"

#include <cerrno>
#include <random>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <tilework/base/error.hpp>

#include "io/file_name.hpp"

namespace tilework::io {
namespace {

constexpr std::string_view standard_output = "/dev/stdout";

}  // namespace

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return path == standard_output || is_other(status(path, ignored));
}

Output::Output(const std::filesystem::path& path) : name_(path) {
  if (!is_stream(path)) {
    create_temporary();
  } else {
    descriptor_ = path == standard_output ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CLOEXEC);
    require(descriptor_ >= 0);
  }
  file_ = gzdopen(dup(descriptor_), names_gzip(path) ? "wb" : "wbT");  // zlib closes its copy; ours is for fsync.
  require(file_ != nullptr);
}

/// A link is followed and permissions are kept, as if the file were written in place.
void Output::create_temporary() {
  std::error_code error;
  target_ = weakly_canonical(name_, error);
  errno = error.value();
  require(!error);
  struct stat existing {};
  const bool exists = stat(target_.c_str(), &existing) == 0;
  errno = EISDIR;
  require(!exists || (!S_ISDIR(existing.st_mode) && access(target_.c_str(), W_OK) == 0));

  const auto temporary = target_.parent_path() / fmt::format(".tilework-{:08x}", std::random_device()());
  descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  require(descriptor_ >= 0);
  temporary_ = temporary;
  if (exists) fchmod(descriptor_, existing.st_mode & 07777);
}

void Output::flush() {
  require(gzwrite(file_, pending_.data(), pending_.size()) == std::ssize(pending_));
  pending_.clear();
}

void Output::commit() {
  flush();
  require(gzclose(std::exchange(file_, nullptr)) == Z_OK);
  if (temporary_.empty()) return;
  require(fsync(descriptor_) == 0 && rename(temporary_.c_str(), target_.c_str()) == 0);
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
  const std::string cause = std::generic_category().message(errno);
  discard();
  throw FileError(fmt::format("{}: cannot be written: {}", name_.native(), cause));
}

}  // namespace tilework::io
