#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

#include "smemlint/frontend/options.h"
#include "smemlint/ir/unit.h"

namespace smemlint::frontend {

struct Message {
  Location where;
  std::string text;
};

struct ParseReport {
  std::vector<std::string> command;  ///< Clang's, as it would be with no precompiled header.
  std::vector<Message> errors;
  std::vector<Message> missingHeaders;
  std::vector<Message> notices;
  std::vector<std::string> includedFiles;
  std::map<std::string, std::uint64_t> digests;  ///< Of the bytes of each of the user's files.
  std::vector<Message> lostKernels;              ///< The names of those whose definition did not parse.
  /// Those of `Options::headers` that have templates worth checking, while no kernel uses a function of
  /// theirs.
  std::vector<std::string> idleHeaders;
  bool errorsBearOnKernels = false;
  bool hasDeviceCode = true;
  std::string failure;
};

/// All that Clang is told, by its arguments or by the environment. Empty if there are no CUDA headers.
std::vector<std::string> clangCommand(const Options& options);

/// Clang's tree of the kernel at hand; see call_graph.h.
struct KernelSyntax;
using KernelConsumer = llvm::function_ref<void(const ir::Kernel&, const ir::Launchers&, const KernelSyntax&)>;

/// Parses a file for the device and hands over its kernels one at a time, in source order.
ParseReport translate(const Options& options, KernelConsumer consume);

}  // namespace smemlint::frontend
