// NVIDIA's libraries are loaded at run time, since they are too large to carry to a GPU's machine. Their enumerations
// are ints, so their headers are not needed either.
#pragma once

#include <dlfcn.h>

#include <tilework/runtime/gpu.hpp>

#include "measure.hpp"

namespace tilework::bench {

/// With CUDA a rival that does not load is an error. The other back ends have none.
inline bool has_rivals() { return gpu_back_end() == "cuda"; }

class VendorLibrary {
 public:
  /// Every function's name starts with `prefix`.
  VendorLibrary(const std::string& file, std::string prefix) : prefix_(std::move(prefix)) {
    for (int version = 14; version >= 11 && library_ == nullptr; --version)
      library_ = dlopen(fmt::format("{}.so.{}", file, version).c_str(), RTLD_NOW);
    require(library_ != nullptr, file + " does not load; add its folder to LD_LIBRARY_PATH");
  }

  template <class... Arguments>
  void operator()(const std::string& name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, (prefix_ + name).c_str()));
    require(function != nullptr, prefix_ + name + " is missing");
    if (const int status = function(arguments...); status != 0)
      throw Error(fmt::format("{}{} failed with status {}", prefix_, name, status));
  }

 private:
  std::string prefix_;
  void* library_ = nullptr;
};

/// cuBLAS or cuSOLVER, with a handle on the context's stream that lasts as long as the program.
class VendorHandle {
 public:
  VendorHandle(const Context& context, const std::string& file, const std::string& prefix, const std::string& suffix)
      : library_(file, prefix) {
    library_("Create" + suffix, &handle_);
    (*this)("SetStream" + suffix, context.stream());
  }

  void operator()(const std::string& name, auto... arguments) const { library_(name, handle_, arguments...); }

 private:
  VendorLibrary library_;
  void* handle_ = nullptr;
};

}  // namespace tilework::bench
