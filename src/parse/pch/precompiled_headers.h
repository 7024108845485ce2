#pragma once

#include "../command_line.h"
#include "../file_system.h"
#include "smemlint/parse/compiler.h"
#include "smemlint/parse/parsed.h"

/// All that a parse knows of this folder.
namespace smemlint::parse {

/// The precompiled headers under one parse: the prelude, the libraries that the file includes, and the
/// project's headers that it starts with. The libraries come ahead of the file, and the parse must show that
/// to be harmless.
class PrecompiledHeaders {
 public:
  virtual ~PrecompiledHeaders() = default;

  /// Has a compiler that has loaded them go on as if it had just read the project's headers.
  virtual PreambleDeclarations resume(clang::CompilerInstance& compiler, PreprocessorRecord& record) = 0;
  /// Whether the file's macros have met those of a library that came too early.
  [[nodiscard]] virtual bool conflict() const = 0;
  /// Whether the file has yet to include one of the libraries.
  [[nodiscard]] virtual bool areAhead() const = 0;
  /// The libraries that the file has included before anything went wrong.
  [[nodiscard]] virtual const std::set<std::string>& harmlessLibraries() const = 0;
};

struct PchRequest {
  const ParseOptions& options;
  const CommandLine& command;
  Bodies bodies = Bodies::All;
  std::optional<std::set<std::string>> libraries;  ///< By default, all that the file seems to include.
  bool allowsPreamble = true;
};

/// Has a compiler that is about to start load precompiled headers, from the cache or made now. They must
/// outlive it. Null if there can be none.
std::unique_ptr<PrecompiledHeaders> usePrecompiledHeaders(clang::CompilerInstance& compiler,
                                                          SourceFiles& files, const PchRequest& request);

}  // namespace smemlint::parse
