#pragma once

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "smemlint/facts/timing.h"
#include "smemlint/facts/wording.h"
#include "smemlint/model/rule.h"

namespace smemlint::rules {

using facts::Event;
using facts::Hazard;
using facts::KernelFacts;

extern const Rule kAsyncCopyRace;
extern const Rule kBankConflict;
extern const Rule kBarrierAfterExit;
extern const Rule kBarrierDeadlock;
extern const Rule kBarrierMisuse;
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
std::vector<const Hazard*> hazardsOf(const KernelFacts& kernel, Hazard::Kind kind);

/// A finding as severe as its rule and the doubt, if there is one, allow.
Finding findingFor(const Rule& rule, const KernelFacts& kernel, const facts::Doubt* doubt, Location where,
                   std::string message);
/// That of a hazard, whose message ends in what was assumed.
Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, const Location& where,
                   std::string message);
/// Likewise, on the user's line that leads to a site or to the launch.
Finding findingFor(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard, ir::SiteId site,
                   std::string message);
Finding findingAtLaunch(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message);

/// Records the place in a library that the finding stands for, unless it sits there.
Finding withOrigin(Finding finding, const Location& origin);
/// Findings of its rule with the same anchor and detail are reported as one.
void setRoot(Finding& finding, Location anchor, std::string detail = {});

void addRelated(Finding& finding, Location where, std::string message);
void addPartner(Finding& finding, const Location& where, std::string message);
/// Adds a place with the same cause, unless the finding shows that line already or has many.
void addSameCause(Finding& finding, const Location& where, std::string message);
/// Adds the calls that lead to a site, and the site itself if it lies in a library.
void addCalls(Finding& finding, const KernelFacts& kernel, ir::SiteId site);
void addLaunch(Finding& finding, const facts::LaunchDescription& launchInfo);

/// Whether an access leaves its array because the block is far larger than the array was made for.
bool blockOutgrowsArray(const KernelFacts& kernel, const Hazard& stray);

/// `thread 3 reads tile[4]`
std::string describe(const KernelFacts& kernel, const Hazard& hazard, const Event& event);

/// Makes the two accesses the finding's flow, and the first its partner, each with its time and its calls.
void addAccesses(Finding& finding, const KernelFacts& kernel, const Hazard& hazard);

/// A finding at the first event of a hazard that has only one, with its calls and its launch.
Finding findingAtAccess(const Rule& rule, const KernelFacts& kernel, const Hazard& hazard,
                        std::string message, std::string help);

}  // namespace smemlint::rules
