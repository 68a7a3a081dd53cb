// `dist::solve_system`: checks the arguments, and hands over to the square or the least-squares solver.
#include "dist/solve/grid_machine.hpp"

namespace tilework::dist {

template <Scalar T>
SolveReport solve_system(const Input<T>& a, const Input<T>& b, const View<T>& x, const SolveOptions& options,
                         const std::optional<Context>& worker) {
  require_shapes(a.rows() == b.rows(), "solve", "a", a, "b", b, "their rows must be equal");
  require_shapes(a.cols() == x.rows(), "solve", "a", a, "x", x, "a's columns must equal x's rows");
  require_shapes(b.cols() == x.cols(), "solve", "b", b, "x", x, "their columns must be equal");
  require_same_ranks("solve", a.grid(), b.grid());
  require_same_ranks("solve", a.grid(), x.grid());
  const bool is_least_squares = a.rows() != a.cols() || options.method == SolveMethod::qr;
  const bool factors_a_square = options.method == SolveMethod::lu || options.method == SolveMethod::cholesky;
  if (options.method != SolveMethod::automatic && options.method != SolveMethod::qr && !factors_a_square)
    throw Error("solve: on several ranks the method must be automatic, lu, cholesky or qr");
  if (options.mixed == true || options.refines || options.cutoff)
    throw Error("solve: mixed, refines and cutoff work only on one machine");
  if ((factors_a_square || options.hermitian) && a.rows() != a.cols())
    throw Error(fmt::format("solve: a is {}×{}, but must be square", a.rows(), a.cols()));

  const Context own = worker.value_or(a.grid().context());
  const auto is_on_gpu = [](const auto& matrix) { return matrix.grid().context().device().is_gpu(); };
  if (is_on_gpu(a) || is_on_gpu(b) || is_on_gpu(x) || options.hermitian) {
    const Matrix<T> host_a = to_array(a, default_context()), host_x = to_array(x, default_context());
    if (options.hermitian) make_hermitian(host_a);
    SolveOptions plain = options;
    plain.hermitian = false;
    SolveReport report = solve_system<T>(host_a, to_array(b, default_context()), host_x, plain, own);
    redistribute(host_x, x);
    return report;
  }
  const GridMachine<T> machine(a, own, options);
  if (a.rows() == 0 || a.cols() == 0) {
    unchecked::fill(machine.host(), x.local(), 0);
    return {};
  }
  if (is_least_squares) return fit(machine, own, a, b, x, options);
  return linalg::SquareSolver<T, GridMachine<T>>(machine, a, b, x, options).run();
}

TILEWORK_INSTANTIATE(solve_system)

}  // namespace tilework::dist
