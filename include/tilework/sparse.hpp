// Sparse matrices, their products, and their direct solvers.
#pragma once

#include <tilework/sparse/product.hpp>
#include <tilework/sparse/solve.hpp>
