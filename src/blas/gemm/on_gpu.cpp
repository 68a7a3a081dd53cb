// Choosing a GPU's kernel, tile and partial sums. The choice follows from shapes, strides and types, and never from an
// address, since it decides the result's bits.
#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/gpu/catalogue.hpp"
#include "blas/mixed/checks.hpp"
#include "runtime/gpu_tuning.hpp"

namespace tilework::blas {
namespace {

using detail::GpuKernel;
using detail::GpuWork;
using Method = GpuKernel::Method;

std::span<const GpuKernel> built_in_kernels() {
  static const GpuKernels* const all = [] {
    auto* const kernels = new GpuKernels;
    for (const auto add : {add_f64_mapped_kernels, add_half_mapped_kernels, add_other_mapped_kernels,
                           add_half_warp_kernels, add_f64_warp_kernels, add_other_warp_kernels, add_f64_fma_kernels,
                           add_sparse_kernels, add_f32_fma_kernels, add_i32_fma_kernels, add_complex_fma_kernels})
      add(*kernels);
    return kernels;
  }();
  return *all;
}

std::span<const GpuKernel> kernels_of(const KernelChoice& choice) {
  return choice.custom != nullptr ? choice.custom->gpu_kernels : built_in_kernels();
}

bool takes(const GpuKernel& kernel, NumberFormat a, NumberFormat b, const KernelChoice& choice) {
  if (kernel.method == Method::fma) return kernel.format == sum_format(a, b);
  if (kernel.rounds_to_tf32 && !(kernel.method == Method::tf32x3 ? choice.tf32x3 : choice.tf32)) return false;
  if (kernel.method != Method::mapped) return kernel.format == detail::staged_format(a, b);
  if (runtime::gpu_tuning::wants_simple_kernels()) return false;
  return is_float8(a) ? is_float8(kernel.format) : a == kernel.format && b == a;
}

bool has_sparse_weights(const Problem& problem) {
  return problem.quantization.coding == Coding::two_of_four && problem.depth() > 0;
}

/// A tensor map describes a strided batch, in coordinates of 32 bits.
bool has_tensor_maps(const Problem& problem) {
  const auto suits = [](const Operand& x) {
    const AnyMatrix& matrix = x.matrix;
    return x.kind == Operand::Kind::strided && !matrix.indirect &&
           std::max({matrix.rows, matrix.cols, matrix.count}) <= Index{1} << 30;
  };
  return suits(problem.a) && suits(problem.b) && problem.depth() > 0;
}

Index count_tiles(const GpuKernel& kernel, const Problem& problem) {
  return divide_up(problem.c.rows, kernel.rows) * divide_up(problem.c.cols, kernel.cols) * problem.c.count;
}

struct Plan {
  const GpuKernel* kernel = nullptr;
  Index splits = 1;
  /// In microseconds.
  double time = std::numeric_limits<double>::infinity();
  /// As in `GpuWork`.
  Index streamed = 0, sharers = 0;
};

/// Several problems are one launch, with no partial sums.
Plan estimate(const GpuKernel& kernel, std::span<const Problem> problems, Index multiprocessors) {
  constexpr double launch_time = 3;
  constexpr double partial_bytes_per_microsecond = 1e6;  // Each is written and then read.
  constexpr Index most_waves_of_parts = 4;
  const Index least_split_depth = std::max<Index>(1024 / element_size(kernel.format), Problem::split_alignment);
  const Index terms_per_epilogue = 384 / element_size(kernel.format);  // Starting and finishing a job take as long.
  Index tiles = 0;
  double terms = 0;
  for (const Problem& problem : problems) {
    tiles += count_tiles(kernel, problem);
    terms += static_cast<double>(count_tiles(kernel, problem)) * static_cast<double>(problem.depth());
  }
  const Index at_once = std::max<Index>(multiprocessors / kernel.cluster, 1);
  const double operations = (is_complex_format(kernel.format) ? 8.0 : 2.0) * kernel.rows * kernel.cols / kernel.cluster;
  const double per_term = operations * runtime::gpu_tuning::multiprocessors /
                          (1e6 * runtime::gpu_tuning::teraflops_of(kernel.format, kernel.name));

  const Problem& first = problems[0];
  const auto plan_for = [&](Index splits) {
    const auto waves = static_cast<double>(divide_up(tiles * splits, at_once));
    const double depth = terms / static_cast<double>(tiles * splits) + static_cast<double>(terms_per_epilogue);
    const auto partial_bytes = static_cast<double>(first.c.rows * first.c.cols * first.c.count) *
                               static_cast<double>(splits * element_size(sums_of(first)));
    const double adding = splits > 1 ? launch_time + partial_bytes / partial_bytes_per_microsecond : 0;
    return Plan{&kernel, splits, waves * depth * per_term + adding};
  };
  if (problems.size() > 1) return plan_for(1);
  if (first.splits != 0) return plan_for(first.splits);

  // The candidates are the most parts that fit into each small number of waves.
  Plan best = plan_for(1);
  for (Index waves = 1; waves <= most_waves_of_parts; ++waves) {
    const Index splits = std::min(waves * at_once / tiles, first.depth() / least_split_depth);
    if (const Plan plan = plan_for(std::max<Index>(splits, 1)); plan.time < best.time) best = plan;
  }

  const Index streamed = tiles % at_once;
  if (kernel.add_shares == nullptr || streamed == 0 || streamed * first.depth() < at_once * least_split_depth)
    return best;
  const double share = static_cast<double>(streamed * first.depth()) / static_cast<double>(at_once);
  const double whole =
      static_cast<double>((tiles - streamed) * (first.depth() + terms_per_epilogue)) / static_cast<double>(at_once);
  const auto shared_bytes =
      static_cast<double>((at_once + streamed) * kernel.rows * kernel.cols * element_size(sums_of(first)));
  const double time = (whole + share + static_cast<double>(2 * terms_per_epilogue)) * per_term + launch_time +
                      shared_bytes / partial_bytes_per_microsecond;
  return time < best.time ? Plan{&kernel, 1, time, streamed, at_once} : best;
}

Plan choose(const Context& context, std::span<const Problem> problems, const KernelChoice& choice) {
  const Index multiprocessors = gpu_info(context.device()).multiprocessors;
  const Problem& first = problems[0];
  Plan best;
  for (const GpuKernel& kernel : kernels_of(choice)) {
    if ((kernel.method == Method::sparse) != has_sparse_weights(first)) continue;
    if (!takes(kernel, first.a.matrix.format, first.b.matrix.format, choice) || !kernel.runs_on(context.device()))
      continue;
    if (kernel.method == Method::mapped && (problems.size() > 1 || !has_tensor_maps(first))) continue;
    const Plan plan = estimate(kernel, problems, multiprocessors);
    if (kernel.name == choice.name) return plan;
    if (plan.time < best.time) best = plan;
  }
  return best;
}

/// A copy of an operand repays itself if this many tiles read it.
constexpr Index least_readers = 4;

/// Hopper's kernel for doubles would need a copy of an awkward operand. If that would not repay, a staged kernel takes
/// its place. That adds the same terms in the same order, so this choice alone may follow from an address.
/// Null if `kernel` stays.
const GpuKernel* replacement_for(const GpuKernel& kernel, const Problem& problem, const KernelChoice& choice) {
  if (kernel.method != Method::mapped || kernel.format != NumberFormat::f64 || kernel.name == choice.name)
    return nullptr;
  const bool suits_a = detail::has_tensor_map(problem.a.matrix) || problem.c.cols >= least_readers * kernel.cols;
  const bool suits_b = detail::has_tensor_map(problem.b.matrix) || problem.c.rows >= least_readers * kernel.rows;
  if (suits_a && suits_b) return nullptr;
  return &*std::ranges::find_if(kernels_of(choice), [](const GpuKernel& other) {
    return other.format == NumberFormat::f64 && other.name == "mma-64x64";
  });
}

/// Replaces an awkward operand by an aligned copy, if the kernel needs one or would read it often enough to repay it.
class Prepared {
 public:
  Prepared(const Context& context, const GpuKernel& kernel, Operand& operand, Index readers)
      : stride_(round_up(operand.matrix.cols, 16)),
        storage_(context, is_wanted(kernel, operand, readers) ? operand.matrix.count * operand.matrix.rows * stride_ *
                                                                    element_size(operand.matrix.format)
                                                              : 0) {
    if (storage_.data() == nullptr) return;
    const AnyMatrix source = operand.matrix;
    AnyMatrix& copy = operand.matrix;
    copy.data = storage_.data();
    copy.conjugated = false;
    copy.col_stride = 1;
    copy.row_stride = stride_;
    copy.batch_stride = stride_ * copy.rows;
    unchecked::copy(context, Geometry(source), Geometry(copy));
  }

