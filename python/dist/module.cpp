// tilework.dist._native. It is private: the Python modules beside it own the memory, and give all operands one type.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <tilework/dist.hpp>

#include "../core/stack.hpp"
#include "../mpi/library.hpp"
#include "../mpi/roll_call.hpp"

namespace tilework::python {
namespace {

using dist::Axis, dist::Grid;

/// Matrices of any type, to read and to write.
using Source = std::tuple<Grid, Axis, Axis, Input>;
using Target = std::tuple<Grid, Axis, Axis, Output>;

template <class T, class Array>
auto view_of(const std::tuple<Grid, Axis, Axis, Array>& matrix) {
  const auto& [grid, rows, cols, local] = matrix;
  return dist::View(grid, rows, cols, matrix_at<std::conditional_t<std::same_as<Array, Input>, const T, T>>(local));
}

/// Calls `work(view)` without the GIL.
void with_view(const auto& matrix, const auto& work) {
  with_scalar_of(std::get<3>(matrix), [&]<class T>(T) { work(view_of<T>(matrix)); });
}

template <class T>
VectorView<T> vector_of(const Output& array) {
  return matrix_at<T>(array).col(0);
}

Grid make_grid(std::uintptr_t handle, std::optional<std::array<int, 2>> shape, bool by_rows) {
  const mpi::Communicator ranks = mpi::Communicator::borrow(handle_from<MPI_Comm>(handle));
  return {ranks, shape ? dist::GridShape{(*shape)[0], (*shape)[1]} : dist::grid_shape_for(ranks.size()),
          by_rows ? Order::row_major : Order::column_major};
}

Grid place_grid(const Grid& grid, std::optional<int> gpu) {
  const Context* context = nullptr;
  dist::together(grid.everyone(), [&] { context = &default_context(gpu ? Device::gpu(*gpu) : Device::cpu()); });
  return grid.on(*context);
}

void release_grid(const Grid& grid) {
  for (const mpi::Communicator* ranks : {&grid.along_col(), &grid.along_row(), &grid.everyone()}) ranks->release();
}

void bind_grids(nb::module_& native) {
  nb::class_<Grid>(native, "Grid")
      .def_prop_ro("shape", [](const Grid& grid) { return std::pair(grid.rows(), grid.cols()); })
      .def_prop_ro("position", [](const Grid& grid) { return std::pair(grid.row(), grid.col()); })
      .def_prop_ro("handle", [](const Grid& grid) { return std::bit_cast<Bits<MPI_Comm>>(grid.everyone().handle()); })
      .def("on", place_grid, nb::arg().none(), without_gil)
      .def("release", release_grid)
      .def("transposed", &Grid::transposed)
      .def("block_for",
           [](const Grid& grid, Indices<2> extents) {
             return dist::block_for(grid.shape(), extents, grid.context().device());
           })
      .def("check_axes", dist::detail::check_axes)
      .def("axes_of", [](const Grid& grid, const std::array<int, 9>& descriptor) {
        return dist::detail::axes_of(grid, descriptor);
      });
  native.def("make_grid", make_grid, nb::arg(), nb::arg().none(), nb::arg(), without_gil);
  native.def(
      "call_roll", [](std::uintptr_t handle) { call_roll(handle_from<MPI_Comm>(handle)); }, without_gil);
  native.def("announce_exit_when_finalizing", call_when_finalizing<announce_exit>);
  nb::class_<Axis>(native, "Axis")
      .def(nb::init<Index, Index, int>())
      .def_ro("extent", &Axis::extent)
      .def_ro("block", &Axis::block)
      .def_ro("ranks", &Axis::ranks)
      .def_ro("offset", &Axis::offset)
      .def("count", &Axis::count)
      .def("count_before", &Axis::count_before)
      .def("part", &Axis::part);
}

void bind_moves(nb::module_& native) {
  native.def("redistribute", [](const Source& from, const Target& to) {
    with_view(to, [&]<class T>(const dist::View<T>& target) { dist::redistribute(view_of<T>(from), target); });
  });
  native.def("conjugate", [](const Source& from, const Target& to) {
    with_view(to,
              [&]<class T>(const dist::View<T>& target) { dist::redistribute(view_of<T>(from).conjugated(), target); });
  });
  native.def("scatter", [](const Input& whole, const Target& to, int root) {
    with_view(to,
              [&]<class T>(const dist::View<T>& target) { dist::scatter(matrix_at<const T>(whole), target, root); });
  });
  native.def("gather", [](const Source& from, const Output& whole, int root) {
    with_view(from,
              [&]<class T>(const dist::View<const T>& source) { dist::gather(source, matrix_at<T>(whole), root); });
  });
  native.def("fill_zeros", [](const Target& matrix) {
    with_view(matrix, [&](const auto& a) { fill(a.grid().context(), a.local(), 0); });
  });
  native.def("fill_random", [](const Target& matrix, std::uint64_t seed) {
    with_view(matrix, [&](const auto& a) { dist::fill_random(a, seed); });
  });
}

void bind_files(nb::module_& native) {
  using dist::MatrixReader;
  nb::class_<MatrixReader>(native, "Reader")
      .def_prop_ro("extents",
                   [](const MatrixReader& reader) { return std::pair(reader.info().rows, reader.info().cols); })
      .def_prop_ro("is_complex", [](const MatrixReader& reader) { return reader.info().is_complex; })
      .def_prop_ro("is_vector", [](const MatrixReader& reader) { return reader.info().is_vector; })
      .def("read",
           [](MatrixReader& reader, const Target& to) { with_view(to, [&](const auto& a) { reader.read(a); }); });
  native.def(
      "open",
      [](const Grid& grid, const std::filesystem::path& path, int decimal, std::optional<bool> header) {
        return std::make_unique<MatrixReader>(
                   grid.everyone(), path, ReadOptions{.decimal = static_cast<DecimalMark>(decimal), .header = header})
            .release();
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), without_gil);
  native.def("write", [](const std::filesystem::path& path, const Source& matrix, bool is_vector) {
    with_view(matrix, [&](const auto& a) { dist::write_matrix(path, a, {.is_vector = is_vector}); });
  });
}

/// Each overwrites its last matrix.
void bind_solvers(nb::module_& native) {
  native.def("multiply", [](const Source& a, const Source& b, const Target& product) {
    with_view(product, [&]<class T>(const dist::View<T>& c) { dist::gemm(view_of<T>(a), view_of<T>(b), c); });
  });
  native.def("norm", [](const Source& matrix, bool is_frobenius) {
    double norm = 0;
    with_view(matrix, [&](const auto& a) {
      if (!is_frobenius) return void(norm = dist::one_norm(a));
      for (const double length : dist::column_lengths(a)) norm = std::hypot(norm, length);
    });
    return norm;
  });
  native.def("solve_triangle", [](const Source& a, bool is_lower, bool is_unit, bool conjugates, const Target& sides) {
    with_view(sides, [&]<class T>(const dist::View<T>& b) {
      dist::solve_triangular(
          {view_of<T>(a).conjugated(conjugates), triangle_of(is_lower), is_unit ? Diagonal::unit : Diagonal::stored},
          b);
    });
  });
  native.def("factor_lu", [](const Output& pivots, const Target& matrix) {
    with_view(matrix, [&](const auto& a) { dist::lu_factor(a, vector_of<Index>(pivots)).require_ok(); });
  });
  native.def("solve_lu", [](const Source& factors, const Output& pivots, int transpose, const Target& sides) {
    with_view(sides, [&]<class T>(const dist::View<T>& b) {
      dist::lu_solve(view_of<T>(factors), vector_of<Index>(pivots), b, static_cast<Transpose>(transpose));
    });
  });
  native.def("factor_cholesky", [](bool is_lower, const Target& matrix) {
    with_view(matrix, [&](const auto& a) { dist::cholesky_factor(is_lower ? lower(a) : upper(a)).require_ok(); });
  });
  native.def("solve_cholesky", [](const Source& factor, bool is_lower, const Target& sides) {
    with_view(sides, [&]<class T>(const dist::View<T>& b) {
      dist::cholesky_solve({view_of<T>(factor), triangle_of(is_lower)}, b);
    });
  });
  native.def("factor_qr", [](const Output& scales, const Target& matrix) {
    with_view(matrix, [&]<class T>(const dist::View<T>& a) { dist::qr_factor(a, vector_of<T>(scales)); });
  });
  native.def("apply_q", [](const Source& factors, const Output& scales, int transpose, const Target& matrix) {
    with_view(matrix, [&]<class T>(const dist::View<T>& c) {
      dist::apply_q(view_of<T>(factors), vector_of<T>(scales), c, static_cast<Transpose>(transpose));
    });
  });
  // Returns whether A is singular to working precision.
  native.def("solve", [](const Source& a, const Source& b, bool is_definite, bool is_fit, const Target& solution) {
    SolveReport report;
    with_view(solution, [&]<class T>(const dist::View<T>& x) {
      const dist::View<const T> stored = view_of<T>(a);
      const SolveMethod method = is_fit        ? SolveMethod::qr
                                 : is_definite ? SolveMethod::cholesky
                                               : SolveMethod::automatic;
      report = dist::solve_system<T>(is_definite ? stored.adjoint() : stored, view_of<T>(b), x,
                                     {.method = method, .hermitian = is_definite, .allows_singular = !is_fit});
    });
    report.require_ok();
    return report.is_nearly_singular;
  });
}

}  // namespace
}  // namespace tilework::python

NB_MODULE(_native, native) {
  namespace python = tilework::python;
  python::bind_library(native);
  python::bind_grids(native);
  python::bind_moves(native);
  python::bind_files(native);
  python::bind_solvers(native);
}
