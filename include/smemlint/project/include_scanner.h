#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/support/sources.h"

namespace smemlint::project {

/// What a file may include or test for, directly or not. The texts live as long as the scanner.
struct Includes {
  std::set<std::string_view> files;    ///< Canonical.
  std::set<std::string_view> names;    ///< As they are spelled.
  std::set<std::string_view> unfound;  ///< Those that lead to no file.
  bool isOpen = false;                 ///< A macro names a header, which could be any file.
};

/// Reads #include lines, at a tiny part of the cost of preprocessing. It errs only towards too much: it
/// ignores conditions, and follows a name into every folder that has it.
class IncludeScanner {
 public:
  explicit IncludeScanner(const Texts& unsaved) : unsaved_(unsaved) {}

  /// `flags` are in Clang's spelling. System folders count only within `root`, where they can change.
  void scan(const std::string& file, std::span<const std::string> flags, const std::string& root,
            Includes& includes);

  /// Every file that has been read so far.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  struct Directives {
    std::vector<std::string> names;
    bool isOpen = false;
  };

  struct Found {
    std::string path;  ///< A link keeps its name, since its includes start at its own folder.
    std::string canonical;
  };

  /// Where the names of one file lead, with one list of folders.
  struct Edges {
    std::vector<const Found*> found;
    std::vector<std::string_view> unfound;
  };

  const Directives& directivesOf(const std::string& file);
  Edges resolve(std::span<const std::string> names, const std::string& includer,
                const std::vector<std::string>& folders);
  /// Null if the folder has no file of that name.
  const Found* lookUp(std::string_view name, std::string_view folder);

  const Texts& unsaved_;
  std::map<std::string, Directives> directives_;
  std::map<std::string, Found> found_;
  std::map<std::vector<std::string>, std::map<std::string, Edges>> edges_;
  std::set<std::vector<std::string>> namesOfFlags_;
};

/// From a header to the files that may include it.
class IncluderIndex {
 public:
  void add(const std::string& file, const Includes& includes);

  /// Those that lead to it, or spell a name that could mean it with the right include folder.
  [[nodiscard]] std::set<std::string> includersOf(const std::string& header) const;
  /// Those in which a macro names a header.
  [[nodiscard]] const std::set<std::string>& open() const { return open_; }

 private:
  std::set<std::string> files_;
  std::set<std::string> open_;
  std::map<std::string_view, std::vector<const std::string*>> byFile_;
  /// By the last part of the name, and then by all of it.
  std::map<std::string_view, std::map<std::string_view, std::vector<const std::string*>>> byUnfoundName_;
};

}  // namespace smemlint::project