 private:
  static bool is_wanted(const GpuKernel& kernel, const Operand& operand, Index readers) {
    const AnyMatrix& x = operand.matrix;
    if (kernel.method == Method::mapped)  // wgmma can transpose only 16-bit operands.
      return !detail::has_tensor_map(x) || (x.format == NumberFormat::f32 && x.col_stride != 1);
    return operand.kind == Operand::Kind::strided && !x.indirect && x.format == kernel.format &&
           readers >= least_readers && !detail::is_copyable(x);
  }

  Index stride_;
  ScratchBytes storage_;
};

const void* functor_of(const KernelChoice& choice) {
  static constexpr char none = 0;
  return choice.custom != nullptr ? choice.custom->functor : &none;
}

void run_alone(const Context& context, const Problem& given, const KernelChoice& choice) {
  const Plan plan = choose(context, {&given, 1}, choice);
  const GpuKernel* const replacement = replacement_for(*plan.kernel, given, choice);
  const GpuKernel& kernel = replacement ? *replacement : *plan.kernel;
  GpuWork work{given, 0};
  Problem& problem = work.problem;
  const AnyMatrix& c = problem.c;
  problem.split_into(plan.splits);
  const Prepared a(context, kernel, problem.a, c.cols / kernel.cols);
  const Prepared b(context, kernel, problem.b, c.rows / kernel.rows);
  const Indices<4> parts{round_up(c.cols, 4), c.rows, c.count, problem.splits > 1 ? problem.splits : 0};
  const Indices<4> shares{kernel.cols, kernel.rows, 2, plan.sharers};
  const ScratchBytes partial_sums(
      context, detail::array_bytes(plan.streamed > 0 ? shares : parts, element_size(sums_of(problem))));
  work.streamed = plan.streamed;
  work.sharers = plan.sharers;
  work.jobs = count_tiles(kernel, problem) * problem.splits;
  work.partial_sums = partial_sums.data();
  kernel.multiply(context, work, functor_of(choice));
  if (problem.splits > 1) kernel.add_partial_sums(context, work, functor_of(choice));
  if (work.streamed > 0) kernel.add_shares(context, work, kernel.rows, kernel.cols, functor_of(choice));
}

void run_together(const Context& context, std::span<Problem> problems, const KernelChoice& choice) {
  const GpuKernel& kernel = *choose(context, problems, choice).kernel;
  const Scratch<Problem> group(context, std::ssize(problems));
  GpuWork work{.problem = problems[0], .jobs = 0, .group = group.data(), .group_size = std::ssize(problems)};
  for (Problem& problem : problems) {
    problem.splits = 1;
    problem.first_job = std::exchange(work.jobs, work.jobs + count_tiles(kernel, problem));
  }
  send_problems(context, problems, group.data());
  kernel.multiply(context, work, functor_of(choice));
}

void run_on_gpu(const Context& context, std::span<Problem> problems, const KernelChoice& choice) {
  for (Problem& problem : problems) {
    // Threads write neighbours in a row of C.
    const AnyMatrix& c = problem.c;
    if (c.cols == 1 || (c.rows > 1 && std::abs(c.row_stride) < std::abs(c.col_stride))) problem.transpose();
  }
  // A product that fills the GPU gains nothing from a grouped launch, and alone it can have the best kernel.
  const Index filling = Index{128} * 128 * gpu_info(context.device()).multiprocessors;
  const auto shares = [&](const Problem& x) {
    return x.splits <= 1 && !has_sparse_weights(x) && x.c.rows * x.c.cols * x.c.count < filling;
  };
  const auto first_alone = std::stable_partition(problems.begin(), problems.end(), shares);
  for (const Problem& problem : std::span(first_alone, problems.end())) run_alone(context, problem, choice);
  const std::span together(problems.begin(), first_alone);
  if (together.size() == 1) run_alone(context, together[0], choice);
  if (together.size() > 1) run_together(context, together, choice);
}

std::vector<std::string_view> gpu_kernel_names(const Context& context, NumberFormat a, NumberFormat b,
                                               const KernelChoice& choice) {
  std::vector<std::string_view> names;
  for (const GpuKernel& kernel : built_in_kernels()) {
    if (kernel.method == Method::sparse) continue;  // It is never chosen by name.
    if (takes(kernel, a, b, choice) && kernel.runs_on(context.device())) names.push_back(kernel.name);
  }
  return names;
}

bool has_sparse_kernel(const Context& context, NumberFormat format) {
  return std::ranges::any_of(built_in_kernels(), [&](const GpuKernel& kernel) {
    return kernel.method == Method::sparse && kernel.format == format && kernel.runs_on(context.device());
  });
}

}  // namespace

constinit const ProblemKernels ProblemKernels::on_gpu{
    .run = run_on_gpu, .names = gpu_kernel_names, .takes_two_of_four = has_sparse_kernel};

}  // namespace tilework::blas
