#include "smemlint/ir/limits.h"
#include "variables.h"

namespace smemlint::exec {
namespace {

/// The environment of host code, in which every unknown value is an input.
class HostEnvironment final : public Environment {
 public:
  /// Records only the launches whose Kernel::id is `kernel`.
  HostEnvironment(State& state, std::uint32_t kernel) : state_(state), kernel_(kernel), variables_(state) {}

  void execute(const Instr& instr) override {
    Registers& registers = state_.registers;
    switch (instr.op) {
      case Op::Param: return registers.assign(instr.result, parameterInput(state_, instr, false));
      case Op::Unknown:
        if (isFreshBuffer(instr)) return registers.assign(instr.result, {unknownPointer(++calls_)});
        if (instr.as<ir::UnknownKind>() != ir::UnknownKind::Lost) return computeUnknown(state_, instr);
        return registers.assign(instr.result, {state_.scenario.size, registers.taintOf(instr) | kGuess});
      case Op::Clobber: return clobber(instr);
      case Op::Upload: return upload(instr);
      case Op::Launch:
      case Op::OptIn: return recordLaunch(instr);
      // A kernel that launches another runs as host code, so threadIdx and the like are unknown.
      default: return registers.assign(instr.result, {0, kGuess});
    }
  }

  void access(const Instr& instr) override {
    const NonSharedAccess access{.address = state_.operand(instr, 0)[0], .everyThread = true};
    const ir::Address address = ir::decode(access.address);
    const auto outside = [&](const NonSharedAccess& outer) { return accessOutside(instr, outer); };
    state_.run.work += kAccessCost + 1;
    if (writes(instr)) restore(access.address, access.address + sizeOf(instr.type));
    TaintedValue word =
        variables_.contains(address) ? variables_.access(instr, access, outside) : outside(access);
    if (instr.op == Op::Load) word = readClobbered(instr, access.address).value_or(word);
    // A load from an unknown address is a new input, free of the address's taint.
    if (address.space != ir::Space::Unknown) word.taint |= state_.taintOf(instr.args[0]);
    state_.registers.assign(instr.result, word);
  }

  void taintTargets(Pc store, Taint taint) override { variables_.taintTargets(store, taint); }
  bool excuses(FailedPrecondition&) override { return false; }

 private:
  /// Bytes of a local variable that unknown code has overwritten.
  struct ClobberedRange {
    std::int64_t end;
    Pc by;
    std::uint64_t call;
  };

  /// True if each call yields a distinct buffer. That matters to global-memory races, and for memory that
  /// host code fills.
  [[nodiscard]] bool isFreshBuffer(const Instr& instr) const {
    const bool allocates =
        instr.op == Op::Unknown &&
        llvm::is_contained({"malloc", "calloc", "new"}, state_.plan.program.strings[instr.index]);
    return instr.type == ir::Type::Ptr && (allocates || state_.scenario.blocks != Scenario::GridExtent::One);
  }

  TaintedValue accessOutside(const Instr& instr, const NonSharedAccess& access) {
    if (carriesValue(instr)) {
      const std::int64_t bits = state_.operand(instr, 1)[0];
      const Taint taint = state_.taintOf(instr) | state_.controlTaint();
      for (unsigned i = 0; i < sizeOf(instr.type); ++i)
        stored_[access.address + i] = {bits >> 8 * i & 0xff, taint};
    }
    if (instr.result == ir::kNoValue) return {};
    const auto storedByte = [&](unsigned i) {
      const auto found = stored_.find(access.address + i);
      return found != stored_.end() ? std::optional(found->second) : std::nullopt;
    };
    if (const std::optional<TaintedValue> known = assemble(instr.type, storedByte)) return *known;
    const bool enumerator = instr.op == Op::Load && instr.as<ir::LoadKind>() == ir::LoadKind::Enumerator;
    return state_.readInput(mix(access.address), instr.type, state_.namesOfSite(),
                            enumerator ? access.initial.value_or(0) : access.initial);
  }

  [[nodiscard]] const ClobberedRange* clobberedAt(std::int64_t address) const {
    const auto after = clobbered_.upper_bound(address);
    return after == clobbered_.begin() || std::prev(after)->second.end <= address ? nullptr
                                                                                  : &std::prev(after)->second;
  }

