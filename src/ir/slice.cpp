#include "smemlint/ir/slice.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include "smemlint/ir/verify.h"

namespace smemlint::ir {

/// The closure of some instructions under data and control dependence.
class Slicer::Closure {
 public:
  /// Whether a store to a global target may feed a load. Shared-memory slices treat such loads as inputs.
  using FollowsGlobal = llvm::function_ref<bool(Pc, unsigned)>;

  Closure(const Slicer& slicer, FollowsGlobal followsGlobal)
      : slicer_(slicer),
        code_(slicer.program_.code),
        followsGlobal_(followsGlobal),
        kept_(code_.size()),
        withValue_(code_.size()),
        needed_(slicer.program_.values.size()) {}

  void keep(Pc pc) {
    if (kept_[pc]) return;
    kept_[pc] = true;
    work_.push_back(pc);
    positions_.push_back(pc);
    if (opensScope(code_[pc].op))
      positions_.insert(positions_.end(), {slicer_.structure_.middle(pc), slicer_.structure_.end(pc)});
  }

  /// Keeps an access together with what it stores or, for an atomic, combines.
  void keepWithValue(Pc pc) {
    keep(pc);
    if (withValue_[pc]) return;
    withValue_[pc] = true;
    for (const Value arg : code_[pc].args) need(arg);
  }

  /// Leaves out what only these arguments of a launch need. Another operand stands in for each.
  void ignoreArguments(llvm::function_ref<bool(unsigned)> isIgnored) { isIgnored_ = isIgnored; }

  /// Where each instruction of the finished slice stands in the program.
  [[nodiscard]] const std::vector<Pc>& positions() const { return positions_; }

  Code finish() {
    while (!work_.empty() || !wanted_.empty()) {
      if (wanted_.empty())
        visit(work_.pop_back_val());
      else
        define(wanted_.pop_back_val());
    }
    Code slice;
    llvm::sort(positions_);
    positions_.erase(llvm::unique(positions_), positions_.end());
    slice.reserve(positions_.size());
    for (const Pc pc : positions_) {
      Instr& instr = slice.emplace_back(code_[pc]);
      const auto isKnown = [&](Value arg) { return slicer_.program_.values[arg].constant; };
      if (carriesValue(instr) && !withValue_[pc] && !llvm::all_of(llvm::drop_begin(instr.args), isKnown))
        instr.args.truncate(1);
      if (!needed_[instr.result]) instr.result = kNoValue;
      if (instr.op == Op::Opaque) markOpaque(instr);
      for (auto [position, arg] : llvm::enumerate(instr.args)) {
        if (isIgnored(instr, position)) arg = instr.args[kAllConsumed];
      }
    }
    verify(slicer_.program_, slice);
    return slice;
  }

 private:
  [[nodiscard]] bool isIgnored(const Instr& instr, unsigned position) const {
    return instr.op == Op::Launch && position >= kFirstArgument && isIgnored_ &&
           isIgnored_(position - kFirstArgument);
  }

  void markOpaque(Instr& opaque) const {
    if (needsPointer(opaque.as<OpaqueKind>()) && slicer_.pointsTo_.touchesShared(opaque))
      opaque.mode = mode(OpaqueKind::Anything);
    opaque.args.clear();
  }

  void need(Value value) {
    if (needed_[value]) return;
    needed_[value] = true;
    wanted_.push_back(value);
  }

  void define(Value value) {
    for (const Pc pc : slicer_.definitions_[value]) {
      keep(pc);
      if (!isAccess(code_[pc].op)) continue;
      for (const unsigned target : slicer_.pointsTo_.of(code_[pc].args[0])) needContents(target);
    }
  }

  void needContents(unsigned target) {
    const auto found = slicer_.writers_.find(target);
    if (found == slicer_.writers_.end() || !contents_.insert(target).second) return;
    for (const Pc pc : found->second) {
      if (!slicer_.pointsTo_.isGlobal(target) || followsGlobal_(pc, target)) keepWithValue(pc);
    }
  }

  void visit(Pc pc) {
    const Instr& instr = code_[pc];
    if (carriesValue(instr)) {
      need(instr.args[0]);
    } else if (instr.op != Op::Opaque) {
      for (const auto [position, arg] : llvm::enumerate(instr.args)) {
        if (!isIgnored(instr, position)) need(arg);
      }
    }
    for (const unsigned target : slicer_.pointsTo_.of(instr.op == Op::Upload ? instr.args[1] : kNoValue)) {
      if (!slicer_.pointsTo_.isGlobal(target)) needContents(target);
    }
    const ScopeTree& structure = slicer_.structure_;
    if (structure.parent(pc) != kNoPc) keep(structure.parent(pc));
    // Keep the jumps out of enclosing scopes that can skip this instruction, now or in a later iteration.
    Pc horizon = instr.op == Op::Loop ? structure.end(pc) : pc;
    Pc scope = instr.op == Op::Loop ? pc : structure.parent(pc);
    while (keepJumps(scope, horizon) && scope != kNoPc) scope = structure.parent(scope);
  }

