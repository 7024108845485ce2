#pragma once

#include "smemlint/cli/values.h"
#include "smemlint/driver/workers.h"

namespace smemlint::cli {

enum class Format : std::uint8_t { Text, Json, Sarif, Github, Gitlab, Html };

/// The command line. Paths are as the user wrote them.
struct Options {
  std::string reply;  ///< The output of --help or --version.
  bool listRules = false;
  std::string explain;
  bool lsp = false;

  std::vector<std::string> paths;
  std::string standardInput;  ///< The absolute path given to standard input, if read.
  Texts unsaved;              ///< Texts that override files on disk.
  std::string changed;
  bool hook = false;
  std::vector<std::string> exclude;
  std::string database;
  project::CompilerFlags flags;
  std::optional<Dim3> blockDim;
  RuleChoice rules;
  std::string config;
  bool noConfig = false;
  bool noInference = false;
  bool init = false;

  Format format = Format::Text;
  std::string output;
  std::optional<bool> color;  ///< Unset: colour only on a terminal.
  bool quiet = false;
  std::optional<bool> strict;      ///< Unset: as configured.
  std::optional<Severity> failOn;  ///< Unset: as configured.
  bool statistics = false;
  bool kernels = false;
  bool baselineNotes = false;
  std::string baseline;
  bool noBaseline = false;
  std::string writeBaseline;
  bool dumpIr = false;
  bool dumpScenarios = false;
  bool dumpCommand = false;
  bool usage = false;
  std::string reproduce;

  bool fix = false;
  bool diff = false;
  bool unsafeFixes = false;

  driver::Shard shard;
  driver::WorkerOptions workers;
  LoweringLimits limits;
  std::string cacheFolder;  ///< Absolute; empty for none.
};

/// `arguments` excludes the program name. Throws an InputError on bad usage.
Options parseOptions(std::span<const std::string> arguments, const std::string& directory);

}  // namespace smemlint::cli
