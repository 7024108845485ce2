#include "global_memory.h"
#include "shared_memory.h"
#include "variables.h"

namespace smemlint::exec {

namespace {

constexpr std::int64_t kPatchBytes = 256;
constexpr std::uint64_t kSharedWindowBytes = 256 * kKiB;

std::optional<TaintedValue> wordAt(const Bytes& bytes, std::int64_t offset, ir::Type type) {
  if (offset < 0 || offset > std::ssize(bytes) - sizeOf(type)) return std::nullopt;
  return assemble(type, [&](unsigned i) { return bytes[offset + i]; });
}

/// The value that the host copied into a variable that no kernel writes, or else its initial value, if known.
std::optional<TaintedValue> readSymbol(const Launch& launch, const ir::Variable& variable,
                                       std::int64_t offset, ir::Type type) {
  if (!variable.setByHost) {
    const auto initial = variable.initialAt(offset, type);
    return initial ? std::optional(TaintedValue{*initial}) : std::nullopt;
  }
  const auto uploaded = launch.constants.find(variable.symbol);
  return uploaded != launch.constants.end() ? wordAt(*uploaded->second, offset, type) : std::nullopt;
}

/// The environment of device code: the launch, shared memory, and global memory with sampled contents.
class DeviceEnvironment final : public Environment {
 public:
  DeviceEnvironment(State& state, const Launch& launch)
      : state_(state), launch_(launch), variables_(state), shared_(state, launch), global_(state) {}

  void execute(const Instr& instr) override {
    switch (instr.op) {
      case Op::Builtin: return builtin(instr);
      case Op::Cluster: return cluster(instr);
      case Op::Peer:
      case Op::Owner: return peer(instr);
      case Op::IsRemote: return isRemote(instr);
      case Op::Param: {
        const TaintedValue argument = parameter(instr);
        state_.trace(&Observer::onParameter, instr.index, argument.bits);
        return state_.registers.assign(instr.result, argument);
      }
      case Op::Unknown: return computeUnknown(state_, instr);
      default: return opaque(instr);
    }
  }

  void access(const Instr& instr) override {
    if (instr.op == Op::MatrixRead) return shared_.readMatrix(instr);
    Registers& registers = state_.registers;
    const Threads& threads = state_.running();
    const Operand addresses = registers.operand(instr, 0);
    const bool everyThread = registers.agreed(addresses).has_value();
    if (everyThread && variables_.accessAlike(instr, ir::decode(addresses[threads.front()]))) return;
    // If all threads make the same access, a few suffice to find races: the first two, the last and, if warps
    // synchronise separately, one per warp.
    const bool alike = everyThread && state_.layout.blocks == 1 && !state_.plan.followsGlobal() &&
                       instr.op != Op::Atomic && !isAsync(instr) && !state_.plan.polls.contains(instr.site) &&
                       registers.operand(instr, 1).isUniform();
    if (!alike && shared_.accessPlainly(instr, everyThread)) return;
    if (!everyThread && loadPlainData(instr)) return;
    const llvm::ArrayRef objects = state_.plan.objects[state_.pc()];
    const auto global = [&](const NonSharedAccess& access) { return accessGlobal(instr, access); };
    const auto variable = [&](const NonSharedAccess& access) { return accessVariable(instr, access); };
    Taint taint = registers.taintOf(instr.args[0]);
    bool touchedShared = false;
    for (const auto [position, thread] : llvm::enumerate(threads)) {
      const NonSharedAccess access{thread, addresses[thread], everyThread};
      const PeerAddresses::PeerLocation place = locate(access.address, thread, objects);
      const ir::Address& address = place.address;
      const bool isVariable = variables_.contains(address);
      const bool standsForWarp = state_.plan.hasHandshakes && thread % kWarpSize == 0;
      if (alike && !isVariable && position >= 2 && position + 1 != threads.size() && !standsForWarp) {
        registers.scratch[thread] = registers.scratch[threads.front()];
        continue;
      }
      const bool isShared = address.space == ir::Space::Shared && llvm::is_contained(objects, address.object);
      const TaintedValue word = isShared     ? shared_.access(instr, thread, place, everyThread)
                                : isVariable ? variables_.access(instr, access, variable)
                                             : global(access);
      if (!isShared) state_.trace(&Observer::onOuter, state_.pc(), access.address, word.bits);
      registers.scratch[thread] = word.bits;
      taint |= word.taint;
      touchedShared |= isShared;
      state_.run.work += kAccessCost;
    }
    state_.run.work += threads.size();
    if (touchedShared || (state_.options.forProof && !objects.empty())) shared_.finishStep(instr, alike);
    registers.assignScratch(instr.result, taint);
  }

