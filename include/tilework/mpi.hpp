// All of libtilework_mpi.
#pragma once

#include <tilework/mpi/communicator.hpp>
#include <tilework/mpi/halo.hpp>