  [[nodiscard]] std::optional<TaintedValue> byteAt(std::int64_t address, const Instr& upload) {
    // The iterations of a loop that the run has skipped may have stored anything.
    if (clobberedAt(address) != nullptr || !state_.run.cutoffs.empty()) return std::nullopt;
    // A slice has all stores to allocated memory only if that is copied to a buffer.
    if (ir::decode(address).space != ir::Space::Unknown ||
        upload.as<ir::UploadKind>() != ir::UploadKind::ToBuffer)
      return variables_.byteAt(ir::decode(address));
    const auto stored = stored_.find(address);
    return stored != stored_.end() ? std::optional(stored->second) : std::nullopt;
  }

  /// Copies to `offset` in what is `known` of some memory of the device, which holds at most `capacity`
  /// bytes.
  void copy(const Instr& upload, std::shared_ptr<const Bytes>& known, std::int64_t offset,
            std::int64_t capacity) {
    const std::int64_t source = state_.operand(upload, 1)[0];
    const std::int64_t end =
        std::min(offset + std::clamp<std::int64_t>(state_.operand(upload, 2)[0], 0, capacity), capacity);
    if (offset < 0 || end <= offset) return;
    Bytes bytes = known ? *known : Bytes();
    bytes.resize(std::max<std::size_t>(bytes.size(), end));
    // The addresses of buffers are inputs, and say nothing of their contents.
    const Taint ofValues = ~state_.inputs.taintOf(ir::Type::Ptr);
    for (std::int64_t at = offset; at < end; ++at) {
      bytes[at] = byteAt(source + at - offset, upload);
      if (bytes[at]) bytes[at]->taint = (bytes[at]->taint | state_.taintOf(upload)) & ofValues;
    }
    state_.run.work += bytes.size();
    known = std::make_shared<const Bytes>(std::move(bytes));
  }

  void upload(const Instr& instr) {
    const ir::Address target = ir::decode(state_.operand(instr, 0)[0]);
    if (target.space == ir::Space::Unknown)
      return copy(instr, buffers_[target.object], target.offset, limits::kInitializerBytes);
    if (!variables_.contains(target)) return;
    const ir::Variable& variable = state_.plan.program.variables[target.object];
    if (instr.as<ir::UploadKind>() == ir::UploadKind::Exposure) exposed_.insert(variable.symbol);
    auto earlier = constants_.extract(variable.symbol);
    if (exposed_.contains(variable.symbol)) return;
    std::shared_ptr<const Bytes> known = earlier ? std::move(earlier.mapped()) : nullptr;
    copy(instr, known, target.offset, static_cast<std::int64_t>(variable.size));
    if (known) constants_.emplace(variable.symbol, std::move(known));
  }

  /// What has been copied to the memory from `address` on; null if nothing.
  [[nodiscard]] std::shared_ptr<const Bytes> contentsAt(ir::Address address) const {
    const auto buffer = address.space == ir::Space::Unknown ? buffers_.find(address.object) : buffers_.end();
    if (buffer == buffers_.end() || buffer->second == nullptr || address.offset < 0 ||
        address.offset >= std::ssize(*buffer->second))
      return nullptr;
    return std::make_shared<const Bytes>(buffer->second->begin() + address.offset, buffer->second->end());
  }

  std::optional<TaintedValue> readClobbered(const Instr& load, std::int64_t address) {
    const ClobberedRange* range = clobberedAt(address);
    if (range == nullptr) return std::nullopt;
    if (isFreshBuffer(load)) return TaintedValue{unknownPointer(mix(address, range->call))};
    // Name the input by its source text, which tells struct members apart.
    const std::string& variable = state_.plan.program.variables[ir::decode(address).object].name;
    const std::string& text = state_.plan.site(state_.pc()).text;
    return state_.readInput(
        mix(address, range->by), load.type,
        {text.starts_with(variable + '.') || text.starts_with(variable + '[') ? text : variable,
         state_.namesOfSite().label},
        load.as<ir::LoadKind>() == ir::LoadKind::Enumerator ? std::optional(0) : std::nullopt);
  }