  void taintTargets(Pc store, Taint taint) override {
    variables_.taintTargets(store, taint);
    shared_.taintTargets(store, taint);
  }

  /// Excuses an assertion that fails on sampled data, since real data may pass it.
  bool excuses(FailedPrecondition& failure) override {
    failure.taint |= state_.controlTaint();
    const bool byData = (failure.taint & (kThreadData | kGuess)) != 0;
    state_.run.dataBrokeAssertion |= byData;
    return byData;
  }

 private:
  void builtin(const Instr& instr) {
    using enum ir::Builtin;
    const auto yield = [&](TaintedValue word) { state_.registers.assign(instr.result, word); };
    const unsigned axis = instr.index;
    switch (instr.as<ir::Builtin>()) {
      case BlockDim: return yield(launch_.block.at(axis));
      case GridDim: return yield(launch_.grid.at(axis));
      case BlockSize:
        return yield({static_cast<std::int64_t>(launch_.shape().volume()), launch_.shapeTaint()});
      case DynamicBytes:
        return yield(launch_.dynamicBytes.value_or(TaintedValue{kDefaultSharedLimit, kGuess}));
      case BlockIdx: return blockIndex(instr);
      case ThreadIdx:
      case ThreadRank: return threadIndex(instr);
    }
  }

  /// A block's coordinate within its cluster.
  [[nodiscard]] std::int64_t positionOf(unsigned block, unsigned axis) const {
    const Dim3 shape = launch_.clusterShape();
    if (state_.layout.blocks == 1) return 0;
    return block / (axis == 0 ? 1 : axis == 1 ? shape.x : shape.x * shape.y) % shape[axis];
  }

  /// Yields blockIdx. A cluster run uses the cluster that contains the scenario's block.
  void blockIndex(const Instr& instr) {
    const unsigned axis = instr.index;
    if (!launch_.blocks.empty()) {
      for (const Thread thread : state_.running())
        state_.registers.scratch[thread] = launch_.blocks[state_.blockOf(thread)][axis];
      return state_.registers.assignScratch(instr.result, kBlockIndex);
    }
    TaintedValue first = state_.inputs.blockIndex(state_.scenario, axis, launch_.grid.at(axis));
    if (state_.plan.usesCluster)
      first.bits -= first.bits % std::max<std::int64_t>(launch_.cluster.at(axis).bits, 1);
    Dim3& block = state_.run.blockIndex;
    (axis == 0 ? block.x : axis == 1 ? block.y : block.z) = first.bits;
    if (state_.layout.blocks == 1) return state_.registers.assign(instr.result, first);
    for (const Thread thread : state_.running())
      state_.registers.scratch[thread] = first.bits + positionOf(state_.blockOf(thread), axis);
    state_.registers.assignScratch(instr.result, first.taint);
  }

  void cluster(const Instr& instr) {
    const auto query = instr.as<ir::ClusterQuery>();
    if (query == ir::ClusterQuery::Extent)
      return state_.registers.assign(instr.result, launch_.cluster.at(instr.index));
    for (const Thread thread : state_.running()) {
      const unsigned block = state_.blockOf(thread);
      state_.registers.scratch[thread] =
          query == ir::ClusterQuery::Rank ? block : positionOf(block, instr.index);
    }
    state_.registers.assignScratch(instr.result, launch_.clusterTaint());
  }

  void peer(const Instr& instr) {
    Registers& registers = state_.registers;
    const Operand addresses = registers.operand(instr, 0);
    const Operand ranks = registers.operand(instr, 1);
    for (const Thread thread : state_.running()) {
      registers.scratch[thread] =
          instr.op == Op::Peer ? ir::wrap(instr.type, state_.peers.mapTo(addresses[thread], ranks[thread]))
                               : state_.peers.locate(PeerAddresses::widen(addresses[thread]), thread).block;
    }
    registers.assignScratch(instr.result, registers.taintOf(instr),
                            instr.op == Op::Peer ? registers.viewOf(instr.args[0]) : 0);
  }

  void isRemote(const Instr& instr) {
    Registers& registers = state_.registers;
    if (!state_.plan.usesCluster) return registers.assign(instr.result, {0});
    const Operand addresses = registers.operand(instr, 0);
    for (const Thread thread : state_.running())
      registers.scratch[thread] = state_.peers.isRemote(addresses[thread], thread) ? 1 : 0;
    registers.assignScratch(instr.result, registers.taintOf(instr));
  }

