// The whole library.
#pragma once

#include <tilework/array/array.hpp>
#include <tilework/array/random.hpp>
#include <tilework/base/version.hpp>
#include <tilework/blas/convolution.hpp>
#include <tilework/blas/gemm.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/blas/rotation.hpp>
#include <tilework/blas/symmetric.hpp>
#include <tilework/blas/triangular.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/datatype/pack.hpp>
#include <tilework/datatype/segments.hpp>
#include <tilework/io/read.hpp>
#include <tilework/io/write.hpp>
#include <tilework/layout/picture.hpp>
#include <tilework/layout/tensor.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/parallel.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/threads.hpp>
