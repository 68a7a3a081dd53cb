// Lists every kernel that a CUDA program runs, with its stream and times. Load it with CUDA_INJECTION64_PATH. It writes
// a line for each to the file named by TILEWORK_TIMELINE: start and duration in µs, stream, blocks and name.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <cupti.h>

namespace {

std::FILE* file = nullptr;

void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = std::size_t{16} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

void write_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                  std::size_t used) {
  for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    const auto& kernel = *reinterpret_cast<CUpti_ActivityKernel9*>(record);
    static const std::uint64_t origin = kernel.start;
    std::fprintf(file, "%.2f\t%.2f\t%u\t%d\t%s\n", 1e-3 * static_cast<double>(std::int64_t(kernel.start - origin)),
                 1e-3 * static_cast<double>(kernel.end - kernel.start), kernel.streamId,
                 kernel.gridX * kernel.gridY * kernel.gridZ, kernel.name);
  }
  std::free(buffer);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  const char* const path = std::getenv("TILEWORK_TIMELINE");
  file = std::fopen(path != nullptr ? path : "timeline.tsv", "w");
  return file != nullptr && cuptiActivityRegisterCallbacks(lend_buffer, write_buffer) == CUPTI_SUCCESS &&
         cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
         std::atexit([] { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }) == 0;
}
