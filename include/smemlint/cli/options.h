#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "smemlint/cli/values.h"
#include "smemlint/driver/workers.h"
#include "smemlint/project/compiler_flags.h"

namespace smemlint::cli {

enum class Format : std::uint8_t { Text, Json, Sarif, Github, Gitlab, Html };

/// The command line. Paths are as the user wrote them.
struct Options {
  std::string reply;  ///< The text of --help or --version; if there is one, nothing else counts.
  bool listRules = false;
  std::string explain;
  bool lsp = false;

  std::vector<std::string> paths;
  std::string standardInput;  ///< The absolute path that its text stands for; empty if it is not read.
  Texts unsaved;              ///< Read in place of their files.
  std::string changed;        ///< A revision.
  bool hook = false;
  std::vector<std::string> exclude;
  std::string database;
  project::CompilerFlags flags;
  std::optional<Dim3> blockDim;
  RuleChoice rules;
  std::string config;
  bool noConfig = false;

  Format format = Format::Text;
  std::string output;
  std::optional<bool> color;  ///< Unset: on a terminal.
  bool quiet = false;
  std::optional<bool> strict;  ///< Unset: as configured.
  std::string baseline;
  bool noBaseline = false;
  std::string writeBaseline;
  bool dumpIr = false;
  bool dumpCommand = false;
  bool usage = false;
  std::string reproduce;  ///< A folder.

  bool fix = false;
  bool diff = false;
  bool unsafeFixes = false;

  driver::Shard shard;
  driver::WorkerOptions workers;
  LoweringLimits limits;
  std::string cacheFolder;  ///< Absolute; empty for none.
};

/// `arguments` is without the program's name. Throws an InputError on bad usage.
Options parseOptions(std::span<const std::string> arguments, const std::string& directory);

}  // namespace smemlint::cli
