#include "smemlint/ir/uploads.h"

#include <llvm/ADT/SmallSet.h>

#include "smemlint/ir/limits.h"

namespace smemlint::ir {

WantedData WantedData::of(const Program& kernel, const PointsTo& pointsTo,
                          llvm::function_ref<bool(const Instr&)> isWanted) {
  WantedData wanted;
  const PointsTo::Targets written = pointsTo.writtenBuffers();
  for (const Instr& load : kernel.code) {
    if (load.op != Op::Load || !isWanted(load)) continue;
    for (const std::uint32_t index : pointsTo.variables(pointsTo.of(load.args[0]))) {
      if (const Variable& variable = kernel.variables[index]; variable.setByHost)
        wanted.symbols.insert(variable.symbol);
    }
    for (const std::uint32_t parameter : pointsTo.parameters(load.args[0])) {
      // Indices, counts and flags shape a run. Floats are better sampled.
      if (!isFloat(load.type) && !written.test(pointsTo.bufferTarget(parameter)))
        wanted.buffers.insert(parameter);
    }
  }
  return wanted;
}

BufferUses::BufferUses(const Program& host, const PointsTo& pointsTo,
                       llvm::ArrayRef<llvm::SmallVector<Pc, 1>> definitions)
    : host_(host), pointsTo_(pointsTo), definitions_(definitions) {
  std::map<Value, unsigned> stores;
  PointsTo::Targets unsettled;
  for (const Instr& instr : host.code) {
    const bool isPlain = instr.op == Op::Store && host.addressIn(instr.args[0]).space == Space::Variable;
    if (isPlain && carriesValue(instr) && host.constantOf(instr.args[1]) != 0) {
      heldAt_[instr.args[0]] = instr.args[1];
      ++stores[instr.args[0]];
    } else if (instr.op == Op::Upload) {
      // Kernels can use a pointer that is itself copied to the device.
      unsettled |= pointsTo.of(instr.args[1]);
    } else if (instr.op == Op::Clobber ? host.constantOf(instr.args[1]) != 0 : writes(instr) && !isPlain) {
      unsettled |= pointsTo.of(instr.args[0]);
    }
  }
  std::erase_if(heldAt_, [&](const auto& entry) {
    const PointsTo::Targets& variable = pointsTo.of(entry.first);
    return stores.at(entry.first) != 1 || !pointsTo.anyLocal(variable) || unsettled.intersects(variable);
  });
}

/// The register from which a pointer is computed by offsets and copies.
Value BufferUses::baseOf(Value pointer) const {
  llvm::SmallSet<Value, 8> seen;
  while (definitions_[pointer].size() == 1 && seen.insert(pointer).second) {
    const Instr& source = host_.code[definitions_[pointer].front()];
    if (source.op == Op::Load && heldAt_.contains(source.args[0]))
      pointer = heldAt_.at(source.args[0]);
    else if (source.type == Type::Ptr && (source.op == Op::Add || source.op == Op::Copy))
      pointer = source.args[0];
  }
  return pointer;
}

/// The instructions that may write through `base`, or that pass it on to where it is not followed.
std::vector<Pc> BufferUses::writersThrough(Value base, const std::vector<bool>& reaches) const {
  std::vector<Pc> found;
  for (const auto [pc, instr] : llvm::enumerate(host_.code)) {
    const bool onlyReads = instr.op == Op::Load || instr.op == Op::Unknown || isComparison(instr.op) ||
                           (instr.op == Op::Store && heldAt_.contains(instr.args[0])) ||
                           (instr.op == Op::Clobber && host_.constantOf(instr.args[1]) == 0) ||
                           (instr.result != kNoValue && baseOf(instr.result) == base);
    if (!reaches[pc] || onlyReads) continue;
    for (const Value operand : llvm::ArrayRef(instr.args).take_front(instr.op == Op::Upload ? 1 : SIZE_MAX)) {
      if (host_.typeOf(operand) == Type::Ptr && baseOf(operand) == base) found.push_back(pc);
    }
  }
  return found;
}

std::vector<Pc> BufferUses::fillersOf(Value pointer, Pc launch, llvm::ArrayRef<Pc> uploads,
                                      const std::vector<bool>& reaches) const {
  const Value buffer = baseOf(pointer);
  std::vector<Pc> fillers;
  std::set<Location> copies;
  for (const Pc pc : uploads) {
    const Instr& upload = host_.code[pc];
    const std::uint64_t bytes = host_.constantOf(upload.args[2]).value_or(INT64_MAX);
    if (!reaches[pc] || baseOf(upload.args[0]) != buffer || bytes > limits::kInitializerBytes) continue;
    fillers.push_back(pc);
    copies.insert(host_.sites[upload.site].where);
    // The slicer finds the stores to a variable by itself.
    if (!pointsTo_.of(upload.args[1]).test(PointsTo::kElsewhere)) continue;
    const Value source = baseOf(upload.args[1]);
    for (const Pc writer : writersThrough(source, reaches)) {
      const Instr& store = host_.code[writer];
      if (store.op != Op::Store || baseOf(store.args.back()) == source) return {};
      fillers.push_back(writer);
    }
  }
  if (fillers.empty()) return {};
  // A launch in a graph runs later, after code that follows it.
  const bool usesGraphs = llvm::any_of(host_.strings, [](llvm::StringRef name) {
    return name.starts_with("cu") && (name.contains("Graph") || name.contains("Capture"));
  });
  const std::vector<Pc> writers =
      writersThrough(buffer, usesGraphs ? std::vector(reaches.size(), true) : reaches);
  const auto isKnown = [&](Pc pc) {
    return pc == launch || copies.contains(host_.sites[host_.code[pc].site].where);
  };
  // The kernel may write the buffer through a second parameter.
  return llvm::all_of(writers, isKnown) && llvm::count(writers, launch) <= 1 ? fillers : std::vector<Pc>();
}

}  // namespace smemlint::ir
