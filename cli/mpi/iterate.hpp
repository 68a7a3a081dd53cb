// `tilework solve` by iteration, on a sparse matrix whose rows are dealt out among the ranks.
#pragma once

#include <tilework/mpi/communicator.hpp>

#include "matrix/job.hpp"
#include "solve/system.hpp"

namespace tilework::cli {

/// What rank 0 alone has.
struct Leader {
  explicit Leader(const SolveOptions& options)
      : job("solve", options, {options.output, options.history}), source(options) {}

  Job job;
  SystemSource source;
};

/// If not, the first rank iterates alone.
bool can_iterate_on_ranks(const SolveOptions& options, bool is_square);

/// Whether the files can be opened a second time, as a pipe cannot.
bool can_read_again(const SolveOptions& options);

/// `leader` is null on the other ranks. `reason` says why no factorization serves, if one was tried.
void iterate_on_ranks(const mpi::Communicator& ranks, const SolveOptions& options, Leader* leader, bool is_complex,
                      const std::string& reason);

}  // namespace tilework::cli
