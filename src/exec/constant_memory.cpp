#include "constant_memory.h"

#include "memory_taints.h"

namespace smemlint::exec {

std::optional<Word> readConstant(const Launch& launch, const ir::Variable& variable, std::int64_t offset,
                                 ir::Type type) {
  if (!variable.setByHost) {
    const auto initial = variable.initialAt(offset, type);
    return initial ? std::optional(Word{*initial}) : std::nullopt;
  }
  const auto uploaded = launch.constants.find(variable.symbol);
  if (uploaded == launch.constants.end() || offset < 0 ||
      offset + sizeOf(type) > std::ssize(*uploaded->second))
    return std::nullopt;
  std::optional<Word> word = assemble(type, [&](unsigned i) { return (*uploaded->second)[offset + i]; });
  if (word && word->taint != 0) word->taint |= kUnsetConstant;
  return word;
}

}  // namespace smemlint::exec
