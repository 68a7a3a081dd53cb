// The ranks agree on a communicator's key without a message, since some of them may use it only through mpi4py.
#include "ranks.hpp"

#include <map>
#include <mutex>

#include "roll_call.hpp"

namespace tilework::python {
namespace {

std::mutex lock;

/// Never destroyed: MPI stops after this module.
std::map<std::uint64_t, std::shared_ptr<Progress>>& progress_by_key() {
  static auto* const all = new std::map<std::uint64_t, std::shared_ptr<Progress>>;
  return *all;
}

/// An attribute that MPI hands down. Duplicating is collective, so all ranks count a communicator's duplicates alike.
struct Lineage {
  std::uint64_t key, duplicates = 0;
};

std::atomic<int> lineage_attribute = MPI_KEYVAL_INVALID;

int hand_down(MPI_Comm /*parent*/, int /*attribute*/, void* /*extra*/, void* value, void* copy, int* is_kept) {
  Lineage& parent = *static_cast<Lineage*>(value);
  const std::array origin{parent.key, ++parent.duplicates};
  *static_cast<void**>(copy) = new Lineage{hash_of<std::uint64_t>(origin)};
  *is_kept = 1;
  return MPI_SUCCESS;
}

int forget(MPI_Comm /*handle*/, int /*attribute*/, void* value, void* /*extra*/) {
  const std::unique_ptr<Lineage> lineage(static_cast<Lineage*>(value));
  const std::lock_guard guard(lock);
  if (const auto found = progress_by_key().find(lineage->key); found != progress_by_key().end())
    progress_by_key().erase(found);
  return MPI_SUCCESS;
}

std::shared_ptr<Progress> progress_of(MPI_Comm handle, const std::vector<int>& in_world) {
  Lineage* lineage = nullptr;
  int has_lineage = 0;
  if (lineage_attribute != MPI_KEYVAL_INVALID && handle != MPI_COMM_WORLD)
    MPI_Comm_get_attr(handle, lineage_attribute, static_cast<void*>(&lineage), &has_lineage);
  const std::uint64_t key = has_lineage != 0 ? lineage->key : hash_of<int>(in_world);
  const std::lock_guard guard(lock);
  std::shared_ptr<Progress>& progress = progress_by_key()[key];
  if (!progress) progress = std::make_shared<Progress>(key);
  return progress;
}

}  // namespace

Ranks::Ranks(const mpi::Communicator& borrowed)
    : communicator(borrowed),
      in_world(numbers_in_world(borrowed.handle())),
      progress(progress_of(borrowed.handle(), in_world)) {}

void Ranks::release() {
  is_freed = true;
  grids.reset();
}

void tell_duplicates_apart() {
  int attribute = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(hand_down, forget, &attribute, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, attribute, new Lineage{0});
  lineage_attribute = attribute;
}

std::int64_t collectives_entered(std::uint64_t key) {
  const std::lock_guard guard(lock);
  const auto found = progress_by_key().find(key);
  return found == progress_by_key().end() ? 0 : found->second->entered.load();
}

}  // namespace tilework::python
