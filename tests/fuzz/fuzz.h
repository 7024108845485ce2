#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace smemlint::test {

/// Each target defines this.
void fuzz(std::string_view text);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace smemlint::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a program of one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  smemlint::test::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
