#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>

namespace smemlint {

/// A broken invariant. Only the current file's analysis fails.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void failAssertion(std::string_view condition,
                                                                 std::string_view function) {
  throw InternalError(fmt::format("'{}' does not hold in {}", condition, function));
}

}  // namespace smemlint

/// Checks an invariant, in release builds too.
#define SMEMLINT_ASSERT(condition)                            \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() \
                                                     : ::smemlint::failAssertion(#condition, __func__))
