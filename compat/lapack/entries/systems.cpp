#include "lapack/abi/export.hpp"
#include "lapack/routines/band.hpp"
#include "lapack/routines/cholesky.hpp"
#include "lapack/routines/expert.hpp"
#include "lapack/routines/ldl.hpp"
#include "lapack/routines/lu.hpp"
#include "lapack/routines/mixed.hpp"
#include "lapack/routines/triangular.hpp"
#include "lapack/routines/tridiagonal.hpp"

namespace tilework::netlib {

#include "lapack/names/systems.def"

}  // namespace tilework::netlib
