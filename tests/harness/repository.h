#pragma once

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "harness/workspace.h"
#include "smemlint/support/programs.h"

namespace smemlint::test {

/// A workspace under Git.
class Repository : public Workspace {
 public:
  Repository() { git({"init"}); }

  void commit(const std::string& folder = ".") const {
    git({"-C", folder, "add", "."});
    git({"-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m",
         "Change"});
  }

  /// The errors and warnings, as "file:line rule".
  [[nodiscard]] Strings findings(Strings arguments) const {
    arguments.insert(arguments.begin(), "--format=json");
    Strings result;
    for (const Json& finding : Json::parse(smemlint(arguments).out)["findings"].items()) {
      if (finding["severity"].text() != "note")
        result.push_back(fmt::format("{}:{} {}", finding["file"].text(), finding["line"].number(),
                                     finding["rule"].text()));
    }
    return result;
  }

  void git(const Strings& arguments) const {
    Strings command{"env", "-uGIT_DIR", "-uGIT_INDEX_FILE", "git", "-C", root()};
    llvm::append_range(command, arguments);
    if (const ProgramOutcome outcome = runProgram(command); !outcome.succeeded)
      throw std::runtime_error(outcome.complaint);
  }
};

}  // namespace smemlint::test
