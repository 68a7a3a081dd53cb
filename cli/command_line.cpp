// The command line, and how failures become exit codes.
#include <csignal>
#include <cstdio>
#include <map>
#include <span>

#include <CLI/CLI.hpp>

#include <tilework/base/version.hpp>
#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/threads.hpp>

#include "commands.hpp"
#include "solve/iteration.hpp"

namespace tilework::cli {
namespace {

constexpr int numerical_failure = 1;
constexpr int bad_usage_or_input = 2;

template <class T>
CLI::Option* add_choice(CLI::App& app, const std::string& name, T& value, const std::map<std::string, T>& choices,
                        const std::string& help) {
  const auto choose = [&value, choices](const std::string& word) { value = choices.at(word); };
  const CLI::Validator is_choice = CLI::IsMember(choices, CLI::ignore_case);
  return app.add_option_function<std::string>(name, choose, help)
      ->transform(is_choice.description(""))
      ->type_name(is_choice.get_description());
}

/// "-" is the standard stream.
CLI::Validator dash_means(const std::string& path) {
  return {[path](std::string& word) {
            if (word == "-") word = path;
            return std::string();
          },
          ""};
}

void add_context(CLI::App& command, ContextOptions& context) {
  add_choice(command, "--device", context.device, {{"cpu", Device::cpu()}, {"gpu", Device::gpu()}},
             "By default the CPU");
  command.add_option("--threads", context.threads, "By default, what 'tilework info' shows")
      ->check(CLI::Range(1, max_threads).description(""))
      ->type_name("N");
}

CLI::Option* add_file(CLI::App& command, const std::string& name, std::optional<std::string>& path,
                      const std::string& help) {
  return command.add_option(name, path, help)
      ->transform(dash_means(name[0] == '-' ? "/dev/stdout" : "/dev/stdin"))
      ->type_name("FILE");
}

/// A command with the options that all those on a matrix have. `result` is what -o saves.
CLI::App& add_matrix_command(CLI::App& app, const char* name, const char* help, MatrixOptions& options,
                             const std::string& result, bool offers_mixed = false) {
  CLI::App& command = *app.add_subcommand(name, help);
  CLI::Option* const a =
      add_file(command, "A", options.a, "The matrix: Matrix Market, .npy, .npz, .mat, Harwell-Boeing or a text table");
  add_file(command, "-o,--output", options.output,
           "Write " + result + " to a .mtx, .npy, .csv, .tsv or .txt file, perhaps .gz");
  CLI::Option* const random = command.add_option("--random", options.random, "Take a random matrix instead of a file")
                                  ->type_name("N|MxN")
                                  ->excludes(a);
  command.add_option("--seed", options.seed, "Which random matrix")->type_name("N")->needs(random);
  std::map<std::string, Precision> precisions{
      {"double", Precision::f64}, {"f64", Precision::f64}, {"single", Precision::f32}, {"f32", Precision::f32}};
  if (offers_mixed) precisions.insert({{"auto", Precision::automatic}, {"mixed", Precision::mixed}});
  add_choice(command, "--precision", options.precision, precisions,
             offers_mixed ? "By default auto: as accurate as double, and by way of single where that is quicker"
                          : "By default double. Complex input stays complex");
  add_context(command, options.context);
  add_choice(command, "--decimal", options.reading.decimal,
             {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}},
             "The decimal mark, for a file that could be read with either");
  command.add_flag_callback(
      "--header", [&] { options.reading.header = true; }, "A table's first row names its columns, even with numbers");
  command.add_flag_callback(
      "--no-header", [&] { options.reading.header = false; },
      "A table names neither its columns nor its rows with numbers");
  command.add_flag_callback(
      "--triplets", [&] { options.reading.triplets = true; }, "The rows of A's table are 'i j value'");
  command.add_flag_callback(
      "--no-triplets", [&] { options.reading.triplets = false; },
      "A table that could be 'i j value' is the matrix itself");
  command.add_option("--variable", options.reading.variable, "Which matrix of a .mat, .npz or Octave file is A")
      ->type_name("NAME")
      ->needs(a);
  command.add_flag("--json", options.json, "Report as one JSON object");
  command.footer("Exit status: 0 for a result; 1 if this matrix has none; 2 for bad usage or input.");
  return command;
}

void add_symmetry(CLI::App& command, MatrixOptions& options) {
  command.add_flag("--symmetric,--hermitian", options.hermitian, "Take the matrix to be so, from its lower triangle");
}

void add_b_variable(CLI::App& command, MatrixOptions& options) {
  command.add_option("--b-variable", options.b_variable, "The same for B")
      ->type_name("NAME")
      ->needs(command.get_option("B"));
}

/// The choices that have these names, in the order of their values.
template <class Choice>
std::map<std::string, Choice> numbered(std::span<const char* const> names) {
  std::map<std::string, Choice> choices;
  for (const char* const name : names) choices.emplace(name, static_cast<Choice>(choices.size()));
  return choices;
}

void add_method(CLI::App& command, SolveOptions& options) {
  const auto direct = numbered<Method>(std::array{"auto", "lu", "cholesky", "ldl", "qr"});
  const auto iterative = numbered<KrylovMethod>(krylov_names);
  std::vector<std::string> names{"auto", "lu", "cholesky", "ldl", "qr"};
  names.insert(names.end(), krylov_names.begin() + 1, krylov_names.end());
  const auto choose = [&options, direct, iterative](const std::string& word) {
    if (direct.contains(word)) {
      options.method = direct.at(word);
    } else {
      options.iteration.method = iterative.at(word);
      options.iterates = true;
    }
  };
  const CLI::Validator is_choice = CLI::IsMember(names, CLI::ignore_case);
  command
      .add_option_function<std::string>(
          "--method", choose, "By default the quickest factorization that suits A, or an iteration if none fits")
      ->transform(is_choice.description(""))
      ->type_name(is_choice.get_description());
}

void add_iteration(CLI::App& command, SolveOptions& options) {
  IterativeOptions& iteration = options.iteration;
  const CLI::Validator is_count = CLI::Range(1, 1 << 30).description("");
  const std::array added{
      add_choice(command, "--preconditioner", iteration.preconditioner, numbered<Preconditioner>(preconditioner_names),
                 "By default one that suits A and the method"),
      command.add_option("--tolerance", iteration.tolerance, "The most that ‖b − A·x‖ / ‖b‖ may be. By default 1e-10")
          ->type_name("X"),
      command
          .add_option("--max-iterations", iteration.max_iterations,
                      "By default ten for each unknown, from 1000 to 20000")
          ->check(is_count)
          ->type_name("N"),
      command.add_option("--restart", iteration.restart, "The iterations after which GMRES restarts. By default 50")
          ->check(is_count)
          ->type_name("N"),
      add_file(command, "--history", options.history, "Write each iteration's number and residual")};
  for (CLI::Option* const option : added)
    option->group("Options that ask for an iteration")->each([&](const std::string&) { options.iterates = true; });
}

void add_solve(CLI::App& app, SolveOptions& options, const Program& program) {
  CLI::App& command =
      add_matrix_command(app, "solve", "Solve A·X = B, by least squares if A is not square", options, "X", true);
  add_file(command, "B", options.b, "Right-hand sides, one in each column. Without them, b = A·1");
  add_b_variable(command, options);
  add_method(command, options);
  add_choice(command, "--storage", options.storage,
             {{"auto", Storage::automatic}, {"dense", Storage::dense}, {"sparse", Storage::sparse}},
             "By default sparse if the file is, and that is predicted to cost less");
  add_choice(command, "--ordering", options.ordering,
             {{"auto", Ordering::automatic},
              {"minimum-degree", Ordering::minimum_degree},
              {"nested-dissection", Ordering::nested_dissection},
              {"natural", Ordering::natural}},
             "Of a sparse matrix. By default that which leaves the least work");
  command
      .add_option("--cutoff", options.cutoff,
                  "In least squares, singular values up to this times the largest count as zero")
      ->type_name("X");
  add_symmetry(command, options);
  command.add_flag("--allow-singular", options.allow_singular, "Answer even if A is singular to working precision");
  command.add_flag("--refine", options.refine, "Refine X until each equation holds to its last digits");
  command.add_option("--gpus", options.gpus, "Share the factorization among this many GPUs")
      ->check(CLI::Range(1, 1 << 10).description(""))
      ->type_name("N");
  command.add_flag("--hybrid", options.hybrid, "Factor each panel on the CPU, while the GPU applies the one before");
  command
      .add_option_function<std::array<int, 2>>(
          "--grid", [&](const auto& shape) { options.grid = shape; }, "Under MPI, the rows and columns of ranks")
      ->delimiter('x')
      ->type_name("PxQ");
  command.add_option("--block", options.block, "Under MPI, the side of the blocks that are dealt to the ranks")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("N");
  command.add_flag("--alone")->description("Under MPI, let each rank solve a system of its own");
  add_iteration(command, options);
  command.callback([&] { program.solve(options); });
}

void add_eig(CLI::App& app, EigOptions& options) {
  CLI::App& command =
      add_matrix_command(app, "eig", "Find the eigenvalues and eigenvectors of A", options, "the values");
  add_file(command, "B", options.b, "A second matrix, for A·x = λ·B·x");
  add_b_variable(command, options);
  add_file(command, "--vectors", options.vectors, "Find the eigenvectors too, and write them, one in each column");
  CLI::Option* const left = add_file(command, "--left", options.left, "The same for the left eigenvectors");
  const auto add_count = [&](const char* name, std::optional<Index>& count, const char* help) {
    return command.add_option(name, count, help)
        ->check(CLI::Range(1, 1 << 30).description(""))
        ->type_name("K")
        ->excludes(left);
  };
  add_count("--smallest", options.smallest, "Only the K lowest values of a Hermitian matrix")
      ->excludes(add_count("--largest", options.largest, "Only the K highest"));
  command
      .add_option_function<std::array<double, 2>>(
          "--between", [&](const auto& bounds) { options.between = bounds; }, "Only those above LOW and up to HIGH")
      ->delimiter(',')
      ->type_name("LOW,HIGH")
      ->excludes(left)
      ->excludes("--smallest")
      ->excludes("--largest");
  add_symmetry(command, options);
  command.callback([&] { eig(options); });
}

void add_svd(CLI::App& app, SvdOptions& options) {
  CLI::App& command =
      add_matrix_command(app, "svd", "Find the singular values of A, and A = U·Σ·Vᴴ", options, "the values");
  add_file(command, "--u", options.u, "Find U too, and write it");
  add_file(command, "--vh", options.vh, "The same for Vᴴ");
  command.add_flag("--full", options.full, "Make both square, instead of giving one vector for each value");
  command.add_option("--largest", options.largest, "Only the K largest values")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("K")
      ->excludes("--full");
  command.callback([&] { svd(options); });
}

void add_layout(CLI::App& app, LayoutOptions& options) {
  CLI::App& command = *app.add_subcommand("layout", "Draw a shape:stride layout");
  command.add_option("LAYOUT", options.layout, "Such as '(4,8):(8,1)' or 'Sw<3,0,3> o (8,8):(8,1)', in quotes")
      ->required()
      ->type_name("");
  command
      .add_option_function<std::array<Index, 3>>(
          "--swizzle", [&](const auto& numbers) { options.swizzle = numbers; }, "Pass the offsets through a swizzle")
      ->delimiter(',')
      ->type_name("BITS,BASE,SHIFT");
  command.add_option("--banks", options.picture.element_bytes, "Show shared-memory banks for elements of this size")
      ->check(CLI::IsMember({1, 2, 4, 8, 16}))
      ->type_name("BYTES");
  command.add_flag("--svg", options.svg, "Draw SVG instead of text");
  command.add_option("-o,--output", options.output, "Write to a .svg or .txt file")
      ->transform(dash_means("/dev/stdout"))
      ->type_name("FILE");
  command.callback([&] { draw_layout(options); });
}

void add_profile(CLI::App& app, ProfileOptions& options) {
  CLI::App& profile = *app.add_subcommand("profile", "Measure an operation on this machine")->require_subcommand(1);
  CLI::App& command = *profile.add_subcommand("gemm", "Time and verify products. Each list is separated by commas");
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* item, const char* help) {
    return command.add_option(name, list, help)->delimiter(',')->type_name(item);
  };
  add_list("--shapes", options.shapes, "N|MxNxK", "By default 256 and 1024");
  add_list("--types", options.types, "T|AxB",
           "Of the inputs: f64, f32, c128, c64, f16, bf16, e4m3, e5m2 or i8. By default each");
  add_list("--kernels", options.kernels, "NAME|auto|all", "By default auto, the library's choice");
  add_list("--layouts", options.layouts, "", "For A and B, n for column-major or t for row-major. By default nn")
      ->transform(CLI::IsMember({"nn", "nt", "tn", "tt"}, CLI::ignore_case));
  command.add_option("--batch", options.batch, "Products in each call")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->type_name("N");
  command.add_flag("--tf32", options.tf32, "Allow a GPU to round f32 inputs");
  add_context(command, options.context);
  command.add_flag("--csv", options.csv, "Print CSV instead of a table");
  command.footer("Exit status: 0 if every result is right; 1 if one is wrong; 2 for bad usage.");
  command.callback([&] { profile_gemm(options); });
}

