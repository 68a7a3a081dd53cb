#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tilework::cli {

/// The libtilework_guest that was built or installed with this command.
std::filesystem::path guest_library();

/// Replaces this process with the command. If that fails, it exits as a shell would.
[[noreturn]] void become(std::vector<std::string> command);

}  // namespace tilework::cli
