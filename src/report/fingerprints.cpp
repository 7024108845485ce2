#include "smemlint/report/fingerprints.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <map>

#include "smemlint/triage/identity.h"

namespace smemlint::report {

std::vector<std::string> fingerprints(const std::vector<Finding>& findings, const Context& context) {
  std::vector<std::string> result;
  std::map<triage::Identity, unsigned> occurrences;
  for (const Finding& finding : findings) {
    const triage::Identity identity = triage::identify(finding, context.directory, context.sources);
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}", identity.file, identity.rule, identity.code, occurrences[identity]++);
    result.push_back(fmt::format("{:016x}", llvm::xxh3_64bits(key)));
  }
  return result;
}

}  // namespace smemlint::report
