#pragma once

#include <optional>

#include "smemlint/ir/ledger.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/model/finding.h"
#include "smemlint/model/parse_options.h"

namespace smemlint {

/// What the file around an embedded program, such as Python's, does with a kernel.
struct OuterUse {
  struct Launch {
    Location where;
    std::optional<Dim3> block;
    std::optional<std::uint32_t> dynamicBytes;
  };

  std::string kernel;  ///< Or an instantiation. Empty for all.
  std::vector<Launch> launches;
  std::vector<ir::LedgerEntry> ledger;  ///< What was not understood.
};

struct Request {
  ParseOptions parse;
  std::set<std::string> rules;                   ///< Ids of the enabled rules.
  std::optional<Dim3> blockDim;                  ///< For kernels whose launch does not settle it.
  std::map<std::string, StatedLaunch> launches;  ///< By kernel or instantiation; a block wins over blockDim.
  std::vector<OuterUse> outerUses;
  /// Text around an embedded program that may define a macro which the program tests. No finding is then more
  /// than a note.
  std::optional<Remark> unknownMacro;
  bool writesFixes = true;
  bool proves = true;
  bool dumpIr = false;
  bool dumpCommand = false;
  bool usage = false;
  bool pictures = false;
  bool reproducers = false;
};

}  // namespace smemlint
