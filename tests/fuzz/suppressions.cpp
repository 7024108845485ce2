#include "smemlint/triage/suppressions.h"

#include "fuzz.h"
#include "smemlint/support/sources.h"

void smemlint::test::fuzz(std::string_view text) {
  const std::vector<std::string> lines = splitLines(text);
  const triage::Suppressions suppressions(lines);
  const bool marked = text.find("NOLINT") != std::string::npos;
  for (std::uint32_t line = 1; line <= lines.size(); ++line)
    require(!suppressions.covers(line, "shared-race") || marked);
  require(!suppressions.covers(lines.size() + 2, "shared-race"));
}
