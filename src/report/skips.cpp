#include "smemlint/report/skips.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "smemlint/support/text.h"

namespace smemlint::report {

std::vector<Skip> skipsOf(const triage::Report& report) {
  struct Group {
    std::set<std::string_view> names;
    bool failsRun = false;
  };
  std::map<std::pair<Location, std::string_view>, Group> groups;
  for (const KernelResult& kernel : report.kernels) {
    if (kernel.verdict() == Verdict::Skipped) groups[{kernel.where, kernel.reason}].names.insert(kernel.name);
  }
  // A kernel that one file skips is listed as flagged if another file has a finding in it.
  for (const KernelResult& kernel : report.failingSkips) {
    Group& group = groups[{kernel.where, kernel.reason}];
    group.names.insert(kernel.name);
    group.failsRun = true;
  }
  std::vector<Skip> skips;
  for (const auto& [key, group] : groups) {
    const std::string name(*group.names.begin());
    const std::size_t more = group.names.size() - 1;
    const std::string others = more > 0 ? " and " + counted(more, "more instantiation") : "";
    skips.push_back({key.first, name, fmt::format("'{}'{}: {}", name, others, key.second), group.failsRun});
  }
  return skips;
}

}  // namespace smemlint::report