  void threadIndex(const Instr& instr) {
    const Dim3 shape = launch_.shape();
    const unsigned axis = instr.index;
    const bool isRank = instr.as<ir::Builtin>() == ir::Builtin::ThreadRank;
    const std::uint32_t stride = isRank || axis == 0 ? 1 : axis == 1 ? shape.x : shape.x * shape.y;
    const std::uint32_t extent = isRank ? kMaxBlockSize : shape[axis];
    std::vector<std::int64_t>& indices = threadIndices_.at(isRank ? 3 : axis);
    for (std::size_t thread = indices.size(); thread < state_.layout.count(); ++thread)
      indices.push_back(state_.rankOf(thread) / stride % extent);
    state_.registers.scratch = indices;
    state_.registers.assignScratch(instr.result,
                                   isRank ? launch_.shapeTaint() : launch_.block.at(axis).taint);
  }

  [[nodiscard]] TaintedValue parameter(const Instr& instr) const {
    if (launch_.arguments.size() != state_.plan.program.params.size() ||
        (launch_.arguments[instr.index].taint & kGuess) != 0)
      return parameterInput(state_, instr, true);
    const TaintedValue argument = launch_.arguments[instr.index];
    return {ir::convert(instr.type, launch_.argumentTypes[instr.index], argument.bits), argument.taint};
  }

  void opaque(const Instr& instr) {
    const auto kind = instr.as<ir::OpaqueKind>();
    if (kind == ir::OpaqueKind::Control) state_.cutShort(CutoffReason::UnknownJump, state_.pc());
    if (kind != ir::OpaqueKind::Memory) state_.forgetHistory();
    for (std::uint32_t object = 0; object < state_.plan.program.shared.size(); ++object)
      state_.emit(&Observer::onUnseenWrite, object);
  }

  /// Resolves a shared address to one of its points-to `objects`, even if it is far out of bounds.
  [[nodiscard]] PeerAddresses::PeerLocation locate(std::int64_t address, Thread thread,
                                                   llvm::ArrayRef<std::uint32_t> objects) const {
    if (objects.empty() || !ir::stemsFromShared(address)) return state_.peers.locate(address, thread);
    const PeerAddresses::PeerLocation place = state_.peers.locate(PeerAddresses::widen(address), thread);
    if (place.address.space == ir::Space::Shared && llvm::is_contained(objects, place.address.object))
      return place;
    // Masking an address to the shared window clears the bits that identify the object.
    const std::int64_t inWindow = address - ir::kSharedBase;
    if (objects.size() == 1 && 0 <= inWindow && std::cmp_less(inWindow, kSharedWindowBytes))
      return {{ir::Space::Shared, objects.front(), inWindow}, state_.blockOf(thread)};
    const std::uint32_t nearest = std::ranges::min(
        objects, {}, [&](std::uint32_t object) { return std::abs(ir::offsetFrom(object, address)); });
    return {{ir::Space::Shared, nearest, ir::offsetFrom(nearest, address)}, state_.blockOf(thread)};
  }

  /// The fast path of sample() for an ordinary buffer load. Returns false if it does not apply.
  bool loadPlainData(const Instr& instr) {
    const ExecutionPlan& plan = state_.plan;
    const Scenario& scenario = state_.scenario;
    const Pc pc = state_.pc();
    if (instr.op != Op::Load || instr.result == ir::kNoValue || !plan.objects[pc].empty() ||
        plan.followsGlobal() || state_.options.traced || plan.polls.contains(instr.site) ||
        plan.site(pc).isVolatile || scenario.data == Scenario::DataPattern::Patchy ||
        !launch_.buffers.empty())
      return false;
    Registers& registers = state_.registers;
    const Threads& threads = state_.running();
    const Operand addresses = registers.operand(instr, 0);
    for (const Thread thread : threads) {
      if (addresses[thread] >> ir::kSpaceShift == ir::mode(ir::Space::Variable)) return false;
      const std::uint64_t key = mix(addresses[thread]);
      registers.scratch[thread] = chosenOr(state_.inputs.data(scenario, key, instr.type), key, instr.type);
    }
    state_.run.work += (kAccessCost + 1) * threads.size();
    registers.assignScratch(instr.result, registers.taintOf(instr.args[0]) | kThreadData);
    return true;
  }

  [[nodiscard]] std::int64_t chosenOr(std::int64_t data, std::uint64_t key, ir::Type type) const {
    const auto chosen = state_.scenario.values.find(key);
    return ir::wrap(type, chosen != state_.scenario.values.end() ? chosen->second : data);
  }

