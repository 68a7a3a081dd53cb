#include "matrix/job.hpp"

#include <tilework/runtime/gpu.hpp>

namespace tilework::cli {

Job::Job(const char* command, const MatrixOptions& options, std::initializer_list<std::optional<std::string>> outputs,
         const std::optional<std::string>& second_matrix)
    : options_(options), worker_(options.context), context_({.threads = options.context.threads}) {
  if (!options.a && !options.random) throw Error(fmt::format("{} needs a matrix file, or --random N", command));
  std::vector<std::filesystem::path> taken;
  for (const std::optional<std::string>& output : outputs) {
    if (!output) continue;
    require_writable(*output);
    std::error_code absent;
    for (const std::optional<std::string>& input : {options.a, second_matrix}) {
      if (!input || !std::filesystem::equivalent(*input, *output, absent)) continue;
      throw Error(fmt::format("{}: the result would replace the matrix; give it another name", *output));
    }
    taken.push_back(std::filesystem::weakly_canonical(std::filesystem::absolute(*output), absent));
    if (std::ranges::count(taken, taken.back()) > 1)
      throw Error(fmt::format("{}: two results would go there", *output));
    uses_stdout_ = uses_stdout_ || *output == "/dev/stdout";
  }
  progress_.emplace().begin("reading");
}

Precision Job::precision_for(MatrixSource& a, std::optional<MatrixSource>& b) {
  if (options_.precision != Precision::f32) return options_.precision;
  const bool is_complex = a.info().is_complex || (b && b->info().is_complex);
  if (a.fits_single(is_complex, true) && (!b || b->fits_single(is_complex, false))) return Precision::f32;
  add_note("the input does not fit the range of single precision, so double precision was used");
  return Precision::f64;
}

std::string describe(const Asymmetry& asymmetry, bool is_complex) {
  const auto [row, col, size] = asymmetry;
  if (row == col)
    return fmt::format("the matrix is not Hermitian: ({0}, {0}) has an imaginary part of {1:.2g}", row + 1, size / 2);
  return fmt::format("the matrix is not {0}: ({1}, {2}) and {3}({2}, {1}) differ by {4:.2g}",
                     is_complex ? "Hermitian" : "symmetric", row + 1, col + 1, is_complex ? "the conjugate of " : "",
                     size);
}

void Job::stay_on_cpu(std::string_view result) {
  if (worker_.device().is_gpu()) add_note(fmt::format("{} are found on the CPU", result));
  worker_ = context_;
}

Report Job::begin_report(Indices<2> extents, std::string_view type) const {
  const std::string source = options_.a.value_or("random");
  Report report;
  report.add("matrix", fmt::format("{}, {}×{} {}", source, extents[0], extents[1], type),
             {{"matrix", source}, {"rows", extents[0]}, {"cols", extents[1]}, {"type", std::string(type)}});
  return report;
}

void Job::add_run(Report& report, double seconds, std::optional<double> operations, int gpus) const {
  const std::string device = to_string(worker_.device());
  const std::string isa(to_string(context_.isa()));
  const Index ranks = Index{grid_[0]} * grid_[1];
  std::string model;
  if (worker_.device().is_gpu()) {
    model = fmt::format(" ({}){}", gpu_info(worker_.device()).name,
                        gpus > 1 ? fmt::format(" and up to {} more", gpus - 1) : "");
    report.add_fields({{"gpus", Index{gpus}}});
  }
  report.add("device", fmt::format("{}{}, {}, {}", device, model, isa, counted(context_.threads(), "thread")),
             {{"device", device}, {"isa", isa}, {"threads", Index{context_.threads()}}, {"ranks", ranks}});
  if (block_ > 0) {
    report.add("ranks",
               fmt::format("{} of those, in a {}×{} grid with blocks of {}", ranks, grid_[0], grid_[1], block_),
               {{"grid_rows", Index{grid_[0]}}, {"grid_cols", Index{grid_[1]}}, {"block", block_}});
  }
  const std::string time = seconds < 1 ? fmt::format("{:.3g} ms", 1e3 * seconds) : fmt::format("{:.2f} s", seconds);
  if (!operations) return report.add("time", time, {{"seconds", seconds}});
  const double gflops = 1e-9 * *operations / seconds;
  report.add("time", fmt::format("{}, {:.1f} GFLOP/s", time, gflops), {{"seconds", seconds}, {"gflops", gflops}});
}

void Job::print(const Report& report) {
  progress_.reset();
  report.print(uses_stdout_ ? stderr : stdout, options_.json);
  std::fflush(stdout);
  std::fputs(note_.c_str(), stderr);
}

}  // namespace tilework::cli
