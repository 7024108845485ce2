#include "smemlint/report/fingerprints.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include "smemlint/triage/baseline.h"

namespace smemlint::report {

std::string hashOf(std::string_view key) { return fmt::format("{:016x}", llvm::xxh3_64bits(key)); }

std::vector<std::string> fingerprints(const std::vector<Finding>& findings, const ReportContext& context) {
  // Hash the line where the finding arose, even inside a library, and number identical lines by location.
  // Repeats from other calls of a library line are numbered last, so that they shift no other id.
  const auto originOf = [&](std::size_t index) -> const Location& {
    return findings[index].origin.valid() ? findings[index].origin : findings[index].where;
  };
  std::map<std::pair<triage::Place, std::string_view>, unsigned> calls;
  std::vector<std::tuple<unsigned, triage::Place, std::size_t>> order;
  for (const auto [index, finding] : llvm::enumerate(findings)) {
    const triage::Place place = triage::placeOf(originOf(index));
    order.emplace_back(calls[{place, finding.rule}]++, place, index);
  }
  llvm::sort(order);

  std::vector<std::string> result(findings.size());
  std::map<triage::FindingIdentity, unsigned> occurrences;
  for (const auto& [call, place, index] : order) {
    const triage::FindingIdentity identity =
        triage::identify(findings[index].rule, originOf(index), context.directory, context.sources);
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}", identity.file, identity.rule, identity.code, occurrences[identity]++);
    result[index] = hashOf(key);
  }
  return result;
}

}  // namespace smemlint::report