  TaintedValue accessVariable(const Instr& instr, const NonSharedAccess& access) {
    const ir::Address address = ir::decode(access.address);
    const ir::Variable& variable = state_.plan.program.variables[address.object];
    if (variable.kind == ir::Variable::Kind::Local) return sample(instr, access);
    if (variable.symbol.empty() || instr.op != Op::Load) return accessGlobal(instr, access);
    const std::optional<TaintedValue> known = readSymbol(launch_, variable, address.offset, instr.type);
    if (known && known->taint == 0) return *known;
    if (!variable.isConstantMemory) return accessGlobal(instr, access);
    const TaintedValue word = known ? *known : sample(instr, access);
    return {word.bits, word.taint | kUnsetConstant};
  }

  /// The value that the host has copied to `address` in a buffer, if the source settles it.
  [[nodiscard]] std::optional<TaintedValue> readBuffer(std::int64_t address, ir::Type type) const {
    for (const auto& [index, contents] : launch_.buffers) {
      const auto word = wordAt(*contents, address - launch_.arguments[index].bits, type);
      if (word && word->taint == 0 && type != ir::Type::Ptr) return word;
    }
    return std::nullopt;
  }

  TaintedValue accessGlobal(const Instr& instr, const NonSharedAccess& access) {
    if (state_.plan.followsGlobal() && state_.layout.wholeBlock) {
      NonSharedAccess own = access;
      // A load whose address depends on blockIdx is data, not a launch input.
      own.everyThread &= (state_.taintOf(instr.args[0]) & kBlockIndex) == 0;
      return global_.access(instr, own, [&] { return sample(instr, own); });
    }
    if (carriesValue(instr))
      state_.emit(&Observer::onGlobalStore, state_.pc(), access.thread, access.address,
                  state_.operand(instr, 1)[access.thread]);
    return sample(instr, access);
  }

  /// What global memory holds where no thread of the run has written.
  TaintedValue sample(const Instr& instr, const NonSharedAccess& access) {
    const Pc pc = state_.pc();
    const Scenario& scenario = state_.scenario;
    if (instr.result == ir::kNoValue) return {};
    if (const std::optional<TaintedValue> known = readBuffer(access.address, instr.type)) return *known;
    const bool atomic = instr.op == Op::Atomic;
    if (atomic && instr.as<ir::AtomicKind>() == ir::AtomicKind::Cas && carriesValue(instr))
      return {state_.operand(instr, 1)[access.thread], kThreadData};

    std::uint64_t key = mix(access.address);
    // Polled values vary by iteration, since other blocks may write in between.
    const Pc loop = state_.plan.structure.loopAround(pc);
    const bool polls = state_.plan.polls.contains(instr.site) &&
                       llvm::any_of(launch_.grid, [](TaintedValue blocks) { return blocks.bits > 1; });
    if ((atomic || polls || state_.plan.site(pc).isVolatile) && loop != ir::kNoPc)
      key = mix(key, state_.iterations.lookup(loop));
    if (polls) key = mix(key, state_.rankOf(access.thread) / kWarpSize);
    if (atomic && writes(instr)) key = mix(key, state_.rankOf(access.thread));
    const bool uniform =
        access.everyThread && !polls && (instr.op == Op::Load || state_.running().size() == 1);
    const bool inPatch = scenario.data == Scenario::DataPattern::Patchy && !uniform &&
                         instr.type != ir::Type::Ptr &&
                         (access.address / (kPatchBytes << 2 * (scenario.seed % 2)) & 1) == 0;
    const std::int64_t data =
        access.initial.value_or(inPatch ? 0 : state_.inputs.data(scenario, key, instr.type));
    if (!uniform || (state_.taintOf(instr.args[0]) & kThreadData) != 0)
      return {chosenOr(data, key, instr.type), kThreadData};
    // Treat constant memory as kernel parameters, not as sampled buffer contents.
    const bool isParameter = ir::decode(access.address).space == ir::Space::Variable &&
                             instr.op == Op::Load && !isFloat(instr.type);
    const TaintedValue input =
        state_.readInput(key, instr.type, state_.namesOfSite(), isParameter ? access.initial : data);
    return {input.bits, input.taint | kUniformData};
  }

  State& state_;
  const Launch& launch_;
  VariableMemory variables_;
  SharedMemory shared_;
  GlobalMemory global_;
  std::array<std::vector<std::int64_t>, 4> threadIndices_;  ///< threadIdx.x, y, z and the rank.
};

}  // namespace

std::unique_ptr<Environment> makeDeviceWorld(State& state, const Launch& launch) {
  return std::make_unique<DeviceEnvironment>(state, launch);
}

}  // namespace smemlint::exec
