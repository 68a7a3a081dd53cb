// Choosing the CPU's engine for each product, and sharing batches and groups among threads.
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/plan.hpp"
#include "blas/gemm/small_product.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/weights/decoding.hpp"

namespace tilework::blas {
namespace {

/// The cost of one product in multiply-adds, including a fixed cost for the call.
double work_of_one(const Problem& problem) {
  constexpr double call_cost = 500;
  return static_cast<double>(problem.c.rows * problem.c.cols) * static_cast<double>(problem.depth() + 1) + call_cost;
}

/// Whether the plain engine can compute the sums.
bool has_native_operands(const Problem& problem) {
  const auto is_native = [&](const Operand& x) {
    return x.kind == Operand::Kind::strided && x.matrix.format == sums_of(problem);
  };
  return is_native(problem.a) && is_native(problem.b) && problem.splits == 0;
}

/// Makes A the operand whose rows run along vectors. Weights are stored for that, and patches cannot do it.
void orient(Problem& problem) {
  const AnyMatrix& c = problem.c;
  constexpr Index least_rows = 8;
  const bool rows_are_few = c.rows < least_rows && c.cols > 2 * least_rows;
  const bool cols_are_few = c.cols < least_rows && c.rows > 2 * least_rows;
  const bool strides_ask = rows_are_few || (!cols_are_few && std::abs(c.row_stride) > std::abs(c.col_stride));
  if (problem.b.kind != Operand::Kind::strided || problem.a.kind == Operand::Kind::patches || strides_ask)
    problem.transpose();
}

/// Some products of a batch that needs only α and β. For small ones, everything but the addresses is worked out once.
template <Scalar T>
void multiply_plain(const Context& context, const Problem& problem, Range members) {
  const Coefficients<T> coefficients{narrowed<T>(problem.alpha), narrowed<T>(problem.beta)};
  const AnyMatrix b_any = problem.b.matrix.transposed();
  auto a = problem.a.matrix.as<const T>();
  auto b = b_any.as<const T>();
  auto c = problem.c.as<T>();
  const SmallProduct<T> product{a, b, c, coefficients};
  const auto multiply_small =
      is_small_product(product) ? runtime::kernels<SmallGemmKernels<T>>(context).multiply : nullptr;
  for (Index k = members.first; k < members.end(); ++k) {
    a = a.at(problem.a.matrix.address<const T>(k));
    b = b.at(b_any.address<const T>(k));
    c = c.at(problem.c.address<T>(k));
    if (multiply_small != nullptr) {
      multiply_small(product);
    } else {
      unchecked::gemm<T>(context, a, b, c, coefficients);
    }
  }
}

/// If C is one tile wide, each element of A is used once. C is then too small for its epilogue to matter, and A is best
/// read where it lies.
template <Scalar T>
void multiply_then_finish(const Context& context, const Problem& problem, const CustomEpilogue* custom) {
  const Scratch<T> storage(context, problem.c.rows * problem.c.cols);
  const MatrixView<T> sums = column_major(storage.data(), problem.c.rows, problem.c.cols);
  unchecked::gemm<T>(context, problem.a.matrix.as<const T>(), problem.b.matrix.as<const T>().transposed(), sums);
  runtime::kernels<EpilogueKernels>(context).finish(problem, sums, 0, 0, custom);
}

void multiply_members(const Context& context, const Problem& problem, Range members, const KernelChoice& choice) {
  const NumberFormat sums = sums_of(problem);
  const auto with_scalar = [&](const auto& visit) {
    with_format(sums, [&]<class T>(T zero) {
      if constexpr (Scalar<T>) visit(zero);
    });
  };
  const bool is_native = has_native_operands(problem);
  if (is_native && problem.c.format == sums && !problem.has_epilogue() && choice.custom == nullptr) {
    return with_scalar([&]<class T>(T /*zero*/) { multiply_plain<T>(context, problem, members); });
  }

  const PackedKernel& kernel =
      find_packed_kernel(context, problem.a.matrix.format, problem.b.matrix.format, choice.name);
  constexpr Index least_depth_in_place = 64;
  const bool reads_a_once = is_native && problem.c.cols <= kernel.tile.cols && problem.depth() >= least_depth_in_place;
  for (Index k = members.first; k < members.end(); ++k) {
    Problem member = problem;
    member.select(k);
    member.split_into(problem.splits != 0 ? problem.splits
                                          : count_partial_sums(member.c.rows * member.c.cols * element_size(sums),
                                                               member.depth() / terms_per_word(kernel.a)));
    if (problem.splits == 0 && multiply_while_decoding(context, member, choice.custom)) continue;
    if (!reads_a_once) {
      multiply_packed(context, kernel, member, choice.custom);
    } else {
      with_scalar([&]<class T>(T /*zero*/) { multiply_then_finish<T>(context, member, choice.custom); });
    }
  }
}

void run_on_cpu(const Context& context, std::span<Problem> problems, const KernelChoice& choice) {
  double total = 0;
  for (Problem& problem : problems) {
    orient(problem);
    total += work_of_one(problem) * static_cast<double>(problem.c.count);
  }
  constexpr double lanes = 8;  // Typical of the types that batches have.
  const double batch_work_per_thread = lanes * tuning_for(context).work_per_thread;
  const int threads = threads_for(context, total, batch_work_per_thread);

  // A product that is a large part of the work has all the threads to itself. The others run side by side.
  struct Task {
    const Problem* problem;
    Range members;
  };
  std::vector<Task> tasks;
  const double share = total / (4 * threads);
  for (const Problem& problem : problems) {
    const double work = work_of_one(problem);
    if (threads == 1 || (work > share && work > 4 * threads * batch_work_per_thread)) {
      multiply_members(context, problem, {0, problem.c.count}, choice);
      continue;
    }
    const auto per_task = static_cast<Index>(std::ceil(std::max(share / 4, batch_work_per_thread) / work));
    for_each_block({0, problem.c.count}, per_task, [&](Range members) { tasks.push_back({&problem, members}); });
  }
  parallel_for(threads, std::ssize(tasks),
               [&](Index k) { multiply_members(context, *tasks[k].problem, tasks[k].members, choice); });
}

std::vector<std::string_view> kernel_names(const Context& context, NumberFormat a, NumberFormat b,
                                           const KernelChoice& /*choice*/) {
  std::vector<std::string_view> names;
  for (const PackedKernel& kernel : runtime::kernels<PackedKernels>(context).all) {
    if (kernel.takes(a, b)) names.push_back(kernel.name);
  }
  return names;
}

}  // namespace

constinit const ProblemKernels ProblemKernels::on_cpu{
    .run = run_on_cpu, .names = kernel_names, .takes_two_of_four = [](const Context&, NumberFormat) { return true; }};

}  // namespace tilework::blas
