#include "query.h"

namespace smemlint::symbolic {

Query Query::of(const Terms& terms, llvm::ArrayRef<Term> conditions, llvm::ArrayRef<Term> wanted,
                llvm::ArrayRef<Preference> preferences) {
  Query query{{terms[kFalse], terms[kTrue]}};
  llvm::DenseMap<Term, Term> numbers{{kFalse, kFalse}, {kTrue, kTrue}, {kNoTerm, kNoTerm}};
  const auto number = [&](Term term) {
    const auto [entry, isNew] = numbers.try_emplace(term, query.nodes.size());
    if (isNew) query.nodes.emplace_back(terms[term]).newestSymbol = 0;
    return entry->second;
  };
  std::ranges::transform(conditions, std::back_inserter(query.conditions), number);
  std::ranges::transform(wanted, std::back_inserter(query.wanted), number);
  for (const auto& [term, usual] : preferences) {
    const Range range = terms[term].range;
    query.preferences.push_back(
        {number(term), usual ? std::optional(std::clamp(*usual, range.low, range.high)) : std::nullopt});
  }
  for (std::size_t next = 0; next < query.nodes.size(); ++next) {
    auto args = query.nodes[next].args;
    std::ranges::transform(args, args.begin(), number);
    query.nodes[next].args = args;
  }
  return query;
}

}  // namespace smemlint::symbolic
