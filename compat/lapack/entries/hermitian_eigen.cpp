#include "lapack/routines/hermitian_eigen.hpp"

#include "lapack/abi/export.hpp"

namespace tilework::netlib {

#include "lapack/names/hermitian_eigen.def"

}  // namespace tilework::netlib
