#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/ir/dim3.h"
#include "smemlint/ir/ledger.h"
#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// A kernel, an instantiation, or a device function that no kernel reaches.
struct Kernel {
  enum class Arguments : std::uint8_t { Given, GuessedTypes, GuessedValues };

  /// Its place among the instantiations of its template, by name, so that it does not depend on their order.
  struct Family {
    std::uint32_t rank = 0;
    std::uint32_t size = 1;
  };

  std::uint32_t id = 0;  ///< From 1.
  std::string name;      ///< With template arguments.
  std::string plainName;
  std::string configuredName;  ///< As the configuration spells this instantiation, if it names it.
  Location where;
  bool deviceFunction = false;
  bool spareHelper = false;  ///< An inline function of a header, which the kernels of this file do not use.
  Arguments templateArguments = Arguments::Given;
  Family family;
  std::uint32_t launchBounds = 0;
  std::optional<Dim3> fixedBlock;  ///< The shape that its declaration demands.
  std::optional<Dim3> fixedCluster;
  Dim3 gridUnit;  ///< The blocks that a launch gets for each that it asks for.
  Ledger ledger;  ///< What the frontend knows beyond the program's own Opaque and Caveat.
  Program program;
};

/// Code that leads to launches.
struct HostProgram {
  std::string function;
  Location where;
  std::string refusal;  ///< Why its code is missing, or does not do what the source does.
  Program program;
};

/// The code around a kernel's launches, lowered on demand.
struct Launchers {
  using Lazy = std::function<const HostProgram&()>;

  std::vector<Lazy> outermost;  ///< The callers that know most.
  /// Functions on the way that may also be called unseen: through a pointer, by a library, or by lost code.
  std::vector<Lazy> sideEntries;
  std::vector<Lazy> innermost;    ///< The functions that name the kernel.
  bool giveDynamicBytes = false;  ///< Some launch is written with a size other than 0.
};

}  // namespace smemlint::ir
