// Highway's vqsort, which uses one thread.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include "parallel/problem.hpp"

int main(int argc, char** argv) {
  using namespace tilework::bench;
  return race(argc, argv, []<class T>(T) {
    const auto sort = [](const Problem<T>& p) {
      static const hwy::Sorter sorter;
      sorter(p.items.data(), p.items.size(), hwy::SortAscending());
    };
    // Its AVX-512 code compresses straight to memory, which Zen 4 does very slowly.
    const auto narrow_sort = [sort](const Problem<T>& p) {
      hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
      sort(p);
    };
    return Jobs<T>{{"sort", {sort, true}}, {"narrow-sort", {narrow_sort, true}}};
  });
}
