#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/cache/ir_digest.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"
#include "smemlint/support/cache_entry.h"

namespace smemlint::cache {

/// What the analysis of one kernel gives.
struct KernelOutcome {
  KernelResult result;
  std::uint64_t dynamicAlignment = 1;
  std::vector<Finding> findings;  ///< With repairs, and no fixes yet.
};

/// The outcomes of a file's kernels in its last versions. One with findings holds only while its lines stay
/// where they are, since their words name them.
class KernelStore {
 public:
  explicit KernelStore(const Request& request);

  /// Calls `analyze` unless the kernel's IR and the host code that it looked at are as they were. `task` is
  /// the bytes of all else that the analysis is given.
  KernelOutcome obtain(const ir::Kernel& kernel, const ir::Launchers& launchers, const std::string& task,
                       bool proves, llvm::function_ref<KernelOutcome(const ir::Launchers&)> analyze);
  void save();

 private:
  struct Record {
    std::string key;
    bool proves = false;
    std::vector<std::pair<std::uint32_t, std::string>> hosts;  ///< The hash of each launcher that was used.
    std::string onlyAt;     ///< The digest of the lines of the kernel and of those, if it has findings.
    KernelOutcome outcome;  ///< If not, its places are positions in those lines.
  };

  [[nodiscard]] std::string digestOfLines(const std::vector<const IrDigest*>& digests) const;
  const IrDigest& digestOfHost(const ir::HostProgram& host);

  const Request& request_;
  Checkout checkout_;
  CacheEntry entry_;
  std::multimap<std::string, Record> earlier_;
  std::vector<Record> current_;
  std::size_t kernels_ = 0;
  bool hasNews_ = false;
  std::map<const ir::HostProgram*, IrDigest> hosts_;
};

}  // namespace smemlint::cache
