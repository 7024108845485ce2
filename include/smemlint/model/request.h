#pragma once

#include "smemlint/ir/ledger.h"
#include "smemlint/ir/stated_launch.h"
#include "smemlint/model/finding.h"
#include "smemlint/model/parse_options.h"

namespace smemlint {

/// How a file that embeds CUDA, such as a Python script, uses a kernel.
struct EmbeddedKernelUse {
  struct Launch {
    Location where;
    std::optional<Dim3> block;
    std::optional<std::uint32_t> dynamicBytes;
  };

  std::string kernel;  ///< A kernel or instantiation; empty for all.
  std::vector<Launch> launches;
  std::vector<ir::LedgerEntry> ledger;  ///< What was not understood in the embedding file.
};

struct AnalysisRequest {
  ParseOptions parse;
  std::set<std::string> rules;
  std::optional<Dim3> blockDim;  ///< The default when a launch gives no block shape.
  /// Configured launches by kernel name; their block shapes override blockDim.
  std::map<std::string, UserLaunch> launches;
  std::vector<EmbeddedKernelUse> outerUses;
  /// Where the embedding script may define a macro that the CUDA code tests. If set, all findings are notes.
  std::optional<LocatedMessage> unknownMacro;
  bool triesSwitches = false;  ///< Also check the kernels that only other values of macros compile.
  bool writesFixes = true;
  bool proves = true;
  bool dumpIr = false;
  bool dumpScenarios = false;
  bool dumpCommand = false;
  bool usage = false;
  bool pictures = false;
  bool reproducers = false;
};

}  // namespace smemlint
