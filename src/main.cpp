#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "smemlint/analysis/analyze.h"
#include "smemlint/cli/run.h"
#include "smemlint/model/rule.h"
#include "smemlint/parse/report.h"
#include "smemlint/rules/table.h"
#include "smemlint/support/files.h"

int main(int argc, char** argv) {
  using namespace smemlint;
  llvm::raw_fd_ostream& out = llvm::outs();
  triage::ExitStatus status =
      cli::run(std::vector<std::string>(argv + 1, argv + argc), {.analyze = analysis::analyzeFile,
                                                                 .systemFolders = parse::systemFolders,
                                                                 .rules = rules::allRules(),
                                                                 .directory = canonicalPath("."),
                                                                 .out = out,
                                                                 .err = llvm::errs()});
  out.flush();
  if (out.has_error()) {
    llvm::errs() << "smemlint: error: cannot write the report: " << out.error().message() << '\n';
    out.clear_error();
    status = triage::ExitStatus::Failure;
  }
  // LLVM would turn a write error on stderr into status 1, which means findings.
  llvm::errs().clear_error();
  return static_cast<int>(status);
}
