#include "question.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "smemlint/support/records.h"

namespace smemlint::symbolic {

SolverCache::Digest digestOf(SolverCache::Digest before, const Terms& terms, llvm::ArrayRef<Term> conditions,
                             llvm::ArrayRef<Term> wanted) {
  std::vector<Term> met{kFalse, kTrue};
  llvm::DenseMap<Term, Term> numbers{{kFalse, kFalse}, {kTrue, kTrue}, {kNoTerm, kNoTerm}};
  const auto number = [&](Term term) {
    const auto [entry, isNew] = numbers.try_emplace(term, met.size());
    if (isNew) met.push_back(term);
    return entry->second;
  };
  records::Writer writer;
  writer.write(std::tuple(before, conditions.size(), wanted.size()));
  for (const Term term : llvm::concat<const Term>(conditions, wanted)) writer.write(number(term));
  for (std::size_t next = 0; next < met.size(); ++next) {
    Node node = terms[met[next]];
    std::ranges::transform(node.args, node.args.begin(), number);
    node.newestSymbol = 0;
    writer.write(node);
  }
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(writer.bytes));
  return {hash.high64, hash.low64};
}

}  // namespace smemlint::symbolic
