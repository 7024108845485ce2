#pragma once

#include "smemlint/cache/checkout.h"
#include "smemlint/model/request.h"
#include "smemlint/model/result.h"
#include "smemlint/support/cache_entry.h"
#include "smemlint/support/file_dependencies.h"

namespace smemlint::cache {

class StoredResult {
 public:
  /// `command` is Clang's command line.
  StoredResult(const AnalysisRequest& request, const std::vector<std::string>& command);

  /// Returns the cached result if its file dependencies are unchanged.
  std::optional<FileResult> load();
  void store(const FileResult& result, const FileDependencies& dependencies);

 private:
  RepositoryRoot checkout_;
  CacheEntry entry_;
};

}  // namespace smemlint::cache
