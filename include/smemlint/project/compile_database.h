#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smemlint/project/compiler_flags.h"

namespace smemlint::project {

struct CompileCommand {
  std::string file;  ///< Canonical.
  std::string directory;
  std::vector<std::string> arguments;
};

/// A compile_commands.json. Its entries are data: nothing in them is run.
class CompileDatabase {
 public:
  /// `path` names the file or its folder. Both functions throw an InputError that names the cause.
  static CompileDatabase load(std::string path);
  static CompileDatabase parse(std::string_view json, const std::string& path);

  /// If its entries are those of another copy of the tree at `root`, takes their paths to mean this copy.
  void moveTo(const std::string& root);
  [[nodiscard]] const std::string& path() const { return path_; }
  /// What the user should know before trusting it; mostly empty.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

  /// Those that compile CUDA. A build may compile one file several times.
  [[nodiscard]] const std::map<std::string, std::vector<CompileCommand>>& commands() const {
    return commands_;
  }

  [[nodiscard]] bool empty() const { return commands_.empty() && hostCommands_.empty(); }
  /// Throws an InputError if it is empty.
  [[nodiscard]] const std::string& someFile() const;

  /// Those of the file's own commands, else of its nearest neighbour. Where no CUDA is compiled, a neighbour
  /// lends only its include folders and macros.
  [[nodiscard]] std::vector<CompilerFlags> flagsFor(const std::string& file) const;

 private:
  [[nodiscard]] std::string moved(const std::string& path) const;
  [[nodiscard]] CompilerFlags moved(CompilerFlags flags) const;

  std::string path_;
  std::string doubt_;
  std::string formerRoot_;  ///< Empty unless it has been moved.
  std::string root_;
  std::map<std::string, std::vector<CompileCommand>> commands_;
  std::map<std::string, std::vector<CompileCommand>> hostCommands_;
};

/// Finds the database of a file: in its folder or one above, or in a `build` folder of one of those.
class DatabaseFinder {
 public:
  /// One with CUDA entries wins over a nearer one without. Null if there is none.
  const CompileDatabase* find(std::string_view file);
  [[nodiscard]] std::vector<const CompileDatabase*> found() const;

 private:
  std::map<std::string, std::optional<CompileDatabase>> byPath_;
};

}  // namespace smemlint::project
