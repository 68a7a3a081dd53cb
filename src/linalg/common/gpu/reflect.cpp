#include "linalg/common/gpu/reflect.hpp"

#include "linalg/qr/gpu/reflector.hpp"

namespace tilework::linalg::gpu {
namespace {

template <class K>
struct Reflect {
  static constexpr int threads = 128;
  using Block = simt::Block<threads>;
  struct Shared {
    typename BlockTeam<K, threads>::Totals totals;
  };
  Strided<K> x, v, tau_times_v, scale;
  bool conjugates;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const BlockTeam<K, threads> team{block, shared.totals};
    if (is_pair<K> && conjugates) team.for_each({0, x.rows}, [&](Index i) { x.at(i) = conj(x.at(i)); });
    const K tau = make_reflector(team, x);
    team.for_each({0, x.rows}, [&](Index i) {
      const K element = i == 0 ? number<K>(1) : x.at(i);
      v.at(i) = element;
      tau_times_v.at(i) = tau * element;
      if (i == 0) scale.at(0) = tau;
    });
  }
};

}  // namespace

template <Scalar T>
void reflect(const Context& context, const VectorView<T>& x, bool conjugates, const VectorView<T>& v,
             const VectorView<T>& tau_times_v, const VectorView<T>& tau) {
  simt::launch(context, 1, Reflect<Number<T>>{strided(x), strided(v), strided(tau_times_v), strided(tau), conjugates});
}

TILEWORK_INSTANTIATE(reflect)

Index least_to_offload() {
#ifdef TILEWORK_EMULATED_KERNELS
  return 48;  // A size that the emulator can reach.
#else
  return 1024;  // An estimate: ten launches take about as long as a CPU needs for one column of this size.
#endif
}

}  // namespace tilework::linalg::gpu
