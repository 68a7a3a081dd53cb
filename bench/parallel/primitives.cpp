// Our primitives, and a memcpy on as many threads.
#include <tilework/parallel.hpp>

#include "parallel/problem.hpp"

namespace tilework::bench {
namespace {

template <class T>
Jobs<T> jobs() {
  using P = const Problem<T>&;
  const Context& c = default_context();
  const auto copy_all = [&](P p) {
    const Index size = std::ssize(p.items);
    parallel_for_blocks(c.threads(), size, (size - 1) / c.threads() + 1, [&](Index first, Index count) {
      std::memcpy(&p.out[first], &p.items[first], count * sizeof(T));
    });
  };
  const auto halves = [](P p) {
    return std::pair(p.items.first(p.items.size() / 2), p.items.last(p.items.size() / 2));
  };
  return {
      {"memcpy", {copy_all}},
      {"transform", {[&](P p) { transform(c, p.items, p.out, halved); }}},
      {"difference", {[&](P p) { adjacent_difference(c, p.items, p.out); }}},
      {"reduce", {[&](P p) { use(reduce(c, p.items, T())); }}},
      {"argmin", {[&](P p) { use(argmin(c, p.items)); }}},
      {"scan", {[&](P p) { inclusive_scan(c, p.items, p.out); }}},
      {"select", {[&](P p) { use(select(c, p.items, is_positive, p.out)); }}},
      {"partition", {[&](P p) { use(partition_two_way(c, p.items, is_positive, p.out, p.spare)); }}},
      {"unique", {[&](P p) { use(unique(c, p.items, p.out)); }}},
      {"histogram",
       {[&](P p) { histogram_even(c, p.items, -item_limit<T>, item_limit<T>, p.places.first(histogram_bins)); }}},
      {"sort", {[&](P p) { sort(c, p.items); }, true}},
      {"pairs", {[&](P p) { sort_pairs(c, p.items, p.out); }, true}},
      {"argsort", {[&](P p) { argsort(c, p.items, p.places); }}},
      {"merge-sort", {[&](P p) { merge_sort(c, p.items, is_less); }, true}},
      {"nth", {[&](P p) { nth_element(c, p.items, std::ssize(p.items) / 2); }, true}},
      {"partial-sort", {[&](P p) { partial_sort(c, p.items, top_count); }, true}},
      {"top", {[&](P p) { top_k(c, p.items, p.out.first(top_count), p.places.first(top_count)); }}},
      {"merge", {[&, halves](P p) { merge(c, halves(p).first, halves(p).second, p.out); }, false, 2}},
      {"binary-search",
       {[&, halves](P p) { binary_search(c, halves(p).first, halves(p).second, p.places.first(p.items.size() / 2)); },
        false, 1}},
      {"adjacent-find", {[&](P p) { use(adjacent_find(c, p.items)); }}},
      {"find-first-of", {[&](P p) { use(find_first_of(c, p.items, absent<T>)); }}},
      {"pattern", {[&](P p) { use(search(c, p.items, absent<T>)); }}},
      {"find-end", {[&](P p) { use(find_end(c, p.items, absent<T>)); }}},
      {"search-n", {[&](P p) { use(search_n(c, p.items, 4, absent<T>[0])); }}},
      {"search",
       {[&, halves](P p) { lower_bound(c, halves(p).first, halves(p).second, p.places.first(p.items.size() / 2)); },
        false, 1}},
  };
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::race(argc, argv, []<class T>(T) { return tilework::bench::jobs<T>(); });
}
