#include "constant_memory.h"

#include "smemlint/ir/evaluate.h"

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
  std::uint64_t bits = 0;
  Taint taint = 0;
  for (unsigned i = 0; i < sizeOf(type); ++i) {
    const std::optional<Word>& byte = (*uploaded->second)[offset + i];
    if (!byte) return std::nullopt;
    bits |= static_cast<std::uint64_t>(byte->bits) << (8 * i);
    taint |= byte->taint;
  }
  return Word{ir::wrap(type, bits), taint != 0 ? taint | kUnsetConstant : 0};
}

}  // namespace smemlint::exec
