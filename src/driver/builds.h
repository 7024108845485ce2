#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "smemlint/driver/workers.h"

namespace smemlint::driver {

/// One set of flags for a file, and the result under those flags.
struct BuildResult {
  ParseOptions options;
  FileResult result;
};

void addResult(FileResult& all, const FileResult& result);

/// Drops kernels, with their findings.
void dropKernels(FileResult& result, llvm::function_ref<bool(const KernelResult&)> isDropped);

/// Merges the results. A finding that some builds lack gets a note with its build's flags.
FileResult mergeBuilds(std::vector<BuildResult> builds);

/// Analyses a file for each architecture that changes a kernel, and with each macro that a kernel needs.
FileResult analyzeAllBuilds(const AnalysisRequest& request, const Analyzer& analyze);

/// Analyses the CUDA programs in a Python file's strings. Locations refer to that file.
FileResult analyzePython(const AnalysisRequest& request, const Analyzer& analyze);

}  // namespace smemlint::driver
