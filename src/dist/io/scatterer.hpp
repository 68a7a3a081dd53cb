// Rank 0 sorts a file's entries by their owners, and sends them a batch at a time.
#pragma once

#include <tilework/io/read.hpp>

#include "dist/team.hpp"

namespace tilework::dist {

template <Scalar T>
class EntryScatterer {
  using Entry = MatrixEntry<T>;

 public:
  /// `owner` gives an entry's rank, which then calls `take`.
  EntryScatterer(Team& team, std::function<int(const Entry&)> owner, std::function<void(const Entry&)> take)
      : team_(team), owner_(std::move(owner)), take_(std::move(take)), buckets_(team.ranks().size()) {}

  /// Only rank 0 has a reader.
  void run(tilework::MatrixReader* reader) {
    if (reader == nullptr) {
      while (deliver(false)) {
      }
      return;
    }
    team_.run_locally([&] { reader->stream<T>([&](const Entry& entry) { post(entry); }); });
    deliver(true);
  }

 private:
  static constexpr Index batch = Index{1} << 17;

  void post(const Entry& entry) {
    buckets_[owner_(entry)].push_back(entry);
    if (++waiting_ == batch) deliver(false);
  }

  /// Returns whether more will come, which only rank 0 knows beforehand.
  bool deliver(bool is_last) {
    const mpi::Communicator& ranks = team_.ranks();
    mpi::Counts counts;
    sent_.clear();
    waiting_ = 0;
    for (std::vector<Entry>& bag : buckets_) {
      counts.push_back(std::ssize(bag));
      sent_.insert(sent_.end(), bag.begin(), bag.end());
      bag = {};
    }
    counts.push_back(is_last ? 0 : 1);
    ranks.broadcast(counts, 0);
    const bool has_more = counts.back() != 0;
    counts.pop_back();
    received_.resize(counts[ranks.rank()]);
    ranks.scatter(sent_, received_, 0, counts);
    team_.run_locally([&] { std::ranges::for_each(received_, take_); });
    return has_more;
  }

  Team& team_;
  std::function<int(const Entry&)> owner_;
  std::function<void(const Entry&)> take_;
  std::vector<std::vector<Entry>> buckets_;
  Index waiting_ = 0;
  std::vector<Entry> sent_, received_;
};

}  // namespace tilework::dist
