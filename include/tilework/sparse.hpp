// Sparse matrices, their products, their direct and iterative solvers, and a few of their eigenvalues.
#pragma once

#include <tilework/sparse/eigen.hpp>
#include <tilework/sparse/iterative.hpp>
#include <tilework/sparse/preconditioners.hpp>
#include <tilework/sparse/product.hpp>
#include <tilework/sparse/solve.hpp>
