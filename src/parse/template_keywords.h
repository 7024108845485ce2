#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>
#include <string>

namespace clang {
class Preprocessor;
}  // namespace clang

namespace smemlint::parse {

/// nvcc needs no `template` in `view.get<0>()`. These are the places after which Clang is to read one. They
/// go into the stream of tokens, so that no text moves.
class TemplateKeywords {
 public:
  static bool mayBeLackedBy(unsigned diagnostic);

  /// If the line of such an error names a member template, adds the places where its file uses one. Returns
  /// whether any is new.
  bool addFor(const clang::SourceManager& sources, clang::SourceLocation error);

  [[nodiscard]] bool empty() const { return offsets_.empty(); }
  void supplyTo(clang::Preprocessor& preprocessor) const;

 private:
  std::map<std::string, std::set<unsigned>> offsets_;  ///< Of a `.`, `->` or `::`, by file.
};

}  // namespace smemlint::parse
