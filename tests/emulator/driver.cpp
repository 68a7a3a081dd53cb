// The emulator as a back end: streams that put off all their work until something waits for it.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <random>

#include <fmt/format.h>

#include <tilework/base/error.hpp>

#include "grid.hpp"
#include "memory.hpp"

namespace tilework {
namespace emulator {
namespace {

using Work = std::function<void()>;
using Recording = std::vector<Work>;

struct Queue;

struct Mark {
  std::shared_ptr<Queue> queue;
  Index place;
};

/// The work of waiting for another stream.
struct Wait : Mark {
  void operator()() const;
};

struct Queue : std::enable_shared_from_this<Queue> {
  explicit Queue(int its_gpu) : gpu(its_gpu) {}

  Index end() const { return done + std::ssize(pending); }
  void add(Work work) {
    if (recording) {
      recording->push_back(std::move(work));
    } else {
      pending.push_back(std::move(work));
    }
  }

  void run_until(Index place) {
    while (done < place) {
      const Work work = std::move(pending.front());
      pending.pop_front();
      ++done;
      work();
    }
  }

  bool can_advance() const {
    const Wait* const wait = pending.empty() ? nullptr : pending.front().target<Wait>();
    return !pending.empty() && (wait == nullptr || wait->queue->done >= wait->place);
  }

  int gpu;
  Index done = 0;
  std::deque<Work> pending;
  std::optional<Recording> recording;
};

void Wait::operator()() const { queue->run_until(place); }

thread_local int chosen_gpu = 0;

class EmulatedDriver final : public runtime::Driver {
  using Lock = std::lock_guard<std::recursive_mutex>;

 public:
  std::string_view name() const override { return "emulated"; }
  int count() const override { return gpus; }
  GpuInfo describe(int /*gpu*/) const override {
    return {"Emulator", "emulated", settings().lanes, settings().live_blocks, settings().memory_bytes};
  }
  int current() const override { return chosen_gpu; }
  void make_current(int gpu) const override { chosen_gpu = gpu; }
  void check(int status) const override { throw Error(fmt::format("the GPU failed with status {}", status)); }

  std::shared_ptr<void> create_stream(runtime::StreamKind /*kind*/) const override {
    const Lock lock(lock_);
    std::erase_if(queues_, [](const auto& queue) { return queue.use_count() == 1 && queue->pending.empty(); });
    return queues_.emplace_back(std::make_shared<Queue>(chosen_gpu));
  }
  void synchronize(Stream stream) const override { wait(record_event(stream).get()); }
  void synchronize_all() const override {
    const Lock lock(lock_);
    ++counts().host_waits;
    for (const auto& queue : queues_) queue->run_until(queue->end());
  }

  std::shared_ptr<void> record_event(Stream stream) const override {
    const Lock lock(lock_);
    Queue& queue = queue_of(stream);
    if (queue.recording) throw Error("the emulator cannot record an event in a graph");
    return std::make_shared<Mark>(queue.shared_from_this(), queue.end());
  }
  /// Polling must end, so each poll that fails does one piece of work.
  bool has_happened(void* event) const override {
    const Lock lock(lock_);
    const auto& [queue, place] = *static_cast<Mark*>(event);
    if (queue->done >= place) return true;
    queue->run_until(queue->done + 1);
    return false;
  }
  void wait(void* event) const override {
    const Lock lock(lock_);
    const auto& [queue, place] = *static_cast<Mark*>(event);
    ++counts().host_waits;
    if (settings().stream_order == 0) return queue->run_until(place);
    auto ranked = queues_;
    std::shuffle(ranked.begin(), ranked.end(), std::mt19937(settings().stream_order));
    while (queue->done < place) {
      Queue& first = **std::ranges::find_if(ranked, &Queue::can_advance);
      first.run_until(first.done + 1);
    }
  }
  void precede(void* event, Stream stream) const override {
    if (const Lock lock(lock_); settings().waits_until_fault-- == 0) return;
    add(stream, Wait{*static_cast<Mark*>(event)});
  }

  bool is_recording(Stream stream) const override {
    const Lock lock(lock_);
    return queue_of(stream).recording.has_value();
  }
  void begin_graph(Stream stream) const override {
    const Lock lock(lock_);
    if (is_recording(stream)) throw Error("the stream is being recorded already");
    queue_of(stream).recording.emplace();
  }
  std::shared_ptr<void> end_graph(Stream stream) const override {
    const Lock lock(lock_);
    return std::make_shared<Recording>(*std::exchange(queue_of(stream).recording, std::nullopt));
  }
  void launch_graph(void* graph, Stream stream) const override {
    for (const Work& work : *static_cast<Recording*>(graph)) add(stream, work);
  }

