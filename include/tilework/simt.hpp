// The toolkit for writing GPU kernels. It needs nvcc, hipcc or `icpx -fsycl`.
#pragma once

#include <tilework/simt/cooperative.hpp>
#include <tilework/simt/divisor.hpp>
#include <tilework/simt/launch.hpp>
#include <tilework/simt/look_back.hpp>
#include <tilework/simt/matrix_atoms.hpp>
#include <tilework/simt/sort.hpp>
