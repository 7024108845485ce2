#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "smemlint/ir/location.h"

/// All that the analysis of a kernel did not know, guessed or cut short. The verdict is read off it.
namespace smemlint::ir {

enum class LedgerKind : std::uint8_t {
  Alarm,             ///< An error or a warning that is reported.
  UnreadCode,        ///< A compile error, or a construct with no model.
  NoValidLaunch,     ///< Nothing could be run.
  RoughModel,        ///< A model that leaves out some accesses or waits of the real thing.
  CallersMemory,     ///< Memory that a device function is given, and that may be shared.
  UnfollowedLaunch,  ///< The kernel may be launched in a way that was not examined.
  Obstacle,          ///< What the prover could not show, or a hazard that contradicts a proof.
  UnseenFunction,    ///< Taken to leave shared memory alone.
  Premise,           ///< Any other fact that is taken for granted.
  UnknownValue,      ///< The prover allows for any value, but a scenario can only try some.
  Cutoff,            ///< A part of the scenarios was left out.
};

/// What an entry could hide, and so what it does to the verdict.
enum class Effect : std::uint8_t {
  Flags,        ///< Nothing: it is a bug itself.
  Skips,        ///< Any bug: the kernel was not examined in full.
  BlocksProof,  ///< A race or a divergent barrier.
  Conditions,   ///< The same, but only if it is untrue. A proof is stated with it as a condition.
  LimitsRuns,   ///< Only what the scenarios look for. A proof does not rest on them.
};

constexpr Effect effectOf(LedgerKind kind) {
  switch (kind) {
    case LedgerKind::Alarm: return Effect::Flags;
    case LedgerKind::UnreadCode:
    case LedgerKind::NoValidLaunch: return Effect::Skips;
    case LedgerKind::RoughModel:
    case LedgerKind::CallersMemory:
    case LedgerKind::UnfollowedLaunch:
    case LedgerKind::Obstacle: return Effect::BlocksProof;
    case LedgerKind::UnseenFunction:
    case LedgerKind::Premise: return Effect::Conditions;
    case LedgerKind::UnknownValue:
    case LedgerKind::Cutoff: break;
  }
  return Effect::LimitsRuns;
}

struct LedgerEntry {
  LedgerKind kind = LedgerKind::UnreadCode;
  Location where;  ///< Invalid if it is about the kernel as a whole.
  std::string message;
};

class Ledger {
 public:
  /// An entry that says the same of the same line is kept once.
  void add(LedgerKind kind, Location where, std::string message);
  void add(const Ledger& other);
  /// For a question that has been settled since.
  void drop(LedgerKind kind) {
    std::erase_if(entries_, [&](const LedgerEntry& entry) { return entry.kind == kind; });
  }

  [[nodiscard]] const std::vector<LedgerEntry>& entries() const { return entries_; }
  [[nodiscard]] bool has(LedgerKind kind) const {
    return std::ranges::find(entries_, kind, &LedgerEntry::kind) != entries_.end();
  }
  [[nodiscard]] bool has(Effect effect) const {
    return std::ranges::any_of(entries_,
                               [&](const LedgerEntry& entry) { return effectOf(entry.kind) == effect; });
  }

 private:
  std::vector<LedgerEntry> entries_;
};

}  // namespace smemlint::ir
