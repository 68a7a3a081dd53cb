// Matrices that are spread over the ranks of an MPI job, and their solvers. They are in libtilework_mpi.
//
// Every function is collective, and needs the same arguments on all ranks. If it fails on any, all throw the same
// error.
#pragma once

#include <tilework/dist/blas.hpp>
#include <tilework/dist/io.hpp>
#include <tilework/dist/linalg.hpp>
#include <tilework/dist/sparse.hpp>