  /// Keeps the jumps out of `scope` before `horizon`. Returns false if this was already done.
  bool keepJumps(Pc scope, Pc horizon) {
    Pc& done = horizons_[scope + 1];
    if (done >= horizon) return false;
    const Pc from = std::exchange(done, horizon);
    const auto found = slicer_.jumpsOut_.find(scope + 1);
    if (found == slicer_.jumpsOut_.end()) return true;
    const auto& jumps = found->second;
    std::for_each(llvm::lower_bound(jumps, from), llvm::lower_bound(jumps, horizon),
                  [&](Pc jump) { keep(jump); });
    return true;
  }

  const Slicer& slicer_;
  const Code& code_;
  FollowsGlobal followsGlobal_;
  llvm::function_ref<bool(unsigned)> isIgnored_;
  std::vector<Pc> positions_;  ///< The kept instructions, with each kept scope's Else and End.
  std::vector<bool> kept_;
  std::vector<bool> withValue_;
  std::vector<bool> needed_;
  llvm::DenseSet<unsigned> contents_;
  llvm::DenseMap<Pc, Pc> horizons_;  ///< For each scope, the position up to which its jumps are kept.
  llvm::SmallVector<Pc> work_;
  llvm::SmallVector<Value> wanted_;
};

Slicer::Slicer(const Program& program)
    : program_(program), structure_(program.code), pointsTo_(program), definitions_(program.values.size()) {
  llvm::DenseSet<SiteId> launches;
  for (const Instr& instr : program.code) {
    if (instr.op == Op::Launch) launches.insert(instr.site);
  }
  Pc latestTest = kNoPc;
  for (const auto [pc, instr] : llvm::enumerate(program.code)) {
    if (instr.result != kNoValue) definitions_[instr.result].push_back(pc);
    if (writes(instr)) {
      for (const unsigned target : pointsTo_.of(instr.args[0])) {
        if (target != PointsTo::kSharedWindow) writers_[target].push_back(pc);
      }
    }
    if (instr.op == Op::Clobber) addClobber(pc);
    if (instr.op == Op::Upload) uploads_.push_back(pc);
    // Add 1 to the key, so that kNoPc (a jump out of the kernel), which DenseMap reserves, becomes 0.
    if (instr.op == Op::Break) jumpsOut_[structure_.target(pc) + 1].push_back(pc);
    if (instr.op == Op::Exit) jumpsOut_[0].push_back(pc);
    if (instr.op == Op::If) latestTest = pc;
    if (instr.op != Op::Abort) continue;
    Pc test = pc;
    while (test != kNoPc && program.code[test].op != Op::If) test = structure_.parent(test);
    // An abort under no test is one that earlier tests jump over, as in the default of a switch.
    if (test == kNoPc) test = latestTest;
    if (test != kNoPc && !isStatus(program.code[test].args[0]))
      preconditions_[launches.contains(instr.site) ? instr.site : 0].push_back({test, pc});
  }
}

/// Records what unknown code may overwrite through a pointer. Global memory is unknown anyway, so it counts
/// only if the program has stored to it and the call receives a whole object.
void Slicer::addClobber(Pc pc) {
  const Instr& clobber = program_.code[pc];
  const std::int64_t bytes = *program_.constantOf(clobber.args[1]);
  for (const unsigned target :
       bytes == 0 ? pointsTo_.heldBy(clobber.args[0]) : pointsTo_.reachableFrom(clobber.args[0])) {
    if (!pointsTo_.isGlobal(target) || (bytes == kWholeObject && writers_.contains(target)))
      writers_[target].push_back(pc);
  }
}

/// Whether a condition depends only on a library's status code, and so constrains no launch.
bool Slicer::isStatus(Value condition, unsigned depth) const {
  constexpr unsigned kMaxDepth = 4;
  if (definitions_[condition].size() != 1 || depth > kMaxDepth) return false;
  const Instr& source = program_.code[definitions_[condition].front()];
  if (source.op == Op::Unknown) return source.as<UnknownKind>() == UnknownKind::Choice;
  return isArithmetic(source.op) && llvm::all_of(source.args, [&](Value arg) {
           return program_.values[arg].constant || isStatus(arg, depth + 1);
         });
}

Code Slicer::kernel(SliceContents detail) const {
  const auto never = [](Pc, unsigned) { return false; };
  Closure closure(*this, never);
  // Fences matter only together with shared atomics or relaxed operations.
  const bool needsFences = llvm::any_of(program_.code, [&](const Instr& instr) {
    return instr.op == Op::Atomic ? pointsTo_.touchesShared(instr) : instr.ordering == Ordering::Relaxed;
  });
  for (const auto [pc, instr] : llvm::enumerate(program_.code)) {
    const bool shared = pointsTo_.touchesShared(instr);
    const bool orders = isSync(instr.op) && (instr.op != Op::Fence || needsFences);
    if (shared || isExternal(instr) || orders || instr.op == Op::Abort) closure.keep(pc);
    if (!writes(instr)) continue;
    const bool global = pointsTo_.touchesGlobal(instr);
    const bool storesSharedAddress =
        instr.type == Type::Ptr && pointsTo_.anyShared(pointsTo_.of(instr.args.back()));
    if ((shared && detail >= SliceContents::SharedValues) ||
        (global && (storesSharedAddress || detail == SliceContents::Results)))
      closure.keepWithValue(pc);
  }
  return closure.finish();
}

Code Slicer::global(llvm::function_ref<bool(const Instr&)> isWanted,
                    const std::set<SiteId>& withValues) const {
  const auto feeds = [&](Pc store, unsigned target) {
    return pointsTo_.buffers(program_.code[store].args[0]).test(target);
  };
  Closure closure(*this, feeds);
  // Shared accesses matter if they can order threads, through mbarriers or atomic flags.
  const bool sharedOrders = llvm::any_of(program_.code, [&](const Instr& instr) {
    return instr.op == Op::Atomic ? pointsTo_.touchesShared(instr) : has(instr.op, kHandshake);
  });
  for (const auto [pc, instr] : llvm::enumerate(program_.code)) {
    const bool shared = pointsTo_.touchesShared(instr) && (sharedOrders || instr.op == Op::Opaque);
    if (shared || isWanted(instr) || isExternal(instr) || isSync(instr.op) || instr.op == Op::Abort)
      closure.keep(pc);
    if (writes(instr) && withValues.contains(instr.site)) closure.keepWithValue(pc);
  }
  return closure.finish();
}

LaunchSlice Slicer::launch(Pc launch, const WantedData& data,
                           llvm::function_ref<bool(unsigned)> ignoresArgument) const {
  const std::vector<bool> reaches = structure_.reaching(program_.code, launch);
  // Skip loops that do not contain the launch: they fill or check buffers, and say nothing about sizes.
  const auto onTheWay = [&](Pc pc) {
    const Pc loop = structure_.loopAround(pc);
    return reaches[pc] && (loop == kNoPc || structure_.contains(loop, launch));
  };
  // Skip preconditions that take much work to evaluate, such as parsing a file.
  constexpr std::size_t kMaxInstructions = 100;
  const auto isInPlainLoop = [&](Pc pc) {
    const Pc loop = structure_.loopAround(pc);
    return reaches[pc] && onTheWay(loop) && structure_.end(loop) - loop < kMaxInstructions &&
           llvm::all_of(
               llvm::ArrayRef(program_.code).slice(loop, structure_.end(loop) - loop),
               [](const Instr& instr) {
                 return isArithmetic(instr.op) || traitsOf(instr.op).category == Category::Control;
               });
  };
  const auto isPlainTest = [&](Pc branch) {
    llvm::SetVector<Pc> inputs;
    inputs.insert(branch);
    for (std::size_t next = 0; next < inputs.size() && next < kMaxInstructions; ++next) {
      const Pc pc = inputs[next];
      if (!onTheWay(pc) && (pc == branch || !isInPlainLoop(pc))) return false;
      if (structure_.parent(pc) != kNoPc && !structure_.contains(structure_.parent(pc), launch))
        inputs.insert(structure_.parent(pc));
      for (const Value arg : program_.code[pc].args) {
        for (const Pc definition : definitions_[arg]) {
          if (reaches[definition]) inputs.insert(definition);
        }
      }
    }
    return inputs.size() < kMaxInstructions;
  };
  const auto feeds = [&](Pc store, unsigned /*target*/) { return onTheWay(store); };
  Closure closure(*this, feeds);
  closure.ignoreArguments(ignoresArgument);
  closure.keep(launch);
  bool omitsGuards = false;
  const auto isWanted = [&](std::uint32_t variable) {
    return data.symbols.contains(program_.variables[variable].symbol);
  };
  for (const Pc upload : uploads_) {
    if (reaches[upload] &&
        llvm::any_of(pointsTo_.variables(pointsTo_.of(program_.code[upload].args[0])), isWanted))
      closure.keep(upload);
  }
  if (!data.buffers.empty() && !uploads_.empty()) {
    const BufferUses uses(program_, pointsTo_, definitions_);
    const auto& operands = program_.code[launch].args;
    for (const std::uint32_t parameter : data.buffers) {
      if (kFirstArgument + parameter >= operands.size()) continue;
      for (const Pc filler : uses.fillersOf(operands[kFirstArgument + parameter], launch, uploads_, reaches))
        closure.keepWithValue(filler);
    }
  }
  for (const SiteId owner : {SiteId{0}, program_.code[launch].site}) {
    const auto own = preconditions_.find(owner);
    if (own == preconditions_.end()) continue;
    for (const auto& [test, abort] : own->second) {
      if (reaches[test] && isPlainTest(test))
        closure.keep(abort);
      else
        omitsGuards |= onTheWay(test);
    }
  }
  Code code = closure.finish();
  return {std::move(code), closure.positions(), omitsGuards};
}

}  // namespace smemlint::ir
