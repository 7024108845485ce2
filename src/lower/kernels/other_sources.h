#pragma once

#include <deque>

#include "launchers.h"
#include "smemlint/parse/report.h"

namespace smemlint::lower {

/// The launches of a file's kernels, and the calls of its launchers, in ParseOptions::otherSources.
class OtherSources {
 public:
  using Function = CallGraph::Function;

  /// Parses each source, and keeps only the IR of the host code that uses a function of `file`.
  OtherSources(FileContext& file, const ParseOptions& options, ParseReport& report);

  /// Adds what other files do to the launchers that `kernel` has in its own. `outermost` are the functions
  /// behind `launchers.outermost`.
  void complete(const FunctionDecl& kernel, ArrayRef<Function> outermost, ir::KernelCallers& launchers,
                ir::Ledger& ledger);

 private:
  /// A call's constant arguments, by index into Program::params.
  using Arguments = std::vector<std::optional<std::int64_t>>;

  /// How other files use one function.
  struct Uses {
    ir::KernelCallers launchers;          ///< Of a kernel.
    ir::Ledger ledger;                    ///< The launches of a kernel that are not followed.
    std::map<Arguments, Location> calls;  ///< Of a launcher.
    bool hasUnseenCalls = false;
  };

  void read(const ParsedFile& parsed, const ParseOptions& options,
            const std::map<std::string, Function>& wanted);
  void keepLaunches(const ir::KernelCallers& found, Uses& uses);
  static void noteCalls(const ir::KernelCallers& found, Uses& uses);
  std::vector<ir::KernelCallers::Lazy> withArguments(const ir::HostProgram& launcher, const Uses& uses);

  FileContext& file_;
  const ParseOptions& options_;
  std::map<Function, Uses> uses_;
  std::deque<ir::HostProgram> programs_;
  std::map<const ir::HostProgram*, std::vector<ir::KernelCallers::Lazy>> bound_;
};

}  // namespace smemlint::lower
