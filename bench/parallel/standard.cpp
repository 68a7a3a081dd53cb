// The standard library's algorithms: serial, or with TILEWORK_ON_TBB the parallel ones, which oneTBB runs.
#include <numeric>

#include "parallel/problem.hpp"

#if TILEWORK_ON_TBB
#include <execution>

#include <tbb/global_control.h>

#include <tilework/runtime/threads.hpp>
#define POLICY std::execution::par_unseq,
#else
#define POLICY
#endif

namespace tilework::bench {
namespace {

#define ALL(span) (span).begin(), (span).end()

template <class T>
Jobs<T> jobs() {
  using P = const Problem<T>&;
  using Wrapping = std::conditional_t<std::integral<T>, std::uint32_t, T>;
  const auto argsort = [](P p) {
    std::iota(ALL(p.places), 0);
    std::stable_sort(POLICY ALL(p.places), [&](Index i, Index j) { return p.items[i] < p.items[j]; });
  };
  const auto middle = [](P p) { return p.items.begin() + std::ssize(p.items) / 2; };
  const auto search = [=](P p) {
    std::transform(POLICY middle(p), p.items.end(), p.places.begin(),
                   [&](T x) { return std::lower_bound(p.items.begin(), middle(p), x) - p.items.begin(); });
  };
  const std::plus<Wrapping> add;
  return {
      {"transform", {[](P p) { std::transform(POLICY ALL(p.items), p.out.begin(), halved); }}},
      {"difference",
       {[](P p) { std::adjacent_difference(POLICY ALL(p.items), p.out.begin(), std::minus<Wrapping>()); }}},
      {"reduce", {[=](P p) { use(std::reduce(POLICY ALL(p.items), Wrapping(), add)); }}},
      {"argmin", {[](P p) { use(*std::min_element(POLICY ALL(p.items))); }}},
      {"scan", {[=](P p) { std::inclusive_scan(POLICY ALL(p.items), p.out.begin(), add); }}},
      {"select", {[](P p) { std::copy_if(POLICY ALL(p.items), p.out.begin(), is_positive); }}},
      {"partition",
       {[](P p) { std::partition_copy(POLICY ALL(p.items), p.out.begin(), p.spare.begin(), is_positive); }}},
      {"unique", {[](P p) { std::unique_copy(POLICY ALL(p.items), p.out.begin()); }}},
      {"sort", {[](P p) { std::sort(POLICY ALL(p.items)); }, true}},
      {"argsort", {argsort}},
      {"merge-sort", {[](P p) { std::stable_sort(POLICY ALL(p.items), is_less); }, true}},
      {"nth", {[=](P p) { std::nth_element(POLICY p.items.begin(), middle(p), p.items.end()); }, true}},
      {"partial-sort",
       {[](P p) { std::partial_sort(POLICY p.items.begin(), p.items.begin() + top_count, p.items.end()); }, true}},
      {"top", {[](P p) {
         std::partial_sort_copy(POLICY ALL(p.items), p.out.begin(), p.out.begin() + top_count, std::greater());
       }}},
      {"merge",
       {[=](P p) { std::merge(POLICY p.items.begin(), middle(p), middle(p), p.items.end(), p.out.begin()); }, false,
        2}},
      {"binary-search",
       {[=](P p) {
          std::transform(POLICY middle(p), p.items.end(), p.places.begin(),
                         [&](T x) { return std::binary_search(p.items.begin(), middle(p), x); });
        },
        false, 1}},
      {"adjacent-find", {[](P p) { use(std::adjacent_find(POLICY ALL(p.items)) - p.items.begin()); }}},
      {"find-first-of", {[](P p) { use(std::find_first_of(POLICY ALL(p.items), ALL(absent<T>)) - p.items.begin()); }}},
      {"pattern", {[](P p) { use(std::search(POLICY ALL(p.items), ALL(absent<T>)) - p.items.begin()); }}},
      {"find-end", {[](P p) { use(std::find_end(POLICY ALL(p.items), ALL(absent<T>)) - p.items.begin()); }}},
      {"search-n", {[](P p) { use(std::search_n(POLICY ALL(p.items), 4, absent<T>[0]) - p.items.begin()); }}},
      {"search", {search, false, 1}},
  };
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
#if TILEWORK_ON_TBB
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, tilework::num_threads());
#endif
  return tilework::bench::race(argc, argv, []<class T>(T) { return tilework::bench::jobs<T>(); });
}
