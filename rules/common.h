#pragma once

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "smemlint/facts/timing.h"
#include "smemlint/facts/wording.h"
#include "smemlint/model/rule.h"

namespace smemlint::rules {

using facts::blockName;
using facts::byteCount;
using facts::Certainty;
using facts::Event;
using facts::Hazard;
using facts::KernelFacts;
using facts::kNoView;
using facts::LaunchDescription;
using facts::lineName;
using Action = ir::Action;
using Findings = std::vector<Finding>;
using Hazards = std::vector<const Hazard*>;
using Fault = ir::BarrierFault;
using Kind = Hazard::Kind;

extern const Rule kAsyncCopyRace;
extern const Rule kBankConflict;
extern const Rule kBarrierAfterExit;
extern const Rule kBarrierDeadlock;
extern const Rule kBarrierMisuse;
extern const Rule kBrokenAssertion;
extern const Rule kClusterExit;
extern const Rule kDivergentBarrier;
extern const Rule kDuplicateShared;
extern const Rule kExternSharedAlias;
extern const Rule kGlobalRace;
extern const Rule kLaunchSharedSize;
extern const Rule kMisalignedShared;
extern const Rule kMissingProxyFence;
extern const Rule kRedundantBarrier;
extern const Rule kSharedEscape;
extern const Rule kSharedLimit;
extern const Rule kSharedOutOfBounds;
extern const Rule kSharedRace;
extern const Rule kThreadPrivateShared;
extern const Rule kUninitializedShared;
extern const Rule kWarpMask;
extern const Rule kWarpRace;

/// The hazards of one kind, the most certain first.
Hazards hazardsOf(const KernelFacts& kernel, Kind kind);

/// A finding whose severity is limited by its rule and by `doubts`.
Finding findingFor(const Rule& rule, const KernelFacts& kernel, facts::Doubts doubts, Location where,
                   std::string message);
/// A hazard's finding, with the assumptions appended to the message.
Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, const Location& where,
                   std::string message);
/// A hazard's finding at the user's line that leads to `site`.
Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, ir::SiteId site,
                   std::string message);
Finding findingAtLaunch(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message);

/// Records the library line that a finding comes from, unless it is reported at that line.
Finding withOrigin(Finding finding, const Location& origin);
/// Sets the root cause: a rule's findings with equal anchor and detail are merged.
void setRoot(Finding& finding, Location anchor, std::string detail = {});

void addRelated(Finding& finding, Location where, std::string message);
void addPartner(Finding& finding, const Location& where, std::string message);
void addOtherThread(Finding& finding, const KernelFacts& kernel, const Hazard& hazard, std::string message);
/// Adds a related location, unless its line is shown or there are too many.
void addSameCause(Finding& finding, const Location& where, std::string message);
/// Adds the calls that lead to a site, and the site itself if it lies in a library.
void addCalls(Finding& finding, const KernelFacts& kernel, ir::SiteId site);
void addLaunch(Finding& finding, const LaunchDescription& launch);

/// Whether an access is out of bounds because the block is much too large.
bool blockOutgrowsArray(const KernelFacts& kernel, const Hazard& access);

inline std::string firstThread(const Hazard& hazard) { return threadName(hazard.launchInfo, hazard.first); }
inline std::string secondThread(const Hazard& hazard) { return threadName(hazard.launchInfo, hazard.second); }

inline std::string_view whenDataDiffer(const Hazard& hazard) {
  return hazard.byData ? ", when their data differ" : "";
}

/// `thread 3 reads tile[4]`
std::string describe(const KernelFacts& kernel, const Hazard& hazard, const Event& event);

/// Sets the finding's flow to the two accesses, and its partner to the first.
void addAccesses(Finding& finding, const KernelFacts& kernel, const Hazard& hazard);

/// A finding at a hazard's first event, with its call stack and launch.
Finding findingAtAccess(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message, std::string help);

}  // namespace smemlint::rules
