#pragma once

#include "commands.hpp"

namespace tilework::cli {

/// Collective over all ranks of the job. Whatever it throws, it throws on all.
void solve_on_ranks(const SolveOptions& options);

}  // namespace tilework::cli
