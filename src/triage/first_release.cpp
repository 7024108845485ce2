#include "smemlint/triage/baseline.h"

#include "smemlint/triage/code_text.h"

/// Reads what users stored with the first release. Its baseline entries know only their line, and it placed a
/// finding on the line in a library, where today's sits on the user's call.
namespace smemlint::triage {

bool Baseline::takeLine(const Finding& finding, Sources& sources) {
  return takeLineAt(finding, finding.where, sources);
}

bool Baseline::takeOrigin(const Finding& finding, Sources& sources) {
  const std::pair key(placeOf(finding.origin), std::string(familyOf(finding)));
  if (finding.origin.valid() && !takenOrigins_.contains(key) && takeLineAt(finding, finding.origin, sources))
    takenOrigins_.insert(key);
  return takenOrigins_.contains(key);
}

bool Baseline::takeLineAt(const Finding& finding, const Location& where, Sources& sources) {
  const std::string line = withoutBlanks(identify(finding.rule, where, root_, sources).code);
  return takeIf(finding, where, [&](const Entry& entry) {
    return entry.statement.empty() && withoutBlanks(entry.line.code) == line;
  });
}

}  // namespace smemlint::triage
