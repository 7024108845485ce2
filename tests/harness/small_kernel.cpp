#include "harness/small_kernel.h"

namespace smemlint::test {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr exec::RunOptions kOptions{.budget = 10'000'000, .longLoop = 100'000};

exec::Launch launchOf(std::uint32_t threads) { return {.block = {{{threads}, {1}, {1}}}}; }

}  // namespace

SmallKernel::SmallKernel() : rank(build.builtin(ir::Builtin::ThreadRank)) {
  program.frames.emplace_back();
  program.shared.push_back({.name = "s", .size = kWords * 4});
}

Value SmallKernel::element(Value index) {
  return build.binary(Op::Add, build.constant(Type::Ptr, addressOf(ir::Space::Shared, 0)),
                      apply(Op::Mul, index, 4));
}

Value SmallKernel::load(Value index) {
  return build.compute({.op = Op::Load, .type = Type::U32, .args = {element(index)}});
}

void SmallKernel::store(Value index, Value value) {
  build.emit({.op = Op::Store, .type = Type::U32, .args = {element(index), value}});
}

void SmallKernel::emit(Op op, std::initializer_list<Value> args) { build.emit({.op = op, .args = args}); }

void SmallKernel::inThreads(std::int64_t first, std::int64_t end, const std::function<void()>& body) {
  build.when(apply(Op::Lt, apply(Op::Sub, rank, first), end - first), 0, body);
}

detect::ObservedRun SmallKernel::watch(std::uint32_t threads) const {
  exec::InputTable inputs;
  return detect::watchBlock({program, ir::PointsTo(program), program.code}, {inputs, {}}, launchOf(threads),
                            kOptions);
}

exec::Run SmallKernel::run(std::uint32_t threads, exec::Observer& observer) const {
  exec::InputTable inputs;
  return exec::runBlock({program, ir::PointsTo(program), program.code}, {inputs, {}}, launchOf(threads),
                        kOptions, &observer);
}

std::vector<SmallKernel::Kind> SmallKernel::hazards(std::uint32_t threads) const {
  std::vector<Kind> kinds;
  for (const auto& [key, seen] : watch(threads).seen.hazards) kinds.push_back(seen.hazard.kind);
  return kinds;
}

}  // namespace smemlint::test
