#include "engines.h"

#include <llvm/Support/Process.h>
#include "harness/catch.h"
#include "harness/workspace.h"
#include "smemlint/analysis/examine.h"
#include "smemlint/facts/witness.h"
#include "smemlint/lower/translate.h"
#include "smemlint/prove/prove.h"

namespace smemlint::test {
namespace {

std::optional<Witness> firstWitness(const analysis::KernelAnalysis& examination, Memory memory) {
  const auto& hazards = examination.facts.hazards;
  const auto found = llvm::find_if(
      hazards,
      std::mem_fn(memory == Memory::Global ? &facts::Hazard::isGlobal : &facts::Hazard::contradictsProof));
  const std::optional<facts::Hazard> hazard = found != hazards.end() ? *found : examination.counterexample;
  if (!hazard) return std::nullopt;
  Witness witness{hazard->launchInfo.block, hazard->launchInfo.blockIndex};
  for (const llvm::StringRef stated : hazard->launchInfo.values) {
    const auto [name, value] = stated.split(" = ");
    value.getAsInteger(10, witness.values[name.str()]);
  }
  return witness;
}

std::vector<FaultyLaunch> faultyLaunches(const analysis::KernelAnalysis& examination) {
  std::vector<facts::Hazard> hazards = examination.facts.hazards;
  if (examination.counterexample) hazards.push_back(*examination.counterexample);
  const std::vector types(examination.facts.program().params.size(), ir::Type::I64);
  std::vector<FaultyLaunch> launches;
  for (const facts::Hazard& hazard : hazards) {
    if (!hazard.isCoveredByProof()) continue;
    const facts::LaunchInputs inputs = hazard.witness->stimulus(types);
    launches.push_back(
        {inputs.grid, inputs.block, inputs.dynamicBytes, inputs.arguments, !hazard.isGuessed()});
  }
  return launches;
}

Answer ask(const ir::Kernel& kernel, const ir::KernelCallers& launchers, const Question& question,
           launch::HostSliceCache& hosts) {
  const analysis::KernelTask task{
      .target = Architecture::named("sm_90"),
      .stated = {.block = question.launched ? std::nullopt : std::optional(question.shape)},
      .followsGlobal = question.memory == Memory::Global};
  const analysis::KernelAnalysis examination = examine(kernel, launchers, task, hosts);
  KernelResult result = summarize(examination);
  analysis::completeReason(result);
  const prove::Proof alone =
      prove::prove(kernel.program, ir::Slicer(kernel.program), symbolic::LaunchCase{question.shape},
                   {.steps = prove::stepsFor(1, true), .suspects = false});
  return {alone.holds, result.verdict() == Verdict::Proved, result.reason,
          firstWitness(examination, question.memory),
          question.listsLaunches ? faultyLaunches(examination) : std::vector<FaultyLaunch>()};
}

}  // namespace

std::size_t setting(const char* variable, const char* otherwise) {
  return std::stoul(llvm::sys::Process::GetEnv(variable).value_or(otherwise));
}

std::vector<Answer> analyse(const std::string& source, const std::vector<Question>& questions) {
  const Workspace workspace;
  workspace.write("random.cu", source);
  std::map<std::string, Answer> answers;
  launch::HostSliceCache hosts;
  const auto consume = [&](const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                           const lower::KernelSyntax&) {
    if (const auto question = std::ranges::find(questions, kernel.name, &Question::kernel);
        question != questions.end())
      answers[kernel.name] = ask(kernel, launchers, *question, hosts);
  };
  const ParseOptions file{.file = workspace.path("random.cu"), .directory = workspace.root()};
  for (const LocatedMessage& error : lower::translate(file, consume).errors)
    FAIL("line " << error.where.line << ": " << error.message);
  REQUIRE(answers.size() == questions.size());
  std::vector<Answer> ordered;
  for (const Question& question : questions) ordered.push_back(answers.at(question.kernel));
  return ordered;
}

}  // namespace smemlint::test
