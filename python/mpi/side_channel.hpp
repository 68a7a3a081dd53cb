// A private duplicate of MPI_COMM_WORLD, for messages that no user's receive may match.
#pragma once

#include "ranks.hpp"

namespace tilework::python {

/// Collective over MPI_COMM_WORLD, the first time. It also starts the watchdog.
void open_side_channel();

/// Null until it is open, and for ranks that it does not reach.
const mpi::Communicator* side_channel_of(const Ranks& ranks);

/// The channel's tags, which end at 32767 as any MPI allows. The last range has pairs: for tangents and for cotangents.
inline constexpr int watchdog_tag = 0, first_notice_tag = 1, first_derivative_tag = 1024, end_of_tags = 32768;

/// Before collective number `index`, when JAX has transformed it. Ends the job unless the rank before this one, in a
/// ring, has the same `description`. Ordinary calls send nothing, so it is the watchdog that finds a rank in one.
void compare_notices(const Ranks& ranks, std::int64_t index, const std::string& description, const std::string& remedy);

}  // namespace tilework::python
