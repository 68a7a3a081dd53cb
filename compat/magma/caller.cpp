// Starting and finishing, constants, and errors.
#include "caller.hpp"

#include <atomic>
#include <cctype>
#include <cstdio>

namespace tilework {
namespace {

std::atomic<int> initializations = 0;

struct NotInitialized : Error {
  NotInitialized() : Error("magma_init must be called first") {}
};

/// The letters of each family of constants, by its first.
constexpr std::pair<int, std::string_view> families[]{{MagmaNoTrans, "NTC"},  {MagmaUpper, "ULG"},
                                                      {MagmaNonUnit, "NU"},   {MagmaLeft, "LR"},
                                                      {MagmaNoVec, "NVIASO"}, {MagmaRangeAll, "AVI"}};

/// A string of the constant's letter, which outlives the call.
const char* word_of(int constant) {
  constexpr std::string_view words("A\0C\0G\0I\0L\0N\0O\0R\0S\0T\0U\0V\0?", 25);
  return &words[words.find(magma::letter_of(constant))];
}

Index reject(const netlib::Caller& caller, netlib::Rule rule) {
  std::fprintf(stderr, "tilework: %s: argument %d is invalid\n", caller.symbol(), rule.position);
  return -rule.position;
}

Index fail(const netlib::Caller& caller, const std::exception& exception) {
  std::fprintf(stderr, "tilework: %s: %s\n", caller.symbol(), exception.what());
  if (dynamic_cast<const NotInitialized*>(&exception) != nullptr) return MAGMA_ERR_NOT_INITIALIZED;
  if (dynamic_cast<const OutOfGpuMemory*>(&exception) != nullptr) return MAGMA_ERR_DEVICE_ALLOC;
  if (dynamic_cast<const OutOfMemory*>(&exception) != nullptr) return MAGMA_ERR_HOST_ALLOC;
  return dynamic_cast<const std::bad_alloc*>(&exception) != nullptr ? MAGMA_ERR_HOST_ALLOC : MAGMA_ERR;
}

netlib::Placement place(const netlib::Caller& any_caller, Index size) {
  constexpr Index most_for_cpu = 64;  // The CPU has finished by the time that a GPU would have the data.
  const auto& caller = static_cast<const magma::MagmaCaller&>(any_caller);
  if (size != netlib::on_cpu) magma::require_initialized();
  if (!caller.has_device_data && std::max(size, caller.shorter_side) <= most_for_cpu)
    return {.context = default_context(), .checks_memory = true};
  const Device device = magma::current_device();
  if (caller.has_device_data) return {.context = default_context(device), .device = device, .checks_memory = true};
  return {.context = default_context(device), .gpus = caller.gpus.value_or(magma_num_gpus()), .checks_memory = true};
}

}  // namespace

void magma::require_initialized() {
  if (initializations == 0) throw NotInitialized();
}

char magma::letter_of(int constant) {
  for (const auto& [first, letters] : families) {
    if (first <= constant && constant - first < std::ssize(letters)) return letters[constant - first];
  }
  return '?';
}

int magma::constant_of(char letter, int first) {
  for (int constant = first; letter_of(constant) != '?'; ++constant) {
    if (letter_of(constant) == std::toupper(static_cast<unsigned char>(letter))) return constant;
  }
  return 0;
}

constinit const netlib::Abi magma::abi{std::numeric_limits<magma_int_t>::max(), reject, fail, place};

}  // namespace tilework

using tilework::initializations;
using tilework::word_of;
using tilework::magma::constant_of;

magma_int_t magma_init() {
  ++initializations;
  return MAGMA_SUCCESS;
}

magma_int_t magma_finalize() {
  for (int count = initializations; count > 0;) {
    if (initializations.compare_exchange_weak(count, count - 1)) return MAGMA_SUCCESS;
  }
  return MAGMA_ERR_NOT_INITIALIZED;
}

void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro) {
  if (major != nullptr && minor != nullptr && micro != nullptr) {
    *major = MAGMA_VERSION_MAJOR;
    *minor = MAGMA_VERSION_MINOR;
    *micro = MAGMA_VERSION_MICRO;
  }
}

const char* magma_strerror(magma_int_t info) {
  switch (info) {
    case MAGMA_SUCCESS:
      return "success";
    case MAGMA_ERR_NOT_INITIALIZED:
      return "not initialized";
    case MAGMA_ERR_NOT_SUPPORTED:
      return "not supported";
    case MAGMA_ERR_HOST_ALLOC:
      return "out of host memory";
    case MAGMA_ERR_DEVICE_ALLOC:
      return "out of device memory";
    default:
      return info > 0 ? "numerical failure" : info > MAGMA_ERR ? "invalid argument" : "failure; see standard error";
  }
}

magma_trans_t magma_trans_const(char letter) { return static_cast<magma_trans_t>(constant_of(letter, MagmaNoTrans)); }
magma_uplo_t magma_uplo_const(char letter) { return static_cast<magma_uplo_t>(constant_of(letter, MagmaUpper)); }
magma_diag_t magma_diag_const(char letter) { return static_cast<magma_diag_t>(constant_of(letter, MagmaNonUnit)); }
magma_side_t magma_side_const(char letter) { return static_cast<magma_side_t>(constant_of(letter, MagmaLeft)); }
magma_vec_t magma_vec_const(char letter) { return static_cast<magma_vec_t>(constant_of(letter, MagmaNoVec)); }
magma_range_t magma_range_const(char letter) { return static_cast<magma_range_t>(constant_of(letter, MagmaRangeAll)); }

const char* lapack_trans_const(magma_trans_t constant) { return word_of(constant); }
const char* lapack_uplo_const(magma_uplo_t constant) { return word_of(constant); }
const char* lapack_diag_const(magma_diag_t constant) { return word_of(constant); }
const char* lapack_side_const(magma_side_t constant) { return word_of(constant); }
const char* lapack_vec_const(magma_vec_t constant) { return word_of(constant); }
const char* lapack_range_const(magma_range_t constant) { return word_of(constant); }
char lapacke_trans_const(magma_trans_t constant) { return *word_of(constant); }
char lapacke_uplo_const(magma_uplo_t constant) { return *word_of(constant); }
char lapacke_diag_const(magma_diag_t constant) { return *word_of(constant); }
char lapacke_side_const(magma_side_t constant) { return *word_of(constant); }
char lapacke_vec_const(magma_vec_t constant) { return *word_of(constant); }
char lapacke_range_const(magma_range_t constant) { return *word_of(constant); }
