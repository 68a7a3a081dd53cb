#include "guest/library.hpp"

#include <csignal>

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/threads.hpp>

namespace tilework::cli {

std::filesystem::path guest_library() {
  Dl_info core{};
  dladdr(reinterpret_cast<void*>(&initial_threads), &core);
  const std::filesystem::path library = std::filesystem::path(core.dli_fname).replace_filename("libtilework_guest.so");
  if (!std::filesystem::exists(library))
    throw Error(fmt::format("{} is missing. It is built only with BUILD_SHARED_LIBS=ON", library.native()));
  return std::filesystem::canonical(library);
}

void become(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  std::signal(SIGXFSZ, SIG_DFL);  // The command ignores it for its own files.
  execvp(words[0], words.data());
  const int failure = errno;
  fmt::print(stderr, "tilework: cannot run {}: {}\n", command[0], std::generic_category().message(failure));
  _exit(failure == ENOENT ? 127 : 126);
}

}  // namespace tilework::cli
