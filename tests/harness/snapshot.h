#pragma once

#include <string>
#include <string_view>

#include "harness/workspace.h"

namespace smemlint::test {

/// All that a run said: its text report, then each kernel's verdict from its JSON report.
std::string snapshotOf(const Outcome& run, const Json& report);

/// The stored snapshot of a program of testdata/. Under tools/refresh-snapshots, `current` is stored first.
std::string storedSnapshot(std::string_view program, const std::string& current);

}  // namespace smemlint::test
