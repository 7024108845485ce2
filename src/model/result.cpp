#include "smemlint/model/result.h"

namespace smemlint {

Verdict KernelResult::verdict() const {
  const auto has = [&](ir::VerdictEffect effect) {
    return std::ranges::any_of(ledger,
                               [&](const ir::LedgerEntry& entry) { return effectOf(entry.kind) == effect; });
  };
  if (has(ir::VerdictEffect::Flags)) return Verdict::Flagged;
  if (has(ir::VerdictEffect::Skips)) return Verdict::Skipped;
  return hasProof && !has(ir::VerdictEffect::BlocksProof) ? Verdict::Proved : Verdict::Checked;
}

std::vector<LocatedMessage> KernelResult::assumptions() const {
  std::vector<LocatedMessage> remarks;
  for (const auto& [kind, where, message] : ledger) {
    if (kind != ir::LedgerKind::Alarm) remarks.push_back({where, message});
  }
  return remarks;
}

std::vector<Location> KernelResult::unreached() const {
  std::vector<Location> places;
  const auto blocksProof = [](const ir::LedgerEntry& entry) {
    return effectOf(entry.kind) == ir::VerdictEffect::BlocksProof;
  };
  if (hasProof && std::ranges::none_of(ledger, blocksProof)) return places;
  for (const ir::LedgerEntry& entry : ledger) {
    if (entry.kind == ir::LedgerKind::Unreached && entry.where.valid()) places.push_back(entry.where);
  }
  return places;
}

}  // namespace smemlint
