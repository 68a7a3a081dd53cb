// Creating and freeing communicators, and initializing and finalizing MPI.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>
#include <fmt/format.h>

#include <tilework/runtime/gpu.hpp>

#include "mpi/state.hpp"

namespace tilework::mpi {
namespace {

bool is_running() {
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started != 0 && stopped == 0;
}

std::optional<bool> flag_from(const char* variable) {
  const char* const setting = std::getenv(variable);
  const std::string_view text = setting == nullptr ? "" : setting;
  if (text.empty()) return std::nullopt;
  if (text != "0" && text != "1") throw Error(fmt::format("{} is '{}', but must be 0 or 1", variable, text));
  return text == "1";
}

/// Whether MPI is GPU-aware. The query is an extension, which Open MPI and MPICH spell alike for CUDA and differently
/// for AMD's GPUs.
bool takes_gpu_memory() {
  const auto ask = [](const char* name) {
    const auto question = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
    return question != nullptr && question() == 1;
  };
  if (gpu_back_end() == "hip") return ask("MPIX_Query_rocm_support") || ask("MPIX_Query_hip_support");
  if (gpu_back_end() == "sycl") return ask("MPIX_Query_ze_support");
  return gpu_back_end() == "cuda" && ask("MPIX_Query_cuda_support");
}

void start_mpi() {
  if (is_running()) return;
  if (int is_over = 0; MPI_Finalized(&is_over) == MPI_SUCCESS && is_over != 0)
    throw Error("world: MPI has been finalized, and cannot be started again");
  int provided = 0;
  require_success(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "MPI_Init_thread");
  // MPI_Finalize waits for the other ranks, which may be waiting for this one. So a failing exit aborts instead.
  on_exit(
      [](int status, void* /*unused*/) {
        if (!is_running()) return;
        int size = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        (void)std::fflush(nullptr);
        if (status != 0 && size > 1) {
          MPI_Abort(MPI_COMM_WORLD, status);
        } else {
          MPI_Finalize();
        }
      },
      nullptr);
}

/// Frees a derived communicator when the user frees the borrowed one. The State may live much longer, and MPICH has
/// room for only some 2,000 communicators.
void free_along_with(MPI_Comm borrowed, const std::shared_ptr<Communicator::State>& relative) {
  using Watched = std::weak_ptr<Communicator::State>;
  const auto on_free = [](MPI_Comm /*handle*/, int /*key*/, void* value, void* /*extra*/) {
    const std::unique_ptr<Watched> watched(static_cast<Watched*>(value));
    if (const auto state = watched->lock()) state->release();
    return MPI_SUCCESS;
  };
  if (borrowed == MPI_COMM_WORLD || borrowed == MPI_COMM_SELF) return;
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, nullptr);
  MPI_Comm_set_attr(borrowed, key, new Watched(relative));
  MPI_Comm_free_keyval(&key);
}

template <class Make>
Communicator relative_of(const Communicator& communicator, Communicator::State::Relative& relative, const Make& make) {
  std::call_once(relative.once, [&] {
    MPI_Comm handle = MPI_COMM_NULL;
    require_success(make(&handle), "making a communicator");
    relative.state = std::make_shared<Communicator::State>(handle, true, communicator.options());
    if (!communicator.state().is_owned) free_along_with(communicator.handle(), relative.state);
  });
  return {relative.state, communicator.context()};
}

}  // namespace

