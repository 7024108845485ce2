#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::driver {

struct CompileCommand {
  std::string file;  ///< Canonical.
  std::string directory;
  std::vector<std::string> arguments;
};

/// The CUDA entries of a compile_commands.json. They are data: nothing in them is run.
class CompileDatabase {
 public:
  /// `path` names the file or its folder. Both functions throw an InputError that names the cause.
  static CompileDatabase load(std::string path);
  static CompileDatabase parse(std::string_view json, const std::string& path);

  /// A build may compile one file several times.
  [[nodiscard]] const std::map<std::string, std::vector<CompileCommand>>& commands() const {
    return commands_;
  }

  /// The file's own commands, else the first of its nearest neighbour.
  [[nodiscard]] std::span<const CompileCommand> commandsFor(const std::string& file) const;

 private:
  std::map<std::string, std::vector<CompileCommand>> commands_;
};

/// Finds the database of a file: in its folder or one above, or in a `build` folder of one of those.
class DatabaseFinder {
 public:
  /// Null if there is none with CUDA entries.
  const CompileDatabase* find(std::string_view file);

 private:
  std::map<std::string, std::optional<CompileDatabase>> byPath_;
};

}  // namespace smemlint::driver