  void clobber(const Instr& instr) {
    const std::int64_t begin = state_.operand(instr, 0)[0];
    if (const std::int64_t bytes = state_.operand(instr, 1)[0]; bytes != 0) clobber(begin, begin + bytes);
    for (const std::uint32_t variable : state_.plan.variables.lookup(state_.pc())) {
      const std::int64_t start = addressOf(ir::Space::Variable, variable);
      clobber(start, start + ir::kWholeObject);
    }
  }

  void clobber(std::int64_t begin, std::int64_t end) {
    stored_.erase(stored_.lower_bound(begin), stored_.lower_bound(end));
    const ir::Address address = ir::decode(begin);
    if (!variables_.contains(address) ||
        state_.plan.program.variables[address.object].kind != ir::Variable::Kind::Local)
      return;
    restore(begin, end);
    clobbered_[begin] = {end, state_.pc(), ++calls_};
  }

  /// Removes a byte range from those that unknown code has overwritten.
  void restore(std::int64_t begin, std::int64_t end) {
    for (const std::int64_t edge : {begin, end}) {
      const auto after = clobbered_.lower_bound(edge);
      if (after == clobbered_.begin() || std::prev(after)->second.end <= edge) continue;
      ClobberedRange& across = std::prev(after)->second;
      clobbered_[edge] = {std::exchange(across.end, edge), across.by, across.call};
    }
    clobbered_.erase(clobbered_.lower_bound(begin), clobbered_.lower_bound(end));
  }

  void recordLaunch(const Instr& instr) {
    const ExecutionPlan& plan = state_.plan;
    Run& run = state_.run;
    const auto word = [&](unsigned position) {
      return TaintedValue{state_.operand(instr, position)[0],
                          hostDataAsInput(state_.taintOf(instr.args[position]))};
    };
    const ir::Address callee = ir::decode(word(ir::kKernel).bits);
    if (!variables_.contains(callee) || plan.program.variables[callee.object].kernel != kernel_) {
      if (run.violations.size() < limits::kFailedPreconditions)
        run.violations.push_back({.distance = 1, .taint = word(ir::kKernel).taint});
      return;
    }
    Launch& launch = run.launches.emplace_back();
    if (instr.op == Op::OptIn) {
      launch.dynamicBytes = word(1);
    } else {
      for (unsigned axis = 0; axis < 3; ++axis) {
        launch.grid.at(axis) = word(ir::kGrid + axis);
        launch.block.at(axis) = word(ir::kBlock + axis);
        launch.cluster.at(axis) = word(ir::kCluster + axis);
      }
      launch.dynamicBytes = word(ir::kDynamicBytes);
      launch.constants = constants_;
      for (unsigned i = ir::kFirstArgument; i < instr.args.size(); ++i) {
        TaintedValue& argument = launch.arguments.emplace_back(word(i));
        if (auto contents = contentsAt(ir::decode(argument.bits))) {
          launch.buffers[i - ir::kFirstArgument] = std::move(contents);
          argument.taint &= ~state_.inputs.taintOf(ir::Type::Ptr);
        }
        launch.argumentTypes.push_back(plan.values[instr.args[i]].type);
      }
    }
    if (!plan.viable[state_.pc() + 1])
      state_.stopped = true;
    else if (run.launches.size() == limits::kLaunchesPerHostRun)
      state_.cutShort(CutoffReason::EndlessLoop, state_.pc());
  }

  State& state_;
  std::uint32_t kernel_;
  VariableMemory variables_;
  std::uint64_t calls_ = 0;  ///< Numbers the calls of unknown code.
  Constants constants_;
  std::map<std::uint32_t, std::shared_ptr<const Bytes>> buffers_;  ///< By ir::Address::object.
  std::set<std::string> exposed_;                     ///< The constant variables whose address the host has.
  std::map<std::int64_t, TaintedValue> stored_;       ///< The bytes outside local variables, by address.
  std::map<std::int64_t, ClobberedRange> clobbered_;  ///< Disjoint ranges, keyed by first address.
};

}  // namespace

Taint hostDataAsInput(Taint taint) {
  constexpr Taint kLastInput = ~(~Taint{0} >> 1);
  return (taint & kThreadData) != 0 ? (taint & ~kThreadData) | kLastInput : taint;
}

std::unique_ptr<Environment> makeHostWorld(State& state, std::uint32_t kernel) {
  return std::make_unique<HostEnvironment>(state, kernel);
}

}  // namespace smemlint::exec
