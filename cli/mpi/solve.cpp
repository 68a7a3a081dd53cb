// `tilework solve` on a grid of ranks. A, B and X stay on the host, and a copy of A is factored on each rank's device.
#include "mpi/solve.hpp"

#include <thread>

#include <unistd.h>

#include <tilework/dist.hpp>
#include <tilework/runtime/gpu.hpp>

#include "mpi/iterate.hpp"
#include "solve/iteration.hpp"

namespace tilework::cli {
namespace {

void refuse_what_needs_one_rank(const SolveOptions& options) {
  const char* const flag = options.method == Method::ldl           ? "--method ldl"
                           : options.precision == Precision::mixed ? "--precision mixed"
                           : options.refine                        ? "--refine"
                           : options.cutoff                        ? "--cutoff"
                           : options.hybrid                        ? "--hybrid"
                           : options.gpus > 1                      ? "--gpus"
                                                                   : nullptr;
  if (flag != nullptr) throw Error(fmt::format("{} works only on one rank", flag));
}

/// The ranks that share this one's memory.
mpi::Communicator node_of(const mpi::Communicator& ranks) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  return mpi::Communicator::own(node);
}

template <Scalar T>
struct SpreadSolution : Findings {
  std::optional<dist::Matrix<T>> x;
};

template <Scalar T>
class SpreadSystem {
 public:
  /// `leader` is null on the other ranks.
  SpreadSystem(const SolveOptions& options, const SystemShape& shape, const dist::Grid& grid, const Context& worker,
               Index block, Leader* leader)
      : options_(options),
        shape_(shape),
        grid_(grid),
        worker_(worker),
        block_(block),
        a_(matrix(shape.rows, shape.cols)),
        b_(matrix(shape.rows, shape.sides)) {
    const auto read = [&](MatrixSource* source, const dist::View<T>& to) {
      std::array is_single{source != nullptr && source->info().is_single};
      grid.everyone().broadcast(is_single, 0);
      dist::MatrixReader reader(grid.everyone(), source != nullptr ? source->take_reader() : std::nullopt);
      if (DoubleScalar<T> || is_single[0]) {
        reader.read(to);
      } else {
        read_and_narrow(reader, to, &to == &a_);
      }
    };
    if (options.a) {
      read(leader != nullptr ? &leader->source.a() : nullptr, a_);
    } else {
      generate();
    }
    if (options.hermitian) dist::make_hermitian(has_lower() ? dist::View<T>(a_) : a_.transposed());
    if (options.b) {
      read(leader != nullptr ? &*leader->source.b() : nullptr, b_);
    } else {
      add_up_rows();
    }
  }

  SpreadSolution<T> solve() const {
    dist::Matrix<T> x = matrix(shape_.cols, shape_.sides);
    SpreadSolution<T> solution{{dist::solve_system<T>(a_, b_, x, policy_for(options_, nullptr), worker_)}, {}};
    solution.by_tournament = grid_.rows() > 1;
    if (solution.ok()) measure(solution.x.emplace(std::move(x)), dist::one_norm(a_), solution);
    return solution;
  }

 private:
  dist::Matrix<T> matrix(Index rows, Index cols) const { return {grid_, {rows, cols}, block_}; }

  /// Whether anything but zeros lies below A's diagonal. As on one rank, the upper triangle counts if not.
  bool has_lower() const {
    std::array found{false};
    a_.for_each_block([&](const MatrixView<T>& block, Indices<2> origin) {
      for (Index j = 0; j < block.cols(); ++j) {
        for (Index i = std::max<Index>(origin[1] + j + 1 - origin[0], 0); i < block.rows() && !found[0]; ++i)
          found[0] = block(i, j) != T{};
      }
    });
    grid_.everyone().all_reduce(found, found, Operation::logical_or);
    return found[0];
  }

  /// Refuses what would overflow single precision, or lose its digits there.
  void read_and_narrow(dist::MatrixReader& reader, const dist::View<T>& to, bool is_matrix) const {
    using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;
    const dist::Matrix<Wide> wide(grid_, to.row_axis(), to.col_axis());
    reader.read(wide);
    if (!std::ranges::all_of(dist::column_lengths(wide), suits_single) ||
        (is_matrix && !std::ranges::all_of(dist::column_lengths(wide.transposed()), suits_single))) {
      throw Unsolvable(fmt::format("{}: the input does not fit the range of single precision", options_.name()));
    }
    const Wide* const first = wide.local().data();
    std::transform(first, first + wide.local().size(), to.local().data(), [](Wide x) { return static_cast<T>(x); });
  }

  void generate() const {
    dist::together(grid_.everyone(), [&] {
      a_.for_each_block([&](const MatrixView<T>& block, Indices<2> origin) {
        fill_random_block(grid_.context(), block, origin, shape_.rows, structure_for(options_.method), options_.seed);
      });
    });
  }