/// How many words are for us. The rest are the arguments of the program that `run` starts, and must not be parsed.
int count_own_words(std::span<char*> words) {
  if (words.size() < 2 || words[1] != std::string_view("run")) return static_cast<int>(words.size());
  std::size_t place = 2;
  while (place < words.size() && words[place][0] == '-' && words[place - 1] != std::string_view("--")) ++place;
  return static_cast<int>(std::min(place + 1, words.size()));
}

/// `options.command` has a place for the program, and then its arguments.
void add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("run", "Run a program, unchanged, on Tilework's BLAS and LAPACK");
  command.add_flag("--report", options.report, "At the end, list the routines that Tilework served");
  command.add_option("PROGRAM", options.command[0], "The program, and after it its arguments")
      ->required()
      ->type_name("");
  command.footer("Exit status: the program's; 127 if there is no such program; 126 if it cannot be started.");
  command.callback([&] { run_program(options); });
}

void add_switch(CLI::App& app, const char* name, const char* help, std::optional<std::string>& python,
                void (*act)(const std::optional<std::string>&)) {
  app.add_subcommand(name, help)
      ->callback([&python, act] { act(python); })
      ->add_option(
          "--python", python,
          "That environment's interpreter. By default the one that pip installed Tilework for, or else python3")
      ->type_name("FILE");
}

