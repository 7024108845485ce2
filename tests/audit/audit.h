#pragma once

#include <functional>
#include <string>
#include <vector>

#include "smemlint/ir/unit.h"
#include "smemlint/model/parse_options.h"

/// Checks the lowering against Clang's code generator: each barrier and shared access that a kernel reaches
/// there must be in the IR or in the ledger.
namespace smemlint::audit {

struct Settings {
  unsigned instantiations = 8;  ///< The most to audit of one template.
  /// For tests of the audit: changes a lowered kernel, or hides it by returning false.
  std::function<bool(ir::Kernel&)> tamper;
};

struct LocatedMessage {
  Location where;
  std::string kernel;
  std::string text;
};

struct Report {
  std::size_t audited = 0;
  std::size_t items = 0;
  std::vector<LocatedMessage>
      notAudited;  ///< One for each kernel. What could be seen of it was still checked.
  std::vector<LocatedMessage> unaccounted;
};

/// Throws an InputError if the file cannot be parsed at all.
Report auditFile(const ParseOptions& options, const Settings& settings = {});

/// A line for each remark, then one of totals.
std::string print(const Report& report);

}  // namespace smemlint::audit
