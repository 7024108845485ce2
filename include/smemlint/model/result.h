#pragma once

#include "smemlint/ir/ledger.h"
#include "smemlint/model/finding.h"
#include "smemlint/model/other_builds.h"
#include "smemlint/model/usage.h"

namespace smemlint {

enum class Verdict : std::uint8_t { Flagged, Proved, Checked, Skipped };

/// The reason shown when a divergent barrier hid part of a kernel from analysis.
inline constexpr std::string_view kLostStep =
    "a divergent barrier puts its threads out of step, so what follows is not examined in full";

/// A kernel, an instantiation, or a device function that no kernel reaches.
struct KernelResult {
  std::string name;
  Location where;
  bool deviceFunction = false;
  bool guessed = false;     ///< A template that the file does not instantiate.
  bool usesShared = false;  ///< Uses shared memory or a barrier.
  bool usesMasks = false;
  std::uint64_t staticSharedBytes = 0;
  /// The prover succeeded or had nothing to prove. An entry in `ledger` may still prevent Verdict::Proved.
  bool hasProof = false;
  std::vector<ir::LedgerEntry> ledger;
  std::string reason;
  bool losesStep = false;                ///< A divergent barrier hid part of the kernel from analysis.
  std::optional<SharedFootprint> usage;  ///< Set if requested and the kernel has shared memory.

  /// Derives the verdict from `ledger`, which lists assumptions, analysis limits and reported findings.
  [[nodiscard]] Verdict verdict() const;
  /// The entries of `ledger` other than reported findings.
  [[nodiscard]] std::vector<LocatedMessage> assumptions() const;
  /// The shared accesses and barriers that no run has reached and no proof covers.
  [[nodiscard]] std::vector<Location> unreached() const;

  [[nodiscard]] bool owns(const Finding& finding) const {
    return finding.kernel == name && finding.kernelWhere == where;
  }
};

struct FileResult {
  /// All kernels' findings, with duplicates.
  std::vector<Finding> findings;
  std::vector<KernelResult> kernels;
  std::vector<LocatedMessage> compileErrors;   ///< Errors outside system headers.
  std::vector<LocatedMessage> missingHeaders;  ///< At the #include; the message is the name as written.
  std::vector<LocatedMessage> notices;         ///< What was left out of the check.
  std::vector<std::string> includedFiles;      ///< Absolute paths of non-system headers.
  /// The xxh3 hash of the file and of each included file.
  std::vector<std::pair<std::string, std::uint64_t>> digests;
  /// Headers checked through this file whose device templates it never uses.
  std::vector<std::string> idleHeaders;
  OtherBuilds otherBuilds;
  /// Kernels with no launch in the file, and launchers whose arguments decide a result.
  std::vector<std::string> wantedKernels;
  std::vector<std::string> wantedLaunchers;
  bool errorsBearOnKernels = false;  ///< A compile error may affect a kernel or launch.
  bool hasDeviceCode = true;
  std::string failure;  ///< Why the file could not be parsed at all.
  std::string dump;     ///< The IR or the Clang command, on request.
};

}  // namespace smemlint
