// Waiting for a program in such a way that nobody can tell that the command stands between them.
#pragma once

#include <string>
#include <vector>

namespace tilework::cli {

/// Throws, with the system's reason, unless a call has worked.
void require(bool has_worked, const char* task);

/// Runs the command, sends it the signals that reach only us, and returns its wait status.
int supervise(const std::vector<std::string>& command);

/// Exits with that status, or dies of that signal.
[[noreturn]] void end_as(int status);

}  // namespace tilework::cli
