#include "lapack/routines/hermitian_eigen.hpp"

#include "lapack/abi/export.hpp"
#include "lapack/routines/condensed.hpp"
#include "lapack/routines/reductions.hpp"

namespace tilework::netlib {

#include "lapack/names/hermitian_eigen.def"

}  // namespace tilework::netlib
