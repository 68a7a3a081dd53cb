// The MPI_Datatype and MPI_Op for each element type and reduction.
#pragma once

#include <tilework/mpi/call.hpp>

namespace tilework::mpi {

Index bytes_of(Number number);
std::string_view to_string(Reduction reduction);

struct NativeReduction {
  MPI_Datatype type;
  MPI_Op operation;
  /// Whether the operation is not one of MPI's predefined ones, and so can read only host memory.
  bool is_custom;
};

/// Nothing if these numbers do not have the operation.
std::optional<NativeReduction> native_reduction(Number number, Reduction reduction);

}  // namespace tilework::mpi
