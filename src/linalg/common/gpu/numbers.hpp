// The scalars and views of the BLAS kernels, which these kernels use too.
#pragma once

#include "blas/common/gpu/strided.hpp"

namespace tilework::linalg::gpu {

using blas::gpu::Add;
using blas::gpu::conj;
using blas::gpu::divided;
using blas::gpu::imag;
using blas::gpu::is_pair;
using blas::gpu::is_zero;
using blas::gpu::Larger;
using blas::gpu::larger_part;
using blas::gpu::magnitude;
using blas::gpu::multiply_add;
using blas::gpu::negated;
using blas::gpu::number;
using blas::gpu::Number;
using blas::gpu::Pair;
using blas::gpu::quotient;
using blas::gpu::real;
using blas::gpu::RealOf;
using blas::gpu::scaled;
using blas::gpu::square;
using blas::gpu::Strided;
using blas::gpu::strided;
using blas::gpu::subtract_times;

}  // namespace tilework::linalg::gpu
