#pragma once

#include "smemlint/cache/checkout.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"
#include "smemlint/support/cache_entry.h"
#include "smemlint/support/file_dependencies.h"

namespace smemlint::cache {

/// The place in the cache for the result of one request.
class StoredResult {
 public:
  /// `command` is all that Clang is told.
  StoredResult(const Request& request, const std::vector<std::string>& command);

  /// Nothing unless all that the analysis asked of the disk has the same answer now.
  std::optional<FileResult> load();
  void store(const FileResult& result, const FileDependencies& dependencies);

 private:
  Checkout checkout_;
  CacheEntry entry_;
};

}  // namespace smemlint::cache
