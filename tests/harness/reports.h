#pragma once

#include "harness/workspace.h"

namespace smemlint::test {

/// The JSON report on a file `a.cu` with that text.
inline Json reportOnSource(const std::string& source, Strings arguments = {}) {
  const Workspace workspace;
  workspace.write("a.cu", source);
  arguments.insert(arguments.begin(), {"--format=json", "a.cu"});
  return Json::parse(workspace.smemlint(arguments).out);
}

/// The first kernel of that name.
inline Json kernelNamed(const Json& report, const std::string& name) {
  for (const Json& kernel : report["kernels"].items()) {
    if (kernel["name"].text() == name) return kernel;
  }
  throw std::runtime_error("the report has no kernel " + name);
}

/// All that is said of a kernel: its reason, then its assumptions.
inline std::string accountOf(const Json& kernel) {
  std::string text = kernel["reason"].text();
  for (const Json& assumption : kernel["assumptions"].items()) text += "; " + assumption["message"].text();
  return text;
}

}  // namespace smemlint::test
