#pragma once

#include <map>
#include <vector>

#include "generate.h"
#include "item.h"

namespace smemlint::audit {

/// Turns the points of the line table into the source text that they stand for.
class Places {
 public:
  explicit Places(const SourceTexts& sources) : sources_(sources) {}

  /// The innermost point in the user's code on the way to this one. Each inlined call has its own.
  [[nodiscard]] const llvm::DILocation* userPoint(const llvm::DILocation* point) const;
  /// See Item::path.
  std::vector<Place> pathTo(const llvm::DILocation* point);
  /// See Testimony::functions.
  [[nodiscard]] std::vector<Location> functions() const;

 private:
  using PlaceByPoint = std::map<std::pair<unsigned, unsigned>, Place>;

  [[nodiscard]] const clang::FunctionDecl* functionAt(const llvm::DILocation& point) const;
  Place placeOf(const llvm::DILocation& point, bool callsDestructor);

  const SourceTexts& sources_;
  std::map<const clang::FunctionDecl*, PlaceByPoint> places_;
};

}  // namespace smemlint::audit
