#include "lapack/abi/export.hpp"
#include "lapack/routines/condensed.hpp"
#include "lapack/routines/least_squares.hpp"
#include "lapack/routines/qr.hpp"
#include "lapack/routines/reductions.hpp"
#include "lapack/routines/svd.hpp"

namespace tilework::netlib {

#include "lapack/names/orthogonal.def"

}  // namespace tilework::netlib
