#include "smemlint/fix/fixer.h"

#include <llvm/ADT/SetOperations.h>

#include <deque>
#include <list>

#include "outcome.h"

namespace smemlint::fix {
namespace {

/// How often a translation unit may be reparsed to verify fixes: when suggesting them, and when applying
/// them.
constexpr unsigned kParsesToOffer = 6;
constexpr unsigned kParsesToApply = 40;

/// A finding with the fixes that are yet to be tried.
struct CandidateFix {
  Finding* finding;
  std::deque<Fix> fixes;
  Units units;         ///< The translation units that `fixes.front()` changes.
  bool alone = false;  ///< Retry this fix by itself: it failed when combined with others.
  bool passed = false;
};

bool touch(const Location& a, const Location& b) {
  return a.file == b.file && std::pair(a.line, a.column) <= std::pair(b.endLine, b.endColumn) &&
         std::pair(b.line, b.column) <= std::pair(a.endLine, a.endColumn);
}

/// Whether two fixes edit the same text. Identical fixes do not conflict: they are applied once.
bool conflict(const Fix& a, const Fix& b) {
  return a.edits != b.edits && llvm::any_of(a.edits, [&](const Edit& edit) {
           return llvm::any_of(b.edits, [&](const Edit& other) { return touch(edit.range, other.range); });
         });
}

bool shareUnit(const CandidateFix& a, const CandidateFix& b) {
  return llvm::any_of(a.units, [&](const std::string& unit) { return b.units.contains(unit); });
}

/// Fixes that are tried together, at the cost of one parse for each unit.
struct FixBatch {
  std::vector<CandidateFix*> members;
  std::vector<Edit> edits;
  Units units;

  void add(CandidateFix& candidate) {
    const std::vector<Edit>& own = candidate.fixes.front().edits;
    if (llvm::none_of(members, [&](const CandidateFix* other) { return other->fixes.front().edits == own; }))
      llvm::append_range(edits, own);
    members.push_back(&candidate);
    llvm::set_union(units, candidate.units);
  }
};

class FixSearch {
 public:
  FixSearch(EditedProject& project, std::vector<Finding>& findings, const Filter& allowed)
      : project_(project) {
    for (Finding& finding : findings) {
      CandidateFix candidate{&finding};
      for (Fix& fix : std::exchange(finding.fixes, {})) {
        for (Edit& edit : fix.edits)
          edit.text = withLineEndsOf(project.text(edit.range.file), edit.range.line, edit.text);
        if (allowed(fix)) candidate.fixes.push_back(std::move(fix));
      }
      pending_.push_back(std::move(candidate));
    }
  }

  /// Picks fixes that can be verified together. The batch is empty when nothing is left to try.
  FixBatch nextBatch(bool oneForEachKernel) {
    std::erase_if(pending_, [](const CandidateFix& candidate) { return candidate.fixes.empty(); });
    // Try fixes not marked `safe` first: they restructure code, which often makes an added barrier needless.
    pending_.sort([](const CandidateFix& a, const CandidateFix& b) {
      return std::pair(a.alone, a.fixes.front().safe) < std::pair(b.alone, b.fixes.front().safe);
    });
    FixBatch batch;
    for (CandidateFix& candidate : pending_) {
      candidate.units = project_.unitsReading(candidate.fixes.front().edits);
      const auto excludes = [&](const CandidateFix* other) {
        return shareUnit(candidate, *other) &&
               (candidate.alone || other->alone || conflict(candidate.fixes.front(), other->fixes.front()) ||
                (oneForEachKernel && candidate.finding->kernel == other->finding->kernel));
      };
      if (llvm::none_of(batch.members, excludes)) batch.add(candidate);
    }
    return batch;
  }

  /// Reanalyses with the batch's edits and sets `passed` on each fix that works. On failure, at least one fix
  /// is discarded or set to be retried by itself, so the search ends.
  void check(const FixBatch& batch) {
    const Results before = project_.attempt(batch.units, {});
    const Results after = project_.attempt(batch.units, batch.edits);
    std::set<CandidateFix*> refuted;
    for (CandidateFix* member : batch.members) member->passed = !member->units.empty();
    for (const std::string& unit : batch.units) {
      std::vector<CandidateFix*> members;
      std::vector<const Finding*> targets;
      for (CandidateFix* member : batch.members) {
        if (!member->units.contains(unit)) continue;
        members.push_back(member);
        targets.push_back(member->finding);
      }
      const bool parsed = before.contains(unit) && after.contains(unit);
      judge(parsed ? compare(before.at(unit), after.at(unit), batch.edits, targets)
                   : RecheckResult{.broken = true},
            members, refuted);
    }
    for (CandidateFix* member : batch.members) {
      if (refuted.contains(member) || member->units.empty()) member->fixes.pop_front();
    }
  }

 private:
  static void judge(const RecheckResult& outcome, const std::vector<CandidateFix*>& members,
                    std::set<CandidateFix*>& refuted) {
    const auto isSuspect = [&](const CandidateFix* member) {
      return outcome.harmedKernels.contains(member->finding->kernel);
    };
    const bool noSuspect = llvm::none_of(members, isSuspect);
    for (CandidateFix* member : members) {
      const bool remains = outcome.remaining.contains(member->finding);
      if (!remains && outcome.harmless()) continue;
      member->passed = false;
      if (remains || members.size() == 1)
        refuted.insert(member);
      else if (noSuspect || isSuspect(member))
        member->alone = true;
    }
  }

  EditedProject& project_;
  std::list<CandidateFix> pending_;
};

/// Applies at most one fix per kernel, since one barrier may remove several findings.
std::size_t applyRound(EditedProject& project, std::vector<Finding> findings, const Filter& allowed) {
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::Note; });
  FixSearch search(project, findings, allowed);
  for (;;) {
    const FixBatch batch = search.nextBatch(/*oneForEachKernel=*/true);
    search.check(batch);
    if (std::ranges::all_of(batch.members, &CandidateFix::passed)) {
      project.commit(batch.edits);
      return batch.members.size();
    }
  }
}

}  // namespace

void keepVerifiedFixes(EditedProject& project, std::vector<Finding>& findings, const Filter& allowed) {
  project.allowParses(kParsesToOffer);
  FixSearch search(project, findings, allowed);
  for (;;) {
    const FixBatch batch = search.nextBatch(/*oneForEachKernel=*/false);
    if (batch.members.empty()) return;
    search.check(batch);
    for (CandidateFix* member : batch.members) {
      if (!member->passed) continue;
      const Fix& fix = member->finding->fixes.emplace_back(std::exchange(member->fixes, {}).front());
      if (!fix.advice.empty()) member->finding->help = fix.advice;
    }
  }
}

std::size_t applyFixes(EditedProject& project, const std::function<std::vector<Finding>()>& reported,
                       const Filter& allowed) {
  project.allowParses(kParsesToApply);
  std::size_t total = 0;
  while (const std::size_t made = applyRound(project, reported(), allowed)) total += made;
  return total;
}

}  // namespace smemlint::fix
