#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "smemlint/ir/ledger.h"
#include "smemlint/model/finding.h"
#include "smemlint/model/usage.h"

namespace smemlint {

enum class Verdict : std::uint8_t { Flagged, Proved, Checked, Skipped };

/// Said of a kernel that `losesStep`.
inline constexpr std::string_view kLostStep =
    "a divergent barrier puts its threads out of step, so what follows is not examined in full";

/// A kernel, an instantiation, or a device function that no kernel reaches.
struct KernelResult {
  std::string name;
  Location where;
  bool deviceFunction = false;
  bool guessed = false;     ///< A template that the file does not instantiate.
  bool usesShared = false;  ///< Or a barrier.
  bool usesMasks = false;
  std::uint64_t staticSharedBytes = 0;
  /// The prover has succeeded, or there was nothing to prove. The ledger may still stand against it.
  bool hasProof = false;
  std::vector<ir::LedgerEntry> ledger;
  std::string reason;
  bool losesStep = false;      ///< A divergent barrier keeps a part of it from being examined.
  std::optional<Usage> usage;  ///< On request, if it takes any shared memory.

  /// The one place that decides it. Triage adds the alarms to the ledger.
  [[nodiscard]] Verdict verdict() const;
  /// The ledger as users see it.
  [[nodiscard]] std::vector<Remark> assumptions() const;

  [[nodiscard]] bool owns(const Finding& finding) const {
    return finding.kernel == name && finding.kernelWhere == where;
  }
};

struct FileResult {
  /// One list for all kernels; instantiations and callers repeat a finding.
  std::vector<Finding> findings;
  std::vector<KernelResult> kernels;
  std::vector<Remark> compileErrors;       ///< Outside system headers.
  std::vector<Remark> missingHeaders;      ///< At the #include; the message is the name as written.
  std::vector<Remark> notices;             ///< On what was left out of the check.
  std::vector<std::string> includedFiles;  ///< Absolute; without system headers.
  /// The xxh3 of the bytes that were read from the file and from each of those.
  std::vector<std::pair<std::string, std::uint64_t>> digests;
  /// Headers that are checked through the file, and whose device templates it has no use for.
  std::vector<std::string> idleHeaders;
  bool errorsBearOnKernels = false;  ///< A compile error may have changed a kernel or its launch.
  bool hasDeviceCode = true;
  std::string failure;  ///< Why the file could not be parsed at all.
  std::string dump;     ///< The IR or the Clang command, on request.
};

}  // namespace smemlint