  void add_up_rows() const {
    const dist::Matrix<T> ones = matrix(shape_.cols, 1);
    fill(grid_.context(), ones.local(), 1);
    dist::gemm(a_, ones, b_);
  }

  /// The measures of `backward_error` and `least_squares_error`.
  void measure(const dist::View<T>& x, long double one_norm, Findings& findings) const {
    const dist::Matrix<T> residual = dist::to_array(b_);
    dist::gemm(a_, x, residual, {-1, 1});
    const auto quotient = [](long double size, long double scale) {
      return size == 0 ? 0 : std::isinf(scale) ? std::nan("") : static_cast<double>(size / scale);
    };
    const auto n = static_cast<long double>(std::max(shape_.rows, shape_.cols));
    if (findings.rank) {
      const std::vector<double> lengths = dist::column_lengths(residual);
      findings.residual = lengths.empty() ? 0 : std::ranges::max(lengths);
      const double unit = std::isnormal(static_cast<Real<T>>(*findings.residual)) ? *findings.residual : 1;
      transform_local(residual, [&](T r) { return r / static_cast<Real<T>>(unit); });  // Or Aᴴ·R might overflow.
      const dist::Matrix<T> gradient = matrix(shape_.cols, shape_.sides);
      dist::gemm(a_.adjoint(), residual, gradient);
      findings.normwise_error =
          quotient(dist::one_norm(gradient), n * one_norm * (one_norm * dist::one_norm(x) + dist::one_norm(b_)) / unit);
    } else {
      const long double size = dist::infinity_norm(residual),
                        scale = static_cast<long double>(dist::infinity_norm(a_)) * dist::infinity_norm(x);
      findings.normwise_error = quotient(size, n * scale);
      findings.hpl_residual = quotient(size, unit_roundoff<T> * n * (scale + dist::infinity_norm(b_)));
    }
    if (options_.b || shape_.rows < shape_.cols) return;
    const dist::Matrix<T> error = dist::to_array(x);
    transform_local(error, [](T value) { return value - T{1}; });
    findings.forward_error = dist::infinity_norm(error);
  }

  static void transform_local(const dist::Matrix<T>& a, const auto& change) {
    T* const first = a.local().data();
    std::transform(first, first + a.local().size(), first, change);
  }

  const SolveOptions& options_;
  const SystemShape& shape_;
  const dist::Grid& grid_;
  const Context& worker_;
  Index block_;
  const dist::Matrix<T> a_, b_;
};

class Cluster {
 public:
  explicit Cluster(const SolveOptions& options) : options_(options) {
    options_.reading = dist::detail::streaming(options.reading);
    if (options.context.device.is_gpu() && gpu_count() > 0)
      options_.context.device = Device::gpu(node_.rank() % gpu_count());
    dist::together(world_, [&] {
      worker_.emplace(options_.context);
      host_.emplace(ContextOptions{.threads = options.context.threads});
      if (world_.rank() > 0) return;
      SystemSource& source = leader_.emplace(options_).source;
      facts_[0] = {source.a().info().rows, source.a().info().cols, source.b() ? source.b()->info().cols : 1,
                   source.is_complex(),    source.b_is_vector(),   source.starts_sparse()};
    });
    world_.broadcast(facts_, 0);
  }

  void solve() {
    if (facts_[0].is_sparse) return solve_sparse();
    refuse_what_needs_one_rank(options_);
    with_scalar(options_.precision, facts_[0].is_complex, [&]<Scalar T>(T) { solve_in<T>(); });
  }

 private:
  /// Factors are the first rank's work. All ranks iterate if that is asked for, or if the factors do not fit.
  void solve_sparse() {
    const bool can_share = can_iterate_on_ranks(options_, facts_[0].rows == facts_[0].cols);
    std::string reason;
    if (!options_.iterates || !can_share) {
      reason = solve_on_first_rank(can_share && allows_iteration(options_) && can_read_again(options_));
      if (reason.empty()) return;
      open_again();
    }
    try {
      iterate_on_ranks(world_.on(*host_), options_, leader_ ? &*leader_ : nullptr, facts_[0].is_complex, reason);
    } catch (const Unsolvable&) {
      // A preconditioner made from the whole matrix may succeed where those of the diagonal blocks have not.
      std::array tries_alone{options_.iteration.method == KrylovMethod::automatic &&
                             options_.iteration.preconditioner == Preconditioner::automatic &&
                             can_read_again(options_)};
      world_.broadcast(tries_alone, 0);
      if (!tries_alone[0]) throw;
      open_again();
      if (leader_) leader_->job.add_note("the iteration failed when the ranks shared it");
      solve_on_first_rank(false);
    }
  }

  void open_again() {
    dist::together(world_, [&] {
      if (leader_) leader_.emplace(options_);
    });
  }

