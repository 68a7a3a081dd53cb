// Devices, queues, events and clocks.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include <dlfcn.h>

#include <tilework/base/version.hpp>

#include "export.hpp"

struct magma_event {
  tilework::Event moment;
};

namespace tilework::magma {
namespace {

/// Without a GPU, device 0 is the CPU.
Device device_numbered(magma_device_t number) {
  if (number < 0 || number >= std::max(gpu_count(), 1)) throw Error("there is no device " + std::to_string(number));
  return gpu_count() > 0 ? Device::gpu(number) : Device::cpu();
}

Int create_queue(const MagmaCaller& caller, magma_device_t number, std::optional<void*> stream, void* blas,
                 magma_queue_t* queue) {
  *queue = nullptr;
  return caller.run({}, [&](const Context&) {
    const Device device = device_numbered(number);
    *queue = new magma_queue{Context({.device = device, .stream = device.is_gpu() ? stream : std::nullopt})};
    if (blas != nullptr) (*queue)->blas.reset(blas, [](void* /*not_ours*/) {});
    return 0;
  });
}

/// Reads something of a queue's context. There is no way to report a failure but the message.
template <class Read>
auto ask(const char* symbol, magma_queue_t queue, const Read& read) {
  decltype(read(default_context())) answer{};
  MagmaCaller(symbol).queue(queue, {}, [&](const Context& context) { answer = read(context); });
  return answer;
}

struct VendorBlas {
  const char *library, *create, *set_stream, *destroy;

  /// A program that uses the handle has usually loaded the library, and that version is the one to call.
  template <class Function>
  Function* find(const char* symbol) const {
    void* address = dlsym(RTLD_DEFAULT, symbol);
    if (void* const loaded = address == nullptr ? dlopen(library, RTLD_LAZY) : nullptr) address = dlsym(loaded, symbol);
    if (address == nullptr) throw Error(std::string(symbol) + " could not be loaded from " + library);
    return reinterpret_cast<Function*>(address);
  }

