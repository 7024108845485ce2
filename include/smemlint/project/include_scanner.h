#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>

#include "smemlint/support/sources.h"

namespace smemlint::project {

/// A file's transitive includes. The IncludeScanner owns the strings.
struct Includes {
  std::set<std::string_view> files;    ///< Canonical.
  std::set<std::string_view> names;    ///< Header names as written.
  std::set<std::string_view> unfound;  ///< Names that resolve to no file.
  bool hasMacroInclude = false;        ///< Some file has an `#include MACRO`.
};

/// What flags in Clang's spelling say of headers.
struct SearchPath {
  std::vector<std::string> folders;
  std::vector<std::string> libraries;  ///< System folders outside the project.
  std::vector<std::string> names;      ///< Headers named by -include or by a -D value.
};

SearchPath searchPathOf(std::span<const std::string> flags, const std::string& root);

/// Scans #include lines without preprocessing. Over-approximates: ignores #if, and follows a name into every
/// folder that has it.
class IncludeScanner {
 public:
  struct Include {
    std::string name;
    bool isAngled = false;

    auto operator<=>(const Include&) const = default;
  };

  explicit IncludeScanner(const Texts& unsaved) : unsaved_(unsaved) {}

  /// `flags` are in Clang's spelling. System folders count only within `root`, where they can change.
  void scan(const std::string& file, std::span<const std::string> flags, const std::string& root,
            Includes& includes);

  [[nodiscard]] std::vector<std::string> files() const;
  const std::vector<Include>& includesIn(const std::string& file) { return directivesOf(file).includes; }
  /// The path of the header `name` in `folder`; empty if it is not there.
  std::string fileIn(std::string_view folder, std::string_view name);

 private:
  struct Directives {
    std::vector<Include> includes;
    bool hasMacroInclude = false;
  };

  struct Header {
    std::string path;  ///< Symlinks stay unresolved, for relative includes.
    std::string canonical;
  };

  /// One file's includes, resolved against one search path.
  struct DirectIncludes {
    std::vector<const Header*> found;
    std::vector<std::string_view> unfound;
  };

  const Directives& directivesOf(const std::string& file);
  DirectIncludes resolve(std::span<const Include> includes, const std::string& includer,
                         const std::vector<std::string>& folders);
  const Header* lookUp(std::string_view name, std::string_view folder);

  const Texts& unsaved_;
  std::map<std::string, Directives> directives_;
  std::map<std::string, Header> found_;
  std::map<std::vector<std::string>, std::map<std::string, DirectIncludes>> edges_;
  std::set<std::vector<Include>> includesOfFlags_;
};

/// From a header to the files that may include it.
class IncluderIndex {
 public:
  void add(const std::string& file, const Includes& includes);

  /// The files that include `header`, or have an unresolved name that could mean it.
  [[nodiscard]] std::set<std::string> includersOf(const std::string& header) const;
  /// The files with an `#include MACRO`.
  [[nodiscard]] const std::set<std::string>& open() const { return open_; }

 private:
  std::set<std::string> files_;
  std::set<std::string> open_;
  std::map<std::string_view, std::vector<const std::string*>> byFile_;
  /// Includers by file name, then by the full name as written.
  std::map<std::string_view, std::map<std::string_view, std::vector<const std::string*>>> byUnfoundName_;
};

}  // namespace smemlint::project
