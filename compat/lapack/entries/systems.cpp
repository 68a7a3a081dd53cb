#include "lapack/routines/band.hpp"
#include "lapack/routines/cholesky.hpp"
#include "lapack/routines/ldl.hpp"
#include "lapack/routines/lu.hpp"
#include "lapack/routines/mixed.hpp"
#include "lapack/routines/triangular.hpp"

#include "lapack/abi/export.hpp"

namespace tilework::netlib {

#include "lapack/names/systems.def"

}  // namespace tilework::netlib
