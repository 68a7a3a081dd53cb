// Errors. A program's own handlers take the place of these, which print a line and return.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "lapack/abi/conventions.hpp"

namespace tilework::netlib {

extern "C" TILEWORK_API void xerbla_(const char* routine, const PlainWord* position, std::size_t length) {
  const std::string_view name(routine, strnlen(routine, length));
  std::fprintf(stderr, "tilework: %.*s: argument %d is invalid\n", static_cast<int>(name.find_last_not_of(' ') + 1),
               routine, static_cast<int>(*position));
}

extern "C" TILEWORK_API void xerbla_array_(const char* routine, const PlainWord* length, const PlainWord* position) {
  xerbla_(routine, position, std::max<PlainWord>(*length, 0));
}

extern "C" TILEWORK_API void cblas_xerbla(PlainWord position, const char* routine, const char* format, ...) {
  std::fprintf(stderr, "tilework: %s: ", routine);
  if (*format == '\0') std::fprintf(stderr, "argument %d is invalid\n", static_cast<int>(position));
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
}

extern "C" TILEWORK_API PlainWord lsame_(const char* a, const char* b) {
  const auto capital = [](char letter) { return 'a' <= letter && letter <= 'z' ? letter & ~0x20 : letter; };
  return capital(*a) == capital(*b) ? 1 : 0;
}

Int tell_xerbla(const Caller& caller, Rule rule) {
  const std::string_view symbol = caller.symbol();
  const std::size_t length = symbol.find('_');
  char name[] = "        ";
  for (std::size_t k = 0; k < length; ++k)
    name[k] = static_cast<char>(symbol[k] >= 'a' ? symbol[k] & ~0x20 : symbol[k]);
  const std::int64_t position = rule.position;  // A handler may read either width.
  xerbla_(name, reinterpret_cast<const PlainWord*>(&position), std::max<std::size_t>(length, 6));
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

Int reject_without_layout(const Caller& caller, Rule rule) {
  return reject_as_lapacke(caller, {rule.position - 1, false});
}

Int print_failure(const Caller& caller, const std::exception& exception) {
  std::fprintf(stderr, "tilework: %s: %s\n", caller.symbol(), exception.what());
  return could_not_run;
}

}  // namespace tilework::netlib