void run(int argc, char** argv, const Program& program) {
  CLI::App app("Fast dense and sparse linear algebra.", "tilework");
  app.set_version_flag("--version", "tilework " + std::string(version));
  app.require_subcommand(0, 1);
  SolveOptions options;
  add_solve(app, options, program);
  EigOptions eig_options;
  add_eig(app, eig_options);
  SvdOptions svd_options;
  add_svd(app, svd_options);
  LayoutOptions layout_options;
  add_layout(app, layout_options);
  ProfileOptions profile_options;
  add_profile(app, profile_options);
  const int own_words = count_own_words({argv, argv + argc});
  RunOptions run_options{{argv + own_words - 1, argv + argc}};
  add_run(app, run_options);
  std::optional<std::string> python;
  add_switch(app, "enable", "Put every program of a Python environment on Tilework's BLAS and LAPACK", python, enable);
  add_switch(app, "disable", "Undo that", python, disable);
  bool json = false;
  app.add_subcommand("info", "Show how Tilework will run on this machine")
      ->callback([&] { info(json); })
      ->add_flag("--json", json, "Report as one JSON object");
  try {
    app.parse(own_words, argv);
    if (app.get_subcommands().empty())
      throw Error(
          "give a command, solve, eig, svd, run, enable, disable, layout, profile or info; --help describes them");
  } catch (const CLI::Success& request) {
    if (program.prints) app.exit(request);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to standard output");
}

}  // namespace

int run_command(int argc, char** argv, const Program& program) {
  const auto fail = [&](const std::exception& error, int status) {
    if (program.prints) std::fprintf(stderr, "tilework: %s\n", error.what());
    return status;
  };
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then an error like a full disk, and is cleaned up after.
  try {
    program.prepare();
    run(argc, argv, program);
    return 0;
  } catch (const Unsolvable& error) {
    return fail(error, numerical_failure);
  } catch (const NumericalError& error) {
    return fail(error, numerical_failure);
  } catch (const std::bad_alloc&) {
    return fail(OutOfMemory("out of memory"), bad_usage_or_input);
  } catch (const std::exception& error) {
    return fail(error, bad_usage_or_input);
  }
}

int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* const count = std::getenv(name)) return static_cast<int>(std::strtol(count, nullptr, 10));
  }
  return 1;
}

}  // namespace tilework::cli
