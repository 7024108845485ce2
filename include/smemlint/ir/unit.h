#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// A kernel, an instantiation, or a device function that no kernel reaches.
struct Kernel {
  enum class Arguments : std::uint8_t { Given, GuessedTypes, GuessedValues };

  std::uint32_t id = 0;  ///< From 1.
  std::string name;      ///< With template arguments.
  std::string plainName;
  Location where;
  bool deviceFunction = false;
  Arguments templateArguments = Arguments::Given;
  std::uint32_t launchBounds = 0;
  std::string refusal;  ///< Why its code is missing or incomplete.
  Program program;
};

/// Host code that leads to launches.
struct HostProgram {
  std::string function;
  Program program;
};

/// The host code around a kernel's launches, lowered on demand.
struct Launchers {
  using Lazy = std::function<const HostProgram&()>;

  std::vector<Lazy> outermost;  ///< The callers that know most.
  std::vector<Lazy> innermost;  ///< The functions that name the kernel, for when no caller gets there.
};

}  // namespace smemlint::ir