  void* handle_of(const char* symbol, magma_queue_t queue) const {
    return ask(symbol, queue, [&](const Context& context) {
      if (queue == nullptr) throw Error("only a queue that was created has a handle");
      const std::lock_guard lock(queue->blas_lock);
      if (queue->blas) return queue->blas.get();
      auto* const release = find<int(void*)>(destroy);
      void* made = nullptr;
      if (find<int(void**)>(create)(&made) != 0) throw Error(std::string(create) + " failed");
      const std::shared_ptr<void> handle(made, release);
      if (find<int(void*, void*)>(set_stream)(made, context.stream()) != 0)
        throw Error(std::string(set_stream) + " failed");
      queue->blas = handle;
      return made;
    });
  }
};

constexpr VendorBlas cublas{"libcublas.so", "cublasCreate_v2", "cublasSetStream_v2", "cublasDestroy_v2"};
constexpr VendorBlas hipblas{"libhipblas.so", "hipblasCreate", "hipblasSetStream", "hipblasDestroy"};

Int get_nb(const MagmaCaller& /*call*/, auto... /*extents*/) { return block_size; }

}  // namespace

Device current_device() { return gpu_count() > 0 ? current_gpu() : Device::cpu(); }

const Context& context_of(magma_queue_t queue) {
  return queue != nullptr ? queue->context : default_context(current_device());
}

extern "C" {

void magma_print_environment() {
  std::printf("%% Tilework %s in the place of MAGMA\n", std::string(version).c_str());
  for (int k = 0; k < gpu_count(); ++k) std::printf("%% device %d: %s\n", k, gpu_info(Device::gpu(k)).name.c_str());
  if (gpu_count() == 0) std::printf("%% no GPU, so all work runs on the CPU\n");
}

magma_int_t magma_num_gpus() {
  const char* const setting = std::getenv("MAGMA_NUM_GPUS");
  if (setting == nullptr) return 1;
  const long wanted = std::strtol(setting, nullptr, 10);
  const auto count = static_cast<int>(std::clamp<long>(wanted, 1, std::max(gpu_count(), 1)));
  static std::atomic_flag has_warned;
  if (count != wanted && !has_warned.test_and_set())
    std::fprintf(stderr, "tilework: warning: MAGMA_NUM_GPUS is '%s', and there are %d GPUs, so it counts as %d\n",
                 setting, gpu_count(), count);
  return count;
}

void magma_getdevices(magma_device_t* devices, magma_int_t room, magma_int_t* count) {
  *count = std::clamp<Int>(room, 0, std::max(gpu_count(), 1));
  std::iota(devices, devices + *count, 0);
}

void magma_getdevice(magma_device_t* device) { *device = magma_queue_get_device(nullptr); }

void magma_setdevice(magma_device_t device) {
  MagmaCaller(__func__).run({}, [&](const Context&) {
    if (const Device chosen = device_numbered(device); chosen.is_gpu()) set_current_gpu(chosen);
    return 0;
  });
}

void magma_queue_create(magma_device_t device, magma_queue_t* queue) {
  create_queue(MagmaCaller(__func__), device, std::nullopt, nullptr, queue);
}
void magma_queue_create_from_cuda(magma_device_t device, void* stream, void* blas, void* /*sparse*/,
                                  magma_queue_t* queue) {
  create_queue(MagmaCaller(__func__), device, stream, blas, queue);
}
void magma_queue_create_from_hip(magma_device_t device, void* stream, void* blas, void* /*sparse*/,
                                 magma_queue_t* queue) {
  create_queue(MagmaCaller(__func__), device, stream, blas, queue);
}
void magma_queue_destroy(magma_queue_t queue) { delete queue; }

void magma_queue_sync(magma_queue_t queue) {
  MagmaCaller(__func__).queue(queue, {}, [](const Context& context) { context.synchronize(); });
}

magma_int_t magma_queue_get_device(magma_queue_t queue) {
  return ask(__func__, queue, [](const Context& context) { return context.device().index(); });
}
CUstream_st* magma_queue_get_cuda_stream(magma_queue_t queue) {
  return static_cast<CUstream_st*>(ask(__func__, queue, std::mem_fn(&Context::stream)));
}
ihipStream_t* magma_queue_get_hip_stream(magma_queue_t queue) {
  return static_cast<ihipStream_t*>(ask(__func__, queue, std::mem_fn(&Context::stream)));
}

cublasContext* magma_queue_get_cublas_handle(magma_queue_t queue) {
  return static_cast<cublasContext*>(cublas.handle_of(__func__, queue));
}
void* magma_queue_get_hipblas_handle(magma_queue_t queue) { return hipblas.handle_of(__func__, queue); }

magma_int_t magma_getdevice_arch() {
  return ask(__func__, nullptr, [](const Context& context) -> Int {
    if (context.device().is_cpu()) return 0;
    const std::string name = gpu_info(context.device()).architecture;
    if (name.starts_with("sm_")) return 10 * std::stoi(name.substr(3));
    // The last digit of AMD's is hexadecimal.
    return name.starts_with("gfx")
               ? 10 * std::stoi(name.substr(3, name.size() - 4)) + std::stoi(name.substr(name.size() - 1), nullptr, 16)
               : 0;
  });
}

void magma_event_create(magma_event_t* event) { *event = new magma_event(); }
void magma_event_create_untimed(magma_event_t* event) { magma_event_create(event); }
void magma_event_destroy(magma_event_t event) { delete event; }

void magma_event_record(magma_event_t event, magma_queue_t queue) {
  MagmaCaller(__func__).queue(queue, {}, [&](const Context& context) { event->moment = Event(context); });
}
void magma_event_sync(magma_event_t event) {
  MagmaCaller(__func__).queue(nullptr, {}, [&](const Context&) { event->moment.wait(); });
}
void magma_queue_wait_event(magma_queue_t queue, magma_event_t event) {
  MagmaCaller(__func__).queue(queue, {}, [&](const Context& context) { event->moment.precede(context); });
}

double magma_wtime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}
double magma_sync_wtime(magma_queue_t queue) {
  magma_queue_sync(queue);
  return magma_wtime();
}

}  // extern "C"

TILEWORK_MAGMA_FOUR(magma_get_spotrf_nb, magma_get_dpotrf_nb, magma_get_cpotrf_nb, magma_get_zpotrf_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgetri_nb, magma_get_dgetri_nb, magma_get_cgetri_nb, magma_get_zgetri_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgehrd_nb, magma_get_dgehrd_nb, magma_get_cgehrd_nb, magma_get_zgehrd_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_ssytrd_nb, magma_get_dsytrd_nb, magma_get_chetrd_nb, magma_get_zhetrd_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_ssygst_nb, magma_get_dsygst_nb, magma_get_chegst_nb, magma_get_zhegst_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgetrf_nb, magma_get_dgetrf_nb, magma_get_cgetrf_nb, magma_get_zgetrf_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgeqrf_nb, magma_get_dgeqrf_nb, magma_get_cgeqrf_nb, magma_get_zgeqrf_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgeqp3_nb, magma_get_dgeqp3_nb, magma_get_cgeqp3_nb, magma_get_zgeqp3_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgelqf_nb, magma_get_dgelqf_nb, magma_get_cgelqf_nb, magma_get_zgelqf_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgebrd_nb, magma_get_dgebrd_nb, magma_get_cgebrd_nb, magma_get_zgebrd_nb, get_nb)
TILEWORK_MAGMA_FOUR(magma_get_sgesvd_nb, magma_get_dgesvd_nb, magma_get_cgesvd_nb, magma_get_zgesvd_nb, get_nb)

}  // namespace tilework::magma
