// Any text must be refused in one line, or parse as layouts that print back and obey the algebra's laws.
#include <tilework/layout/algebra.hpp>
#include <tilework/layout/parse.hpp>
#include <tilework/layout/picture.hpp>

#include "../support/fuzzing.hpp"

namespace tilework::test {
namespace {

using namespace layout;

void check(const SwizzledLayout& drawn, const Layout& b) {
  const Layout& a = drawn.layout;
  const auto expect_alike = [](Index count, const auto& found, const auto& expected) {
    for (const Index i : {Index{0}, count / 3, count / 2, count - 1}) require(found(i) == expected(i));
  };
  require(parse_swizzled(to_string(drawn)) == drawn);
  expect_alike(a.size(), coalesce(a), a);
  allow_refusal(
      [&] { expect_alike(b.size(), composition(a, b), [&](Index i) { return b(i) < 0 ? -a(-b(i)) : a(b(i)); }); });
  allow_refusal([&] {
    expect_alike(
        a.size(), [&](Index i) { return left_inverse(a)(a(i)); }, std::identity());
  });
  expect_alike(
      right_inverse(a).size(), [&](Index i) { return a(right_inverse(a)(i)); }, std::identity());
  allow_refusal([&] { require(zipped_divide(a, b).size() >= a.size()); });
  allow_refusal([&] { require(tiled_product(a, {b})[0].size() == a[0].size()); });
  if (a.size() <= 64) allow_refusal([&] { require(to_svg(drawn, {8}).ends_with("</svg>\n")); });
}

}  // namespace
}  // namespace tilework::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tilework::test;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::size_t end = text.find(';');
  allow_refusal([&] { check(parse_swizzled(text.substr(0, end)), parse(end < size ? text.substr(end + 1) : "2")); });
  return 0;
}