  void* allocate(Index bytes) const override {
    const Lock lock(lock_);
    return memory_.allocate(bytes, {runtime::Location::Kind::device, chosen_gpu});
  }
  void* allocate_pooled(Index bytes, Stream /*stream*/) const override { return allocate(bytes); }
  void* allocate_pinned(Index bytes) const override {
    const Lock lock(lock_);
    return memory_.allocate(bytes, {runtime::Location::Kind::pinned});
  }
  /// It does not wait, so work that still needs the memory ends the process.
  void release(void* memory) const noexcept override {  // NOLINT(bugprone-exception-escape)
    const Lock lock(lock_);
    memory_.release(memory);
  }
  void release_pinned(void* memory) const noexcept override { release(memory); }  // NOLINT(bugprone-exception-escape)
  void release_pooled(void* memory, Stream stream) const noexcept override {      // NOLINT(bugprone-exception-escape)
    const Lock lock(lock_);
    add(stream, [kept = memory_.release(memory)] {});
  }

  runtime::Location locate(const void* pointer) const override {
    const Lock lock(lock_);
    return memory_.locate(pointer);
  }
  void copy(const void* from, Index bytes, void* to, Stream stream) const override {
    if (!locate(from).is_reachable_from(Device::gpu(chosen_gpu)) ||
        !locate(to).is_reachable_from(Device::gpu(chosen_gpu))) {
      throw Error("a copy cannot be queued for pageable memory, or for another GPU's");
    }
    copy_between(from, chosen_gpu, bytes, to, chosen_gpu, stream);
  }
  void copy_between(const void* from, int /*from_gpu*/, Index bytes, void* to, int /*to_gpu*/,
                    Stream stream) const override {
    const Lock lock(lock_);
    const bool reads = locate(to).is_host();
    if (reads || locate(from).is_host()) {
      counts().transferred_bytes += bytes;
    } else {
      ++counts().launches;
    }
    if (settings().only_counts) return make_up(to, reads ? bytes : 0);
    add(stream, [=, this] { memory_.expose(std::nullopt, [&] { std::memcpy(to, from, bytes); }); });
  }
  void zero(void* to, Index bytes, Stream stream) const override {
    if (count_launch()) return;
    add(stream, [=, this, gpu = chosen_gpu] { memory_.expose(gpu, [&] { std::memset(to, 0, bytes); }); });
  }

  void enqueue(Stream stream, Launch launch) const {
    if (launch.blocks < 1 || launch.blocks * launch.threads > UINT32_MAX || launch.threads < 1 ||
        launch.threads > 1024 || launch.shared_bytes > std::size_t{settings().lanes == 32 ? 227U : 64U} * 1024) {
      throw Error(fmt::format("a launch of {} blocks, of {} threads and {} shared bytes, is beyond a GPU's limits",
                              launch.blocks, launch.threads, launch.shared_bytes));
    }
    if (launch.is_cooperative && launch.blocks > cooperating_per_multiprocessor * settings().live_blocks)
      throw Error(fmt::format("{} blocks cannot all be resident", launch.blocks));
    if (launch.blocks % launch.cluster != 0) throw Error("the blocks do not fill their clusters");
    if (count_launch()) return;
    add(stream, [this, gpu = chosen_gpu, grid = std::move(launch)] { memory_.expose(gpu, [&] { run_grid(grid); }); });
  }

 private:
  /// Returns whether that is all.
  bool count_launch() const {
    const Lock lock(lock_);
    ++counts().launches;
    return settings().only_counts;
  }

  /// Doubles of an ordinary size, no two alike, so that the host finds no shortcut in them.
  static void make_up(void* to, Index bytes) {
    static std::mt19937_64 dice;
    std::generate_n(static_cast<double*>(to), bytes / 8,
                    [] { return std::uniform_real_distribution(0.25, 1.0)(dice); });
  }

  /// The null stream is the current GPU's default one. So is CUDA's handle 1.
  Queue& queue_of(Stream stream) const {
    Queue& queue = reinterpret_cast<std::uintptr_t>(stream) > 1 ? *static_cast<Queue*>(stream) : *defaults_[chosen_gpu];
    if (queue.gpu != chosen_gpu) throw Error("the stream belongs to another GPU");
    return queue;
  }

  void add(Stream stream, Work work) const {
    const Lock lock(lock_);
    queue_of(stream).add(std::move(work));
  }

  mutable std::recursive_mutex lock_;
  mutable Memory memory_;
  const std::array<std::shared_ptr<Queue>, gpus> defaults_{std::make_shared<Queue>(0), std::make_shared<Queue>(1),
                                                           std::make_shared<Queue>(2)};
  mutable std::vector<std::shared_ptr<Queue>> queues_{defaults_.begin(), defaults_.end()};
};

const EmulatedDriver& emulated_driver() {
  static const auto* const found = new EmulatedDriver;
  return *found;
}

}  // namespace

Settings& settings() {
  const auto lanes = [](const char* text) { return text != nullptr && std::string_view(text) == "64" ? 64 : 32; };
  static Settings chosen{.lanes = lanes(std::getenv("TILEWORK_EMULATED_LANES"))};
  return chosen;
}

Counts& counts() {
  static Counts all;
  return all;
}

void enqueue(void* stream, Launch launch) { emulated_driver().enqueue(stream, std::move(launch)); }

}  // namespace emulator

const runtime::Driver* runtime::find_driver() { return &emulator::emulated_driver(); }

}  // namespace tilework
