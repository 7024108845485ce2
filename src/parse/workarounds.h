#pragma once

#include <optional>

#include "template_keywords.h"

namespace smemlint::parse {

/// What one run of Clang has found that the next must do differently. Most files need none of it.
struct Workarounds {
  bool precompiles = true;
  std::optional<std::set<std::string>> libraries;  ///< The only ones that may be precompiled.
  TemplateKeywords keywords;
  std::map<std::string, std::string> withoutAsserts;  ///< Texts of files, by path.
};

}  // namespace smemlint::parse
