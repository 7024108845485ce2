#pragma once

#include "checkout.h"
#include "smemlint/analysis/analyze.h"
#include "smemlint/support/cache_entry.h"
#include "smemlint/support/file_dependencies.h"

namespace smemlint::analysis {

/// The place in the cache for the result of one request.
class StoredResult {
 public:
  explicit StoredResult(const Request& request);

  /// Nothing unless all that the analysis asked of the disk has the same answer now.
  std::optional<FileResult> load();
  void store(const FileResult& result, const FileDependencies& dependencies);

 private:
  Checkout checkout_;
  CacheEntry entry_;
};

}  // namespace smemlint::analysis
