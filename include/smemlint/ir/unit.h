#pragma once

#include <functional>

#include "smemlint/ir/ledger.h"
#include "smemlint/ir/program.h"

namespace smemlint::ir {

/// A kernel, an instantiation, or a device function that no kernel reaches.
struct Kernel {
  enum class TemplateArguments : std::uint8_t { Given, GuessedTypes, GuessedValues };

  /// A kernel's rank among its template's instantiations, sorted by name.
  struct InstantiationRank {
    std::uint32_t rank = 0;
    std::uint32_t size = 1;
  };

  std::uint32_t id = 0;  ///< Counts from 1.
  std::string name;      ///< Includes template arguments.
  std::string plainName;
  std::string configuredName;  ///< The configuration's name for this instantiation, if any.
  Location where;
  bool deviceFunction = false;
  bool spareHelper = false;  ///< An inline function in a header that this file's kernels do not use.
  TemplateArguments templateArguments = TemplateArguments::Given;
  InstantiationRank family;
  std::uint32_t launchBounds = 0;
  std::optional<Dim3> fixedBlock;  ///< The block shape that the declaration requires.
  std::optional<Dim3> fixedCluster;
  Dim3 gridUnit;  ///< The cluster shape if launches count their grid in clusters, else 1x1x1.
  Ledger ledger;  ///< Gaps and assumptions from lowering that no instruction records.
  Program program;
};

/// A lowered host function that leads to launches.
struct HostProgram {
  std::string function;
  Location where;
  std::string refusal;  ///< Why `program` is missing or unfaithful to the source.
  Program program;
};

/// The host functions that launch a kernel, directly or not, lowered on demand.
struct KernelCallers {
  using Lazy = std::function<const HostProgram&()>;

  std::vector<Lazy> outermost;  ///< The top-level callers, which have the most context.
  /// Intermediate callers that may also be called through a pointer, by a library, or by unparsed code.
  std::vector<Lazy> sideEntries;
  std::vector<Lazy> innermost;    ///< The functions that name the kernel.
  bool giveDynamicBytes = false;  ///< Some launch passes a non-zero dynamic shared size.
  /// The names by which other files can add to these: the kernel's own if nothing launches it, or else those
  /// of its launchers.
  std::vector<std::string> externalNames;
};

}  // namespace smemlint::ir
