#include "lapack/routines/general_eigen.hpp"

#include "lapack/abi/export.hpp"

namespace tilework::netlib {

#include "lapack/names/general_eigen.def"

}  // namespace tilework::netlib
