// Highway's vqsort, which uses one thread.
#include <hwy/contrib/sort/vqsort.h>

#include "parallel/problem.hpp"

int main(int argc, char** argv) {
  using namespace tilework::bench;
  return race(argc, argv, []<class T>(T) {
    const auto sort = [](const Problem<T>& p) {
      static const hwy::Sorter sorter;
      sorter(p.items.data(), p.items.size(), hwy::SortAscending());
    };
    return Jobs<T>{{"sort", {sort, true}}};
  });
}
