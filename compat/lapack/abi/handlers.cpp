// Errors and the log. A program's own handlers take the place of these, which print a line and return.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "lapack/abi/export.hpp"

namespace tilework::netlib {

extern "C" TILEWORK_API void xerbla_(const char* routine, const std::int32_t* position, std::size_t length) {
  const std::string_view name(routine, strnlen(routine, length));
  std::fprintf(stderr, "tilework: %.*s: argument %d is invalid\n", static_cast<int>(name.find_last_not_of(' ') + 1),
               routine, *position);
}

extern "C" TILEWORK_API void xerbla_array_(const char* routine, const std::int32_t* length,
                                           const std::int32_t* position) {
  xerbla_(routine, position, std::max(*length, 0));
}

extern "C" TILEWORK_API void cblas_xerbla(std::int32_t position, const char* routine, const char* format, ...) {
  std::fprintf(stderr, "tilework: %s: ", routine);
  if (*format == '\0') std::fprintf(stderr, "argument %d is invalid\n", position);
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
}

extern "C" TILEWORK_API std::int32_t lsame_(const char* a, const char* b) {
  const auto capital = [](char letter) { return 'a' <= letter && letter <= 'z' ? letter & ~0x20 : letter; };
  return capital(*a) == capital(*b) ? 1 : 0;
}

Int tell_xerbla(const Caller& caller, Rule rule) {
  const char* const symbol = caller.symbol();
  char name[] = "      ";
  for (int k = 0; k < 6 && symbol[k] != '_'; ++k)
    name[k] = static_cast<char>(symbol[k] >= 'a' ? symbol[k] & ~0x20 : symbol[k]);
  const std::int32_t position = rule.position;
  xerbla_(name, &position, 6);
  return -position;
}

Int tell_cblas_xerbla(const Caller& caller, Rule rule) {
  cblas_xerbla(1 + (caller.is_row_major() ? rule.exchanged : rule.position), caller.symbol(),
               "argument %d is invalid\n", 1 + rule.position);
  return -rule.position;
}

Int reject_as_lapacke(const Caller& caller, Rule rule) {
  std::fprintf(stderr, "tilework: %s: argument %d is invalid\n", caller.symbol(), 1 + rule.position);
  return -(1 + rule.position);
}

Int print_failure(const Caller& caller, const std::exception& exception) {
  std::fprintf(stderr, "tilework: %s: %s\n", caller.symbol(), exception.what());
  return could_not_run;
}

const bool is_verbose = [] {
  const char* const setting = std::getenv("TILEWORK_VERBOSE");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}();

void log_call(const Caller& caller, std::initializer_list<Shown> arguments) {
  char line[512] = "";  // One write, so that threads do not mix their lines.
  char* end = line;
  for (const Shown& argument : arguments) {
    if (argument.number) end += std::sprintf(end, " %lld", static_cast<long long>(*argument.number));
    if (argument.letter != 0) end += std::sprintf(end, " %c", argument.letter);
  }
  std::fprintf(stderr, "tilework: %s%s%s\n", caller.symbol(), caller.is_row_major() ? " row-major" : "", line);
}

}  // namespace tilework::netlib
