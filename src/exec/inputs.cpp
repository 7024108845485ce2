#include "smemlint/exec/inputs.h"

#include "smemlint/ir/architecture.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::exec {
using ir::Type;

std::int64_t ordinaryValue(const Scenario& scenario, std::uint64_t seed, Type type) {
  if (type == Type::Ptr) return unknownPointer(seed);
  if (type == Type::Bool) return scenario.flags ? 1 : 0;
  if (isFloat(type)) return ir::fromDouble(type, 0.5);
  if (sizeOf(type) == 1) return 1;
  return scenario.size + (scenario.uneven ? static_cast<std::int64_t>(mix(seed) % 16) * 8 : 0);
}

InputTable::Input& InputTable::find(std::uint64_t key, Type type, llvm::StringRef name, Taint bit) {
  // DenseMap reserves the two highest keys.
  const auto [entry, added] = indices_.try_emplace(key >> 1, inputs_.size());
  if (added) {
    if (bit == 0) bit = (kInputs & -kInputs) << (bitsGiven_++ % std::popcount(kInputs));
    inputs_.push_back({key, type, name.str(), bit});
    wasRead_.push_back(true);
  }
  wasRead_[entry->second] = true;
  return inputs_[entry->second];
}

const InputTable::Input* InputTable::withKey(std::uint64_t key) const {
  const auto known = indices_.find(key >> 1);
  return key != 0 && known != indices_.end() ? &inputs_[known->second] : nullptr;
}

Taint InputTable::taintOf(Type type) const {
  Taint own = 0;
  Taint others = 0;
  for (const Input& input : inputs_) (input.type == type ? own : others) |= input.bit;
  return own & ~others;
}

InputTable::Readings InputTable::record(llvm::function_ref<void()> run) {
  wasRead_.assign(inputs_.size(), false);
  run();
  Readings readings;
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    if (wasRead_[index]) readings.emplace_back(index, inputs_[index].value);
  }
  return readings;
}

void InputTable::replay(const Readings& readings) {
  for (const auto& [index, value] : readings) inputs_[index].value = value;
}

TaintedValue InputTable::get(const Scenario& scenario, std::uint64_t key, Type type, Names names,
                             std::optional<std::int64_t> usual) {
  const auto [name, label] = names;
  if (warpSized.contains(name)) usual = kWarpSize;
  const auto chosen = scenario.values.find(key);
  const std::int64_t value =
      ir::wrap(type, chosen != scenario.values.end() ? chosen->second
                                                     : usual.value_or(ordinaryValue(scenario, key, type)));
  // Past the size limit, still add inputs with new names, so that a loop's inputs cannot crowd them out.
  const auto known = indices_.find(key >> 1);
  const bool isNewName =
      (known == indices_.end() || inputs_[known->second].name != name) && names_.insert(name.str()).second;
  if (inputs_.size() >= limits::kInputs && !isNewName && known == indices_.end()) return {value, kThreadData};
  Input& input = find(key, type, name, 0);
  input.value = value;
  if (input.label.empty()) input.label = label;
  return {value, input.bit};
}

TaintedValue InputTable::blockIndex(const Scenario& scenario, unsigned axis, TaintedValue blocks) {
  Input& input = find(blockKey(axis), Type::U32, std::string("blockIdx.") + "xyz"[axis],
                      (kBlockIndex & -kBlockIndex) << axis);
  const auto chosen = scenario.values.find(input.key);
  const std::int64_t last = std::max<std::int64_t>(blocks.bits - 1, 0);
  input.value = std::clamp<std::int64_t>(chosen != scenario.values.end() ? chosen->second
                                         : scenario.uneven               ? 1
                                         : scenario.lastBlock            ? last
                                                                         : 0,
                                         0, last);
  // Every grid has a block 0; any other needs a grid that large.
  return {input.value, input.bit | (input.value == 0 ? 0 : blocks.taint)};
}

/// Floats spread over many magnitudes, so that thresholds fall on either side.
std::int64_t InputTable::data(const Scenario& scenario, std::uint64_t key, Type type) const {
  if (type == Type::Ptr) return unknownPointer(key);
  if (scenario.fill && !isFloat(type)) return ir::wrap(type, *scenario.fill);
  const bool wild = scenario.data == Scenario::DataPattern::Wild;
  const std::uint64_t random = mix(scenario.data == Scenario::DataPattern::Flat ? 0 : key, scenario.seed);
  const std::uint64_t kind = random & 15;
  const std::uint64_t rest = random >> 8;
  if (type == Type::Bool) return static_cast<std::int64_t>(rest & 1);
  if (scenario.data == Scenario::DataPattern::Spread && !isFloat(type))
    return static_cast<std::int64_t>(rest % kWarpSize);
  if (kind < (isFloat(type) ? 1 : 3)) return 0;
  if (kind < 8 && !comparedConstants.empty() && (wild || isFloat(type))) {
    const double landmark = comparedConstants[(rest >> 2) % comparedConstants.size()];
    return ir::fromDouble(type, landmark + static_cast<double>(rest % 3) - 1);
  }
  if (isFloat(type)) {
    const double magnitude = static_cast<double>((1024 + (rest & 1023)) << (rest >> 10) % 22) / (1 << 24);
    return ir::fromDouble(type, kind < 11 ? magnitude : -magnitude);
  }
  if (!wild || kind < 10) return static_cast<std::int64_t>(1 + rest % 7);
  return ir::wrap(type, kind < 12 ? ~std::uint64_t{0} : kind < 14 ? rest % 1024 : rest);
}

}  // namespace smemlint::exec
