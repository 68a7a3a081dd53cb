// A sparse matrix in the caller's compressed arrays.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include <tilework/sparse/matrix.hpp>

#include "stack.hpp"

namespace tilework::python {

/// Whether the rows are compressed, the shape, and the contiguous pointers, indices and values.
using Compressed = std::tuple<bool, Indices<2>, Input, Input, Input>;

inline IndexView indices_of(const Input& array) {
  if (array.itemsize() == 8) return std::span(static_cast<const std::int64_t*>(array.data()), array.size());
  return std::span(static_cast<const std::int32_t*>(array.data()), array.size());
}

template <Scalar T>
SparseView<T> view_of(const Compressed& a) {
  const auto& [by_rows, extents, pointers, indices, values] = a;
  if (values.dtype() != nb::dtype<T>()) throw Error("the matrices must share one type");
  return {by_rows ? Compression::rows : Compression::columns, extents, indices_of(pointers), indices_of(indices),
          std::span(static_cast<const T*>(values.data()), values.size())};
}

/// Calls `work(view)` without the GIL.
template <class Work>
void with_view(const Compressed& a, const Work& work) {
  with_scalar_of(std::get<4>(a), [&]<class T>(T) { work(view_of<T>(a)); });
}

}  // namespace tilework::python
