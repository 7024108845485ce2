#include "smemlint/ir/standalone_slice.h"

#include <llvm/ADT/StringMap.h>

#include "smemlint/ir/dependence.h"

namespace smemlint::ir {
namespace {

/// Copies `from[index]` to `to[index]`, growing `to` with blank entries as needed.
template <typename Entry>
Entry& keep(const std::vector<Entry>& from, std::uint32_t index, std::vector<Entry>& to) {
  if (to.size() <= index) to.resize(index + 1);
  return to[index] = from[index];
}

/// Copies the table entries that a slice uses, without the names that tell instantiations apart.
class TableCopier {
 public:
  TableCopier(const Program& from, Program& to) : from_(from), to_(to) {
    to.shared = from.shared;
    for (SharedObject& object : to.shared) object.function.clear(), object.order = 0;
    for (const Param& param : from.params)
      to.params.push_back({param.name, param.enumerator, param.countsArguments});
    // The prover takes registers in the order of their numbers, so that order is kept.
    std::set<Value> registers;
    for (const Instr& instr : to.code) {
      registers.insert(instr.result);
      llvm::copy_if(instr.args, std::inserter(registers, registers.end()),
                    [&](Value arg) { return !from.values[arg].constant; });
    }
    for (Value value : registers) renumber(value);
  }

  void copyFor(Instr& instr, const AccessTargets& targets) {
    for (const std::uint32_t variable : targets.variables) keep(from_.variables, variable, to_.variables);
    if (instr.op == Op::View) copyView(instr.index);
    if (instr.op == Op::Unknown) keep(from_.strings, instr.index, to_.strings);
    if (instr.op == Op::Opaque) instr.index = 0;
    if (has(instr.op, kNamesScope))
      instr.index = scopes_.try_emplace(instr.index, scopes_.size()).first->second;
    const auto [site, isNew] = sites_.try_emplace(instr.site, to_.sites.size());
    if (isNew) {
      Site& copy = to_.sites.emplace_back(from_.sites[instr.site]);
      copy.frame = copy.statement = 0;
    }
    instr.site = site->second;
    renumber(instr.result);
    for (Value& arg : instr.args) renumber(arg);
  }

 private:
  void renumber(Value& value) {
    const auto [entry, isNew] = values_.try_emplace(value, to_.values.size());
    if (isNew) to_.values.push_back(from_.values[value]);
    value = entry->second;
  }

  void copyView(std::uint32_t index) {
    View& view = keep(from_.views, index, to_.views);
    view.elementType = std::to_string(types_.try_emplace(view.elementType, types_.size()).first->second);
    const InlinedFrame& frame = from_.frames[std::exchange(view.frame, to_.frames.size())];
    to_.frames.push_back({.call = frame.call, .library = frame.library});
  }

  const Program& from_;
  Program& to_;
  llvm::DenseMap<Value, Value> values_{{kNoValue, kNoValue}};
  llvm::DenseMap<SiteId, SiteId> sites_{{0, 0}};
  llvm::DenseMap<std::uint32_t, std::uint32_t> scopes_;
  llvm::StringMap<std::uint32_t> types_;
};

}  // namespace

std::vector<AccessTargets> targetsOf(const Program& program, const PointsTo& pointsTo, const Code& slice) {
  const bool isHost =
      llvm::any_of(slice, [](const Instr& instr) { return instr.op == Op::Launch || instr.op == Op::OptIn; });
  const PointsTo::Targets written = isHost ? PointsTo::Targets() : pointsTo.writtenBuffers();
  const std::set<SiteId> polls = isHost ? std::set<SiteId>() : pollingLoads(program, pointsTo);
  std::vector<AccessTargets> all(slice.size());
  for (auto [instr, targets] : llvm::zip(slice, all)) {
    if (instr.op == Op::Clobber)
      targets = {.variables = pointsTo.variables(pointsTo.heldBy(instr.args[0])),
                 .clobbered = pointsTo.variables(pointsTo.of(instr.args[0])),
                 .global = !pointsTo.buffers(instr.args[0]).empty()};
    if (!isAccess(instr.op)) continue;
    const Value address = instr.args[0];
    targets = {.objects = pointsTo.sharedObjects(address),
               .variables = pointsTo.variables(pointsTo.of(address)),
               .shared = pointsTo.touchesShared(instr),
               .global = pointsTo.touchesGlobal(instr),
               .throughWindow = pointsTo.of(address).test(PointsTo::kSharedWindow),
               .rewritten = !written.empty() && written.intersects(pointsTo.buffers(address)),
               .polled = polls.contains(instr.site)};
  }
  return all;
}

StandaloneSlice standaloneSlice(const Program& program, const PointsTo& pointsTo, Code code) {
  StandaloneSlice slice{Program()};
  slice.program.code = std::move(code);
  slice.targets = targetsOf(program, pointsTo, slice.program.code);
  TableCopier copier(program, slice.program);
  for (auto [instr, targets] : llvm::zip(slice.program.code, slice.targets)) copier.copyFor(instr, targets);
  return slice;
}

}  // namespace smemlint::ir
