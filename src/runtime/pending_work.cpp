// Tracks the streams on which the library has queued work, so that freeing memory can wait for it.
#include "runtime/pending_work.hpp"

#include <map>
#include <mutex>
#include <thread>

namespace tilework {

using namespace runtime;

namespace {

struct Mark {
  Device device;
  std::shared_ptr<void> event;
};

struct Registry {
  std::mutex lock;
  std::map<void*, Device> own_streams;
  /// An event after our last work on each stream that may since have been destroyed. The key has the GPU and the
  /// thread, because the same handle can name another stream on another GPU or in another thread.
  std::map<std::tuple<int, void*, std::thread::id>, Mark> marks;
};

Registry& registry() {
  static auto* const all = new Registry;  // Never destroyed: other objects' destructors may still call us.
  return *all;
}

/// Null while the stream is being recorded. Another thread may start that at any moment, so this asks twice.
std::shared_ptr<void> event_at_end_of(void* stream) {
  if (driver().is_recording(stream)) return nullptr;
  std::shared_ptr<void> event = driver().record_event(stream);
  return driver().is_recording(stream) ? nullptr : event;
}

/// Records an event at the end of the stream. The caller holds the lock, and has made the GPU current.
void leave_mark(Device device, void* stream) {
  constexpr std::size_t most_marks = 64;
  auto& marks = registry().marks;
  if (marks.size() >= most_marks) {
    std::erase_if(marks, [&](const auto& entry) {
      return entry.second.device == device && driver().has_happened(entry.second.event.get());
    });
  }
  if (auto event = event_at_end_of(stream))
    marks[{device.index(), stream, std::this_thread::get_id()}] = {device, std::move(event)};
}

}  // namespace

std::shared_ptr<void> runtime::create_own_stream(Device device, StreamKind kind) {
  const std::shared_ptr<void> stream = driver().create_stream(kind);
  const auto retire = [device, stream](void* handle) {
    const std::lock_guard lock(registry().lock);
    registry().own_streams.erase(handle);
    attempt_on(device, [&] { leave_mark(device, handle); });
  };
  std::shared_ptr<void> watched(stream.get(), retire);
  const std::lock_guard lock(registry().lock);
  registry().own_streams.emplace(stream.get(), device);
  return watched;
}

void detail::note_queued_work(const Context& context) {
  const std::lock_guard lock(registry().lock);
  if (!registry().own_streams.contains(context.stream())) leave_mark(context.device(), context.stream());
}

void runtime::wait_for_pending_work(Device device) noexcept {
  const auto counts = [&](Device other) { return device.is_cpu() || other == device; };
  std::vector<Mark> ends;
  {
    const std::lock_guard lock(registry().lock);
    for (const auto& own : registry().own_streams) {
      if (counts(own.second)) attempt_on(own.second, [&] { ends.push_back({own.second, event_at_end_of(own.first)}); });
    }
    for (const auto& entry : registry().marks) {
      if (counts(entry.second.device)) attempt_on(entry.second.device, [&] { ends.push_back(entry.second); });
    }
  }
  for (const Mark& end : ends) {
    if (end.event) attempt_on(end.device, [&] { driver().wait(end.event.get()); });
  }
}

}  // namespace tilework