void abort_job(std::string_view message) {
  int rank = 0;
  if (is_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  (void)std::fflush(nullptr);
  (void)std::fputs(fmt::format("tilework.mpi: rank {}: {}\n", rank, message).c_str(), stderr);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Or MPICH's launcher may drop the message.
  if (is_running()) MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

void require_success(int code, std::string_view operation) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  abort_job(fmt::format("{} failed: {}", operation, text));
}

CommunicatorOptions CommunicatorOptions::from_environment() {
  CommunicatorOptions options;
  options.gpu_aware = flag_from("TILEWORK_MPI_GPU_AWARE");
  options.checks = flag_from("TILEWORK_MPI_CHECK").value_or(false);
  options.logs = flag_from("TILEWORK_MPI_DEBUG").value_or(false);
  if (const char* const text = std::getenv("TILEWORK_MPI_CHECK_SECONDS"); text != nullptr && *text != '\0') {
    char* end = nullptr;
    options.patience = std::strtod(text, &end);
    if (*end != '\0' || !(options.patience > 0)) {
      throw Error(fmt::format("TILEWORK_MPI_CHECK_SECONDS is '{}', but must be a positive number", text));
    }
  }
  return options;
}

Communicator::State::State(MPI_Comm its_handle, bool owns, const CommunicatorOptions& its_options)
    : handle(its_handle), is_owned(owns), options(its_options) {
  if (!is_running()) throw Error("Communicator: MPI is not running; call MPI_Init or mpi::world() first");
  if (handle == MPI_COMM_NULL) throw Error("Communicator: the handle is MPI_COMM_NULL");
  if (options.piece_bytes <= 0 || options.piece_bytes % 16 != 0 || options.largest_count < 16) {
    throw Error("Communicator: piece_bytes must be a positive multiple of 16, and largest_count at least 16");
  }
  int is_between_groups = 0;
  require_success(MPI_Comm_test_inter(handle, &is_between_groups), "MPI_Comm_test_inter");
  if (is_between_groups != 0) throw Error("Communicator: the handle is an intercommunicator; merge its groups first");
  if (is_owned) MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
  MPI_Comm_rank(handle, &rank);
  MPI_Comm_size(handle, &size);
  int* bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  largest_tag = *bound;
  gpu_aware = options.gpu_aware ? *options.gpu_aware : takes_gpu_memory();
}

Communicator::State::~State() { release(); }

void Communicator::State::release() {
  if (std::exchange(is_owned, false) && is_running()) MPI_Comm_free(&handle);
}

Communicator Communicator::borrow(MPI_Comm handle, const CommunicatorOptions& options) {
  return {std::make_shared<State>(handle, false, options), default_context()};
}

Communicator Communicator::own(MPI_Comm handle, const CommunicatorOptions& options) {
  if (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF)
    throw Error("own: MPI's own communicators can only be borrowed");
  return {std::make_shared<State>(handle, true, options), default_context()};
}

int Communicator::rank() const { return state_->rank; }
int Communicator::size() const { return state_->size; }
MPI_Comm Communicator::handle() const { return state_->handle; }
const CommunicatorOptions& Communicator::options() const { return state_->options; }
Communicator Communicator::on(const Context& context) const { return {state_, context}; }

Communicator Communicator::duplicate(const CommunicatorOptions& options) const {
  MPI_Comm copy = MPI_COMM_NULL;
  require_success(MPI_Comm_dup(handle(), &copy), "duplicate");
  return own(copy, options).on(context_);
}

Communicator Communicator::split(int colour, int key) const {
  if (colour < 0) throw Error(fmt::format("split: the colour is {}, but may not be negative", colour));
  MPI_Comm part = MPI_COMM_NULL;
  require_success(MPI_Comm_split(handle(), colour, key, &part), "split");
  return own(part, options()).on(context_);
}

Communicator Communicator::reversed() const {
  return relative_of(*this, state_->reversed,
                     [&](MPI_Comm* made) { return MPI_Comm_split(handle(), 0, -rank(), made); });
}

void Communicator::release() const { state_->release(); }

Communicator for_halos(const Communicator& communicator) {
  return relative_of(communicator, communicator.state().for_halos,
                     [&](MPI_Comm* made) { return MPI_Comm_dup(communicator.handle(), made); });
}

const Communicator& world() {
  // Never destroyed: MPI may have stopped by then.
  static const auto* const everyone = [] {
    start_mpi();
    return new Communicator(Communicator::borrow(MPI_COMM_WORLD).duplicate());
  }();
  return *everyone;
}

}  // namespace tilework::mpi
