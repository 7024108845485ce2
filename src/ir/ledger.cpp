#include "smemlint/ir/ledger.h"

namespace smemlint::ir {

void Ledger::add(LedgerKind kind, Location where, std::string message) {
  const auto saysTheSame = [&](const LedgerEntry& entry) {
    return entry.where.startsOnLineOf(where) && entry.message == message;
  };
  if (std::ranges::none_of(entries_, saysTheSame))
    entries_.push_back({kind, std::move(where), std::move(message)});
}

void Ledger::add(const Ledger& other) {
  for (const LedgerEntry& entry : other.entries_) add(entry.kind, entry.where, entry.message);
}

}  // namespace smemlint::ir