  /// The other ranks sleep, and the command gives them all the first one's exit status. Returns why they must help
  /// after all, if they `may_help`.
  std::string solve_on_first_rank(bool may_help) {
    std::string reason;
    std::exception_ptr failure;
    if (leader_) {
      leader_->job.add_note(
          fmt::format("this sparse system is solved by one rank, so the other {} waited", world_.size() - 1));
      try {
        solve_in_this_process(leader_->job, options_, leader_->source, !may_help);
      } catch (const OutOfMemory& error) {
        reason = may_help ? error.what() : "";
        failure = may_help ? nullptr : std::current_exception();
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    }
    std::array length{reason.size()};
    for (mpi::Request told = world_.start().broadcast(length, 0); !told.is_done();)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (failure) std::rethrow_exception(failure);
    reason.resize(length[0]);
    if (length[0] > 0) world_.broadcast(reason, 0);
    return reason;
  }

  template <Scalar T>
  void solve_in() {
    const SystemShape shape{facts_[0].rows, facts_[0].cols, facts_[0].sides, scalar_name<T>, ComplexScalar<T>};
    const dist::Grid grid(world_.on(*host_), options_.grid
                                                 ? dist::GridShape{(*options_.grid)[0], (*options_.grid)[1]}
                                                 : dist::grid_shape_for(world_.size(), {shape.rows, shape.cols}));
    const Index block =
        options_.block.value_or(dist::block_for(grid.shape(), {shape.rows, shape.cols}, worker_->device()));
    require_room(grid, shape, block, sizeof(T));

    const SpreadSolution<T> solution =
        SpreadSystem<T>(options_, shape, grid, *worker_, block, leader_ ? &*leader_ : nullptr).solve();
    require_solved(options_, shape, solution, world_.size());
    if (options_.output) dist::write_matrix(*options_.output, *solution.x, {.is_vector = facts_[0].b_is_vector});

    Matrix<T> start(std::min<Index>(shape.cols, 9), std::min<Index>(shape.sides, 2));  // More than a report shows.
    dist::gather(solution.x->row_range(0, start.rows()).col_range(0, start.cols()), start.view());
    if (!leader_) return;
    Job& job = leader_->job;
    job.set_ranks({grid.rows(), grid.cols()}, block);
    Report report = describe(job, options_, shape, solution);
    job.add_result<T>(report, "solution", options_.output, start.view());
    job.print(report);
    print_warnings(options_, shape, solution, leader_->source.assumption());
  }

  /// For A and its factors, and for B, X and the residual. A rank's limits are its own, but the node's memory is
  /// shared.
  void require_room(const dist::Grid& grid, const SystemShape& shape, Index block, double element_bytes) const {
    const auto share = [&](Index rows, Index cols) {
      return static_cast<double>(dist::Axis{rows, block, grid.rows()}.count(grid.row())) *
             static_cast<double>(dist::Axis{cols, block, grid.cols()}.count(grid.col()));
    };
    const double copies = worker_->device().is_cpu() ? 2 : 1;
    const std::array own{element_bytes * (copies * share(shape.rows, shape.cols) +
                                          4 * share(std::max(shape.rows, shape.cols), shape.sides))};
    std::array on_node{0.0};
    node_.all_reduce(own, on_node);
    dist::together(world_, [&] {
      const std::string subject =
          fmt::format("{}: a share of a {}×{} {} system", options_.name(), shape.rows, shape.cols, shape.type);
      require_memory(subject, own[0]);
      const double installed =
          static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
      if (on_node[0] > installed) {
        throw OutOfMemory(fmt::format("{} for each of this node's {} ranks needs {} of memory, but it has {}", subject,
                                      node_.size(), detail::format_bytes(on_node[0]), detail::format_bytes(installed)));
      }
    });
  }

  /// What rank 0 has learnt from the files.
  struct Facts {
    Index rows, cols, sides;
    bool is_complex, b_is_vector, is_sparse;
  };

  SolveOptions options_;
  const mpi::Communicator& world_ = mpi::world();
  const mpi::Communicator node_ = node_of(world_);
  std::optional<Context> worker_, host_;
  std::optional<Leader> leader_;
  std::array<Facts, 1> facts_{};
};

}  // namespace

// Errors are thrown on all ranks, except perhaps the failure of a small allocation. So a rank that has an error waits
// 20 s for the others to leave too, and otherwise aborts the job.
void solve_on_ranks(const SolveOptions& options) {
  using namespace std::chrono_literals;
  const mpi::Communicator leaving = mpi::world().duplicate();
  try {
    Cluster(options).solve();
  } catch (const std::exception& error) {
    mpi::Request all_have_left = leaving.start().barrier();
    for (auto waited = 0ms; !all_have_left.is_done(); waited += 1ms) {
      if (waited > 20s) mpi::abort_job(error.what());
      std::this_thread::sleep_for(1ms);
    }
    throw;
  }
  leaving.start().barrier().wait();
}

}  // namespace tilework::cli
