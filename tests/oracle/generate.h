#pragma once

#include <string>

#include "harness/random.h"
#include "language.h"

namespace smemlint::test {

/// The names of the kernel's and the launchers' parameter.
inline constexpr const char* kArgument = "n";
inline constexpr const char* kHostInput = "input";

/// Leans towards the idioms of correct kernels, so that many are correct and many miss it narrowly.
Program randomProgram(Random& random, const std::string& kernelName);

/// Gives the program's kernel launchers and relays.
void addHostCode(Random& random, Program& program);

}  // namespace smemlint::test
