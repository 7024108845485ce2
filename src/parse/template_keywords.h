#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>
#include <string>

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// Injects the `template` keywords that nvcc does not need, as in `view.get<0>()`, into the token stream.
class TemplateKeywords {
 public:
  static bool mayExplain(unsigned diagnostic);

  /// If the error's line names a member template, records where its file needs `template`. True if any is
  /// new.
  bool addFor(const clang::SourceManager& sources, clang::SourceLocation error);

  [[nodiscard]] bool empty() const { return offsets_.empty(); }
  void supplyTo(clang::Preprocessor& preprocessor) const;

 private:
  std::map<std::string, std::set<unsigned>> offsets_;  ///< Offsets of `.`, `->` or `::`, by file.
};

}  // namespace smemlint::parse
