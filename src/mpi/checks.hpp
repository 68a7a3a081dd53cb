// What a call does on this rank, and whether it makes sense.
#pragma once

#include <string>

#include "mpi/state.hpp"

namespace tilework::mpi {

constexpr bool is_collective(Kind kind) { return kind >= Kind::barrier; }
constexpr bool reduces(Kind kind) { return kind >= Kind::reduce && kind <= Kind::reduce_scatter; }
/// Whether each element of the output depends only on the inputs' elements at the same place.
constexpr bool is_elementwise(Kind kind) { return kind >= Kind::broadcast && kind <= Kind::exclusive_scan; }

bool reads_input(const Call& call, int rank);
bool writes_output(const Call& call, int rank);

/// Throws for a call that this rank can tell is wrong.
void check_call(const Communicator& communicator, const Call& call);

/// The call in words, for logs and checks. For a collective, all ranks with consistent arguments get the same text.
std::string describe(const Call& call, int rank);

}  // namespace tilework::mpi
