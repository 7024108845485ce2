#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/cache/checkout.h"
#include "smemlint/ir/unit.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"
#include "smemlint/support/cache_entry.h"

namespace smemlint::cache {

/// A hash of IR that survives moving source lines, as long as their order stays.
struct IrDigest {
  using Line = std::pair<std::string, std::uint32_t>;

  std::string hash;
  std::vector<Line> lines;  ///< The source lines that the IR refers to, sorted.
};

struct KernelOutcome {
  KernelResult result;
  std::uint64_t dynamicAlignment = 1;
  std::vector<Finding> findings;  ///< Their repairs are not yet turned into text edits.
  std::string scenarios;
  bool restsOnCallers = false;  ///< Launches or calls in other files could change it.
};

/// Caches each kernel's outcome across edits of a file.
class KernelStore {
 public:
  explicit KernelStore(const AnalysisRequest& request);

  /// Returns the outcome cached for this IR, host code and settings (`task`); else calls `analyze`.
  KernelOutcome obtain(const ir::Kernel& kernel, const ir::KernelCallers& launchers, const std::string& task,
                       bool proves, llvm::function_ref<KernelOutcome(const ir::KernelCallers&)> analyze);
  void save();

 private:
  struct StoredOutcome {
    std::string key;
    bool proves = false;
    std::vector<std::pair<std::uint32_t, std::string>> hosts;  ///< Index and hash of each host caller used.
    std::string onlyAt;     ///< If there are findings, the hash of the line numbers they are valid for.
    KernelOutcome outcome;  ///< If it has no findings, lines are stored as indices into IrDigest::lines.
  };

  [[nodiscard]] std::string digestOfLines(const std::vector<const IrDigest*>& digests) const;
  const IrDigest& digestOfHost(const ir::HostProgram& host);

  const AnalysisRequest& request_;
  RepositoryRoot checkout_;
  CacheEntry entry_;
  std::multimap<std::string, StoredOutcome> earlier_;
  std::vector<StoredOutcome> current_;
  std::size_t kernels_ = 0;
  bool hasNews_ = false;
  std::map<const ir::HostProgram*, IrDigest> hosts_;
};

}  // namespace smemlint::cache
