#pragma once

#include <map>

#include "smemlint/project/compiler_flags.h"

namespace smemlint::project {

struct CompileCommand {
  std::string file;  ///< Canonical.
  std::string directory;
  std::vector<std::string> arguments;
};

/// A compile_commands.json; its commands are never run.
class CompileDatabase {
 public:
  /// `path` is the file or its folder. load() and parse() throw an InputError.
  static CompileDatabase load(std::string path);
  static CompileDatabase parse(std::string_view json, const std::string& path);

  /// Rewrites the paths to `root` if the database was made for another checkout.
  void moveTo(const std::string& root);
  [[nodiscard]] const std::string& path() const { return path_; }
  /// A warning about the database; usually empty.
  [[nodiscard]] const std::string& warning() const { return warning_; }

  /// The CUDA commands, by file.
  [[nodiscard]] const std::map<std::string, std::vector<CompileCommand>>& commands() const {
    return commands_;
  }

  [[nodiscard]] bool empty() const { return commands_.empty() && hostCommands_.empty(); }
  /// Returns any entry's file. Throws an InputError if there is none.
  [[nodiscard]] const std::string& someFile() const;

  /// The flags of the file's commands, else of the entry with the nearest path. A non-CUDA entry gives only
  /// include paths and macros.
  [[nodiscard]] std::vector<CompilerFlags> flagsFor(const std::string& file) const;

 private:
  [[nodiscard]] std::string moved(const std::string& path) const;
  [[nodiscard]] CompilerFlags moved(CompilerFlags flags) const;

  std::string path_;
  std::string warning_;
  std::string formerRoot_;  ///< Empty unless moveTo() rewrote the paths.
  std::string root_;
  std::map<std::string, std::vector<CompileCommand>> commands_;
  std::map<std::string, std::vector<CompileCommand>> hostCommands_;
};

/// Looks for a database in a file's ancestor folders and their `build` folders.
class DatabaseFinder {
 public:
  /// Prefers a database with CUDA entries to a nearer one without. May return null.
  const CompileDatabase* find(std::string_view file);
  [[nodiscard]] std::vector<const CompileDatabase*> found() const;

 private:
  std::map<std::string, std::optional<CompileDatabase>> byPath_;
};

}  // namespace smemlint::project
