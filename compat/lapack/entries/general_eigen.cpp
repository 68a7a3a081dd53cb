#include "lapack/routines/general_eigen.hpp"

#include "lapack/abi/export.hpp"
#include "lapack/routines/pencil.hpp"
#include "lapack/routines/reductions.hpp"
#include "lapack/routines/schur.hpp"

namespace tilework::netlib {

#include "lapack/names/general_eigen.def"

}  // namespace tilework::netlib
