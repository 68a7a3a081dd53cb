// With a GPU context, each operand of a call may lie on that GPU or on the host. A routine's entry says where it
// computes, and the operands that lie elsewhere are moved there and back.
#pragma once

#include <list>

#include <tilework/linalg/band.hpp>
#include <tilework/linalg/batch.hpp>
#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/qr.hpp>
#include <tilework/runtime/scratch.hpp>

#include "runtime/context_state.hpp"

namespace tilework::linalg {

/// Gives operands on one device: themselves if they lie there, and otherwise copies that last as long as this does.
class Relocation {
 public:
  Relocation(const Context& context, Device device) : context_(context), device_(device) {}

  template <class T, int Rank>
  View<T, Rank> operator()(const View<T, Rank>& view) {
    if (view.device() == device_) return view;
    if (view.empty()) return {nullptr, view.extents(), view.strides(), device_};
    Indices<Rank> strides{1};
    for (int axis = 1; axis < Rank; ++axis) strides[axis] = strides[axis - 1] * view.extent(axis - 1);
    const View<std::remove_const_t<T>, Rank> there(
        static_cast<std::remove_const_t<T>*>(room(view.size() * Index{sizeof(T)})), view.extents(), strides, device_);
    unchecked::copy(context_, view, there);
    if constexpr (!std::is_const_v<T>) returns_.emplace_back([=, this] { unchecked::copy(context_, there, view); });
    return there;
  }

  template <class T>
  Triangular<T> operator()(const Triangular<T>& a) {
    return {(*this)(a.matrix), a.triangle, a.diagonal};
  }
  template <class T>
  BandMatrix<T> operator()(const BandMatrix<T>& a) {
    return {(*this)(a.storage), a.below, a.above, a.rows};
  }
  template <class T>
  HermitianBand<T> operator()(const HermitianBand<T>& a) {
    return {(*this)(a.storage), a.triangle};
  }
  template <class T>
  LuFactors<T> operator()(const LuFactors<T>& a) {
    return {(*this)(a.matrix), (*this)(a.pivots)};
  }
  template <class T>
  LdlFactors<T> operator()(const LdlFactors<T>& a) {
    return {(*this)(a.triangle), (*this)(a.pivots), a.symmetry};
  }
  template <class T>
  Reflectors<T> operator()(const Reflectors<T>& q) {
    return {(*this)(q.vectors), (*this)(q.scales)};
  }

  template <class T>
  Batch<T> operator()(const Batch<T>& batch) {
    if (!batch.is_list()) return (*this)(batch.whole());
    const auto members = std::make_shared<std::vector<MatrixView<T>>>(batch.members(context_));
    lists_.push_back(members);
    for (MatrixView<T>& member : *members) member = (*this)(member);
    return *members;
  }

  /// Options and numbers have no place.
  template <class Other>
    requires(!ArrayLike<Other>)
  const Other& operator()(const Other& other) {
    return other;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }

  /// Gives the operands that may be written what their copies now hold.
  void write_back() const {
    for (const auto& copy : returns_) copy();
  }

 private:
  void* room(Index bytes) {
    if (device_.is_gpu()) return on_gpu_.emplace_back(context_, bytes).data();
    return on_host_.emplace_back(detail::allocate(device_, bytes, detail::Contents::unspecified)).get();
  }

  const Context& context_;
  Device device_;
  std::list<ScratchBytes> on_gpu_;
  std::vector<detail::Allocation> on_host_;
  std::vector<std::shared_ptr<void>> lists_;
  std::vector<std::function<void()>> returns_;
};

/// Calls `routine(context, operands...)` with all of those on `device`, which is the context's or the host.
template <class Routine, class... Operands>
auto run_on([[maybe_unused]] Device device, const Context& context, const Routine& routine,
            const Operands&... operands) {
  if constexpr (TILEWORK_HAS_GPU) {
    if (context.state().device.is_gpu()) {
      Relocation there(context, device);
      const Context worker = device.is_cpu() ? runtime::host_context(context) : context;
      if constexpr (std::is_void_v<decltype(routine(context, operands...))>) {
        routine(worker, there(operands)...);
        return there.write_back();
      } else {
        auto result = routine(worker, there(operands)...);
        there.write_back();
        return result;
      }
    }
  }
  return routine(context, operands...);
}

/// For a routine that has no kernels for a GPU.
template <class Routine, class... Operands>
auto run_on_host(const Context& context, const Routine& routine, const Operands&... operands) {
  return run_on(Device::cpu(), context, routine, operands...);
}

/// For a routine that does enough work to repay moving everything to the context's device.
template <class Routine, class... Operands>
auto run_on_device(const Context& context, const Routine& routine, const Operands&... operands) {
  return run_on(context.state().device, context, routine, operands...);
}

}  // namespace tilework::linalg
