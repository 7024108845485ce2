#include "hosts.h"

namespace smemlint::explore {
namespace {

bool namesKernel(const ir::Instr& instr) { return instr.op == ir::Op::Launch || instr.op == ir::Op::OptIn; }

}  // namespace

HostCache::Entry::Entry(const ir::Program& program) : slicer(program) {
  for (const auto [pc, instr] : llvm::enumerate(program.code)) {
    if (!namesKernel(instr)) continue;
    for (const std::uint32_t variable : slicer.pointsTo().variables(instr.args[ir::kKernel]))
      byKernel.emplace(program.variables[variable].kernel, pc);
  }
}

std::vector<const Plan*> HostCache::plans(const ir::HostProgram& host, ir::Op op, std::uint32_t kernel) {
  // Each plan costs a pass over the whole program, and launches further down rarely differ from the first.
  constexpr std::size_t kMaxPlans = 16;
  Entry& entry = entries_.try_emplace(&host, host.program).first->second;
  std::vector<const Plan*> found;
  for (const auto& [id, pc] : llvm::make_range(entry.byKernel.equal_range(kernel))) {
    if (host.program.code[pc].op != op || found.size() == kMaxPlans) continue;
    const ir::Instr* goal = &host.program.code[pc];
    if (!plans_.contains(goal))
      plans_.try_emplace(goal, host.program, entry.slicer.pointsTo(), entry.slicer.launch(pc));
    found.push_back(&plans_.at(goal));
  }
  return found;
}

const ir::Instr& goalOf(const Plan& host) { return *llvm::find_if(host.code, namesKernel); }

}  // namespace smemlint::explore
