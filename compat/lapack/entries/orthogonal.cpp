#include "lapack/routines/qr.hpp"
#include "lapack/routines/svd.hpp"

#include "lapack/abi/export.hpp"

namespace tilework::netlib {

#include "lapack/names/orthogonal.def"

}  // namespace tilework::netlib
