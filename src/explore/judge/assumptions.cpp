#include <llvm/ADT/SetVector.h>

#include "evidence.h"

/// What a witness takes for granted of the things that no scenario can know: data, other code and callers.
namespace smemlint::explore {
namespace {

using namespace exec;
using Kind = facts::Hazard::Kind;
using enum facts::Doubt;

/// True if unknown constant memory causes the hazard. Sample values do not resemble real masks or tables.
bool restsOnUnsetConstant(const HazardEvidence& e) {
  const auto isChosen = [&](Pc pc) {
    return llvm::any_of(e.plan.controllers(pc), [&](Pc branch) {
      const InstrCoverage& test = e.trial.run.coverage[branch];
      return (test.taint & kUnsetConstant) != 0 && e.plan.structure.reach(branch) == branch;
    });
  };
  // Do not doubt a race on an index hashed from data: any hash constants allow a collision.
  if (e.is(Kind::Race) && (e.seen.addresses & kThreadData) != 0 && e.seen.first != e.seen.second &&
      !e.seen.hazard.update)
    return false;
  if (((isAboutSize(e.seen) ? e.taint : e.seen.addresses) & kUnsetConstant) != 0) return true;
  return e.is(Kind::Race) && (e.seen.first == e.seen.second || e.seen.hazard.update) &&
         isChosen(e.seen.second);
}

/// True if a branch tests two elements of one shared array for equality, as in `x[i] != x[i+1]`.
bool comparesNeighbours(const ExecutionPlan& plan, Pc branch) {
  const auto arrayBehind = [&](ir::Value value) {
    const ir::Instr* load = plan.definition(value);
    return load != nullptr && load->op == ir::Op::Load ? llvm::ArrayRef(plan.objects[plan.pcOf(*load)])
                                                       : llvm::ArrayRef<std::uint32_t>();
  };
  return llvm::any_of(plan.code, [&](const ir::Instr& test) {
    return test.result == plan.code[branch].args[0] && (test.op == ir::Op::Eq || test.op == ir::Op::Ne) &&
           !arrayBehind(test.args[0]).empty() && arrayBehind(test.args[0]) == arrayBehind(test.args[1]);
  });
}

/// True if both racing indices are loaded from data, which may keep them apart. False for a histogram update
/// `bins[x[i]]++`, unless a test such as `x[i] != x[i+1]` guards it.
bool bothIndicesLoaded(const HazardEvidence& e) {
  if (e.seen.hazard.isGlobal()) return needsLoadedIndicesToMeet(e);
  const auto isLoaded = [&](Pc pc) { return (e.trial.run.coverage[pc].taint & kThreadData) != 0; };
  const auto endsRun = [&](Pc branch) { return comparesNeighbours(e.plan, branch); };
  return e.is(Kind::Race) && isLoaded(e.seen.first) && isLoaded(e.seen.second) &&
         (!e.seen.hazard.update || llvm::any_of(e.plan.controllers(e.seen.second), endsRun));
}

bool isAnyAtomic(const facts::Hazard& race) {
  return race.first.action == ir::Action::Atomic || race.second.action == ir::Action::Atomic;
}

bool dataChoosesWriters(const HazardEvidence& e) {
  // A thread that races with its own asynchronous operation does so even as the only writer.
  const facts::Hazard& race = e.seen.hazard;
  if (race.first.thread == race.second.thread && race.first.block == race.second.block) return false;
  const auto isChosen = [&](Pc pc, const facts::Event& access) {
    return access.action != ir::Action::Read && llvm::any_of(e.plan.controllers(pc), [&](Pc branch) {
             const InstrCoverage& test = e.trial.run.coverage[branch];
             return (test.taint & kThreadData) != 0 &&
                    (test.splitAt != 0 || e.trial.scenario.data == Scenario::DataPattern::Flat);
           });
  };
  return (e.is(Kind::Race) ||
          (e.seen.hazard.isGlobal() && !isAnyAtomic(e.seen.hazard) && (e.seen.addresses & kTiming) == 0)) &&
         isChosen(e.seen.first, e.seen.hazard.first) && isChosen(e.seen.second, e.seen.hazard.second);
}

bool hasGivenMask(const HazardEvidence& e) {
  const auto isOpenNumber = [&](const InputTable::Input& input) {
    return (input.bit & e.seen.addresses & kInputs & ~e.trial.launch.shapeTaint()) != 0 &&
           input.type != ir::Type::Bool;
  };
  if (!e.seen.hazard.isAboutMask() || e.seen.hazard.lacksThreads() ||
      ((e.seen.addresses & kData) == 0 && llvm::none_of(e.trial.inputs, isOpenNumber)))
    return false;
  bool given = false;
  llvm::SmallSetVector<ir::Value, 8> sources;
  sources.insert(e.plan.code[e.seen.first].args[0]);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    for (const ir::Instr& instr : e.plan.code) {
      if (instr.result != sources[next]) continue;
      if (isExchange(instr.op)) return false;
      given |= instr.op == ir::Op::Param ||
               (instr.op == ir::Op::Load && instr.site != 0 && !e.plan.program.sites[instr.site].library &&
                e.plan.objects[e.plan.pcOf(instr)].empty());
      if (isArithmetic(instr.op) && !isComparison(instr.op)) sources.insert_range(instr.args);
    }
  }
  return given;
}

/// A race under ordinary data, or a constant mask that leaves out its caller, needs no more of the data than
/// that they lead there. Other faults may be ruled out by data that agree or are in range.
bool needsSpecialData(const HazardEvidence& e) {
  if (e.is(Kind::Race)) return e.trial.scenario.data == Scenario::DataPattern::Flat;
  return e.is(Kind::OutsideMask) ? (e.seen.addresses & kThreadData) != 0 : e.restsOn(kThreadData);
}

}  // namespace

facts::Doubts assumptionsOf(const HazardEvidence& e) {
  using enum ir::Kernel::TemplateArguments;
  facts::Doubts doubts;
  doubts.addIf(e.restsOn(kGuess), UnknownCode);
  doubts.addIf(restsOnUnsetConstant(e), UnsetConstant);
  doubts.addIf(hasGivenMask(e), GivenMask);
  doubts.addIf(e.seen.onInitialFlag, InitialFlag);
  doubts.addIf(bothIndicesLoaded(e), LoadedIndices);
  doubts.addIf(dataChoosesWriters(e), DataChoosesWriter);
  doubts.addIf(needsSpecialData(e), VariedData);
  doubts.addIf(e.kernel.templateArguments == GuessedValues, GuessedTemplateValues);
  doubts.addIf(e.kernel.templateArguments == GuessedTypes, GuessedTemplateTypes);
  doubts.addIf(e.is(Kind::Race) && e.plan.program.shared[e.seen.hazard.first.object].ofCaller, CallersMemory);
  return doubts;
}

}  // namespace smemlint::explore
