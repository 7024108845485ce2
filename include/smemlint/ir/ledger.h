#pragma once

#include <algorithm>
#include <vector>

#include "smemlint/ir/location.h"

/// The ledger lists what a kernel's analysis did not know, assumed or cut short. It decides the verdict.
namespace smemlint::ir {

enum class LedgerKind : std::uint8_t {
  Alarm,             ///< An error or a warning that is reported.
  UnreadCode,        ///< A compile error, or a construct with no model.
  NoValidLaunch,     ///< No launch could be run.
  RoughModel,        ///< Code that is modelled without some of its accesses or waits.
  CallersMemory,     ///< A device function's pointer argument that may point to shared memory.
  UnfollowedLaunch,  ///< The kernel may be launched in a way that was not examined.
  Obstacle,          ///< A failed proof obligation, or a hazard that contradicts a proof.
  UnseenFunction,    ///< A function with no body, assumed not to touch shared memory.
  DataIndex,         ///< An index that rests on data, assumed to stay in bounds.
  Premise,           ///< An assumption that no other kind covers.
  UnknownValue,      ///< An unmodelled value; proofs cover all it could be, runs try a few.
  Cutoff,            ///< A run was skipped or cut short.
  Coverage,          ///< The launches that the runs or the proof had.
  Unreached,         ///< A shared access or a barrier that no run has reached.
};

/// What a ledger entry does to the verdict.
enum class VerdictEffect : std::uint8_t {
  Flags,        ///< The entry is itself a finding.
  Skips,        ///< The kernel was not examined in full.
  BlocksProof,  ///< The entry could hide a race or a divergent barrier.
  Conditions,   ///< A proof holds only under this assumption.
  LimitsRuns,   ///< Runs may miss bugs; proofs are unaffected.
};

constexpr VerdictEffect effectOf(LedgerKind kind) {
  switch (kind) {
    case LedgerKind::Alarm: return VerdictEffect::Flags;
    case LedgerKind::UnreadCode:
    case LedgerKind::NoValidLaunch: return VerdictEffect::Skips;
    case LedgerKind::RoughModel:
    case LedgerKind::CallersMemory:
    case LedgerKind::UnfollowedLaunch:
    case LedgerKind::Obstacle: return VerdictEffect::BlocksProof;
    case LedgerKind::UnseenFunction:
    case LedgerKind::DataIndex:
    case LedgerKind::Premise: return VerdictEffect::Conditions;
    case LedgerKind::UnknownValue:
    case LedgerKind::Cutoff:
    case LedgerKind::Coverage:
    case LedgerKind::Unreached: break;
  }
  return VerdictEffect::LimitsRuns;
}

struct LedgerEntry {
  LedgerKind kind = LedgerKind::UnreadCode;
  Location where;  ///< Invalid for an entry about the whole kernel.
  std::string message;
};

class Ledger {
 public:
  /// Adds an entry, unless its line already has the same message.
  void add(LedgerKind kind, Location where, std::string message) {
    const auto isSame = [&](const LedgerEntry& entry) {
      return entry.where.startsOnLineOf(where) && entry.message == message;
    };
    if (std::ranges::none_of(entries_, isSame))
      entries_.push_back({kind, std::move(where), std::move(message)});
  }
  void add(const Ledger& other) {
    for (const LedgerEntry& entry : other.entries_) add(entry.kind, entry.where, entry.message);
  }
  /// Removes all entries of a kind.
  void drop(LedgerKind kind) {
    std::erase_if(entries_, [&](const LedgerEntry& entry) { return entry.kind == kind; });
  }
  void drop(VerdictEffect effect) {
    std::erase_if(entries_, [&](const LedgerEntry& entry) { return effectOf(entry.kind) == effect; });
  }

  [[nodiscard]] const std::vector<LedgerEntry>& entries() const { return entries_; }
  [[nodiscard]] bool has(LedgerKind kind) const {
    return std::ranges::find(entries_, kind, &LedgerEntry::kind) != entries_.end();
  }
  [[nodiscard]] bool has(VerdictEffect effect) const {
    return std::ranges::any_of(entries_,
                               [&](const LedgerEntry& entry) { return effectOf(entry.kind) == effect; });
  }

 private:
  std::vector<LedgerEntry> entries_;
};

}  // namespace smemlint::ir
