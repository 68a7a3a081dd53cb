// Devices, queues and clocks.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include <tilework/base/version.hpp>

#include "export.hpp"

namespace tilework::magma {
namespace {

/// Without a GPU, device 0 is the CPU.
Device device_numbered(magma_device_t number) {
  if (number < 0 || number >= std::max(gpu_count(), 1)) throw Error("there is no device " + std::to_string(number));
  return gpu_count() > 0 ? Device::gpu(number) : Device::cpu();
}

Int create_queue(const MagmaCaller& caller, magma_device_t number, std::optional<void*> stream, magma_queue_t* queue) {
  *queue = nullptr;
  return caller.run({}, [&](const Context&) {
    const Device device = device_numbered(number);
    *queue = new magma_queue{Context({.device = device, .stream = device.is_gpu() ? stream : std::nullopt})};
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
  create_queue(MagmaCaller(__func__), device, std::nullopt, queue);
}
void magma_queue_create_from_cuda(magma_device_t device, void* stream, void* /*blas*/, void* /*sparse*/,
                                  magma_queue_t* queue) {
  create_queue(MagmaCaller(__func__), device, stream, queue);
}
void magma_queue_create_from_hip(magma_device_t device, void* stream, void* /*blas*/, void* /*sparse*/,
                                 magma_queue_t* queue) {
  create_queue(MagmaCaller(__func__), device, stream, queue);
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
