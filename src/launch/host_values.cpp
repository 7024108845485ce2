#include <unordered_set>

#include "smemlint/exec/inputs.h"
#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"
#include "smemlint/launch/hosts.h"

/// Path-sensitive constant propagation over host code, to find the values that launch operands can have.
namespace smemlint::launch {
namespace {

using ir::Op;
using ir::Value;

/// A map for few entries that is copied and compared often.
template <typename Key, typename Mapped>
struct SortedMap {
  using Entry = std::pair<Key, Mapped>;

  [[nodiscard]] std::optional<Mapped> find(Key key) const {
    const auto place = std::ranges::lower_bound(entries, key, {}, &Entry::first);
    return place != entries.end() && place->first == key ? std::optional(place->second) : std::nullopt;
  }

  void set(Key key, std::optional<Mapped> value) {
    if (entries.empty() || entries.back().first < key) {
      if (value) entries.emplace_back(key, *value);
      return;
    }
    auto place = std::ranges::lower_bound(entries, key, {}, &Entry::first);
    const bool present = place != entries.end() && place->first == key;
    if (present && value)
      place->second = *value;
    else if (present)
      entries.erase(place);
    else if (value)
      entries.insert(place, {key, *value});
  }

  bool operator==(const SortedMap&) const = default;

  std::vector<Entry> entries;
};

/// The registers and memory cells that are constant on one path.
struct PathState {
  struct MemoryCell {
    std::int64_t bits;
    unsigned bytes;

    bool operator==(const MemoryCell&) const = default;
  };

  SortedMap<Value, std::int64_t> registers;
  SortedMap<std::int64_t, MemoryCell> memory;  ///< Local variables, by address.

  bool operator==(const PathState&) const = default;
};

struct PathHash {
  std::size_t operator()(const PathState& path) const {
    std::uint64_t sum = 0;
    for (const auto& [value, bits] : path.registers.entries) sum = sum * 31 + bits + value;
    for (const auto& [address, cell] : path.memory.entries) sum = sum * 31 + cell.bits + address;
    return exec::mix(sum);
  }
};

using Paths = std::vector<PathState>;

void moveAll(Paths from, Paths& to) {
  if (to.empty())
    to = std::move(from);
  else
    std::ranges::move(from, std::back_inserter(to));
}

void dropRepeats(Paths& paths) {
  constexpr std::uint32_t kNone = UINT32_MAX;
  if (paths.size() < 2) return;
  llvm::SmallVector<std::uint32_t, 4 * limits::kHostPaths> table(llvm::PowerOf2Ceil(2 * paths.size()), kNone);
  std::size_t kept = 0;
  for (PathState& path : paths) {
    std::size_t slot = PathHash()(path) & (table.size() - 1);
    while (table[slot] != kNone && paths[table[slot]] != path) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] != kNone) continue;
    table[slot] = kept;
    std::swap(paths[kept++], path);
  }
  paths.resize(kept);
}

template <typename Map>
void keepCommon(Map& map, const Map& other) {
  std::erase_if(map.entries, [&](const auto& entry) { return other.find(entry.first) != entry.second; });
}

PathState common(PathState all, const auto& paths) {
  for (const PathState& path : paths) {
    keepCommon(all.registers, path.registers);
    keepCommon(all.memory, path.memory);
  }
  return all;
}

class ConstantPropagator {
 public:
  ConstantPropagator(const ExecutionPlan& host, const llvm::DenseSet<std::uint32_t>& exposed)
      : plan_(host), exposed_(exposed), registers_(host.values.size()) {
    for (const auto [value, info, each] : llvm::enumerate(host.values, registers_)) {
      const ir::Instr* source = host.definition(value);
      const bool converts =
          source != nullptr && source->op == Op::Convert && host.definition(source->args[0]) != nullptr;
      each = {info.first, info.last, converts ? source->args[0] : ir::kNoValue, info.constant};
    }
    for (Value value : goalOf(host).args) {
      for (; value != ir::kNoValue; value = convertedFrom(value)) registers_[value].last = ir::kNoPc;
    }
  }

  PossibleValues run() {
    run(0, plan_.code.size(), {PathState{}});
    return steps_ <= limits::kHostPathSteps ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  struct Register {
    Pc first;
    Pc last;
    Value source;
    bool mayBeKnown;  ///< The value is constant on some path.
  };

  Paths run(Pc from, Pc to, Paths paths) {
    const ir::ScopeTree& structure = plan_.structure;
    for (Pc pc = from; pc < to && !paths.empty() && steps_ <= limits::kHostPathSteps; ++pc) {
      const ir::Instr& instr = plan_.code[pc];
      steps_ += paths.size();
      if (opensScope(instr.op)) {
        paths = instr.op == Op::If     ? branch(pc, std::move(paths))
                : instr.op == Op::Loop ? loop(pc, std::move(paths))
                                       : run(pc + 1, structure.end(pc), std::move(paths));
        if (auto jumped = jumps_.extract(pc)) moveAll(std::move(jumped.mapped()), paths);
        pc = structure.end(pc);
        merge(paths, pc);
      } else if (traitsOf(instr.op).category == ir::Category::Control) {
        if (instr.op == Op::Break) moveAll(std::move(paths), jumps_[structure.target(pc)]);
        return {};
      } else {
        step(instr, paths);
      }
    }
    return paths;
  }

  Paths branch(Pc pc, Paths paths) {
    const Value condition = plan_.code[pc].args[0];
    const Pc middle = plan_.structure.middle(pc);
    if (plan_.isPrecondition(pc)) {
      const bool wanted = plan_.viable[pc + 1];
      std::erase_if(paths, [&](const PathState& path) {
        return (valueOf(condition, path).value_or(wanted) != 0) != wanted;
      });
      for (PathState& path : paths) learn(condition, wanted, path);
      return wanted ? run(pc + 1, middle, std::move(paths))
                    : run(middle + 1, plan_.structure.end(pc), std::move(paths));
    }
    Paths taken;
    Paths skipped;
    taken.reserve(2 * paths.size());
    skipped.reserve(paths.size());
    for (PathState& path : paths) {
      const std::optional<std::int64_t> way = valueOf(condition, path);
      if (!way) learn(condition, true, taken.emplace_back(path));
      const bool holds = way.value_or(0) != 0;
      learn(condition, holds, (holds ? taken : skipped).emplace_back(std::move(path)));
    }
    taken = run(pc + 1, middle, std::move(taken));
    moveAll(run(middle + 1, plan_.structure.end(pc), std::move(skipped)), taken);
    return taken;
  }

  /// Runs a loop body once per distinct entry state. If there are too many, merges them into one.
  Paths loop(Pc start, Paths paths) {
    std::unordered_set<PathState, PathHash> seen;
    std::optional<PathState> widened;
    while (!paths.empty() && steps_ <= limits::kHostPathSteps) {
      merge(paths, start);
      if (widened || seen.size() > limits::kHostPaths) {
        const PathState wider = common(widened ? *widened : common(paths.front(), seen), paths);
        if (wider == widened) break;
        paths = {*(widened = wider)};
      } else {
        std::erase_if(paths, [&](const PathState& path) { return !seen.insert(path).second; });
      }
      paths = run(start + 1, plan_.structure.end(start), std::move(paths));
    }
    return {};
  }

  /// Drops dead registers and merges equal paths. Too many paths are widened to one.
  void merge(Paths& paths, Pc where) {
    for (PathState& path : paths) {
      steps_ += (path.registers.entries.size() + path.memory.entries.size()) / 4;
      std::erase_if(path.registers.entries, [&](const auto& entry) {
        return registers_[entry.first].first > where || registers_[entry.first].last <= where;
      });
    }
    dropRepeats(paths);
    if (paths.size() > limits::kHostPaths) paths = {common(paths.front(), paths)};
  }

  void step(const ir::Instr& instr, Paths& paths) {
    if (instr.op == Op::Launch) {
      for (const PathState& path : paths) record(instr, path);
    }
    if (instr.op == Op::Select) splitOn(instr.args[0], paths);
    if (writes(instr)) {
      for (PathState& path : paths) store(instr, path);
    }
    const auto isKnown = [&](Value arg) { return mayBeKnown(arg); };
    const bool needsAll = instr.op != Op::Select && instr.op != Op::And && instr.op != Op::Or;
    const bool isComputable =
        needsAll ? llvm::all_of(instr.args, isKnown) : llvm::any_of(instr.args, isKnown);
    // Skip values that are unknown on every path, as most are.
    if (instr.result != ir::kNoValue && (registers_[instr.result].mayBeKnown || isComputable)) {
      for (PathState& path : paths)
        set(instr.result, instr.op == Op::Load ? load(instr, path) : compute(instr, path), path);
    }
    if (instr.op == Op::Select) merge(paths, plan_.pcOf(instr));
  }

  void set(Value target, std::optional<std::int64_t> bits, PathState& path) {
    registers_[target].mayBeKnown |= bits.has_value();
    if (registers_[target].mayBeKnown) path.registers.set(target, bits);
  }

  [[nodiscard]] bool mayBeKnown(Value value) const {
    return value != ir::kNoValue && (registers_[value].mayBeKnown || mayBeKnown(convertedFrom(value)));
  }

  void splitOn(Value condition, Paths& paths) {
    for (std::size_t i = 0, count = paths.size(); i < count; ++i) {
      if (valueOf(condition, paths[i])) continue;
      paths.push_back(paths[i]);
      learn(condition, true, paths[i]);
      learn(condition, false, paths.back());
    }
  }

  /// Records a branch outcome, and for `x == constant` also the value of x.
  void learn(Value condition, bool outcome, PathState& path) {
    if (plan_.values[condition].constant) return;
    set(condition, outcome ? 1 : 0, path);
    if (const Value source = convertedFrom(condition); isFlag(source)) return learn(source, outcome, path);
    const ir::Instr* test = plan_.definition(condition);
    if (test == nullptr || test->op != (outcome ? Op::Eq : Op::Ne) || isFloat(test->type) ||
        !plan_.values[test->args[1]].constant || plan_.definition(test->args[0]) == nullptr)
      return;
    const std::int64_t number = plan_.values[test->args[1]].bits;
    if (isFlag(test->args[0]) && (number == 0 || number == 1)) return learn(test->args[0], number != 0, path);
    set(test->args[0], number, path);
  }

  [[nodiscard]] bool isFlag(Value value) const {
    return value != ir::kNoValue &&
           (plan_.values[value].type == ir::Type::Bool || isFlag(convertedFrom(value)));
  }

  /// The operand, if `value` converts a register with a single definition; else kNoValue.
  [[nodiscard]] Value convertedFrom(Value value) const { return registers_[value].source; }

  [[nodiscard]] std::optional<std::int64_t> valueOf(Value value, const PathState& path) const {
    const ExecutionPlan::Value& info = plan_.values[value];
    if (info.constant) return info.bits;
    if (const auto known = registers_[value].mayBeKnown ? path.registers.find(value) : std::nullopt)
      return known;
    // A later branch may have fixed the value that this one was converted from.
    const Value source = convertedFrom(value);
    const auto bits = source != ir::kNoValue ? valueOf(source, path) : std::nullopt;
    return bits ? std::optional(ir::convert(info.type, plan_.values[source].type, *bits)) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::int64_t> compute(const ir::Instr& instr, const PathState& path) const {
    if (!isArithmetic(instr.op) && instr.op != Op::View) return std::nullopt;
    const auto operand = [&](unsigned i) { return i < instr.args.size() ? valueOf(instr.args[i], path) : 0; };
    const auto a = operand(0);
    const auto b = operand(1);
    if (instr.op == Op::Select) return a != 0 ? b : operand(2);
    if (instr.op == Op::And && (a == 0 || b == 0)) return 0;
    if (instr.op == Op::Or && instr.type == ir::Type::Bool && (a == 1 || b == 1)) return 1;
    if (!a || !b) return std::nullopt;
    return ir::evaluate(instr, plan_.values[instr.args[0]].type, *a, *b, 0);
  }

  [[nodiscard]] const ir::Variable* variableAt(std::optional<std::int64_t> pointer) const {
    const ir::Address address = ir::decode(pointer.value_or(0));
    const auto& variables = plan_.program.variables;
    return address.space == ir::Space::Variable && address.object < variables.size()
               ? &variables[address.object]
               : nullptr;
  }

  [[nodiscard]] std::optional<std::int64_t> load(const ir::Instr& instr, const PathState& path) const {
    const auto address = valueOf(instr.args[0], path);
    const ir::Variable* variable = variableAt(address);
    if (variable == nullptr) return std::nullopt;
    if (variable->kind == ir::Variable::Kind::Constant)
      return variable->initialAt(ir::decode(*address).offset, instr.type);
    const auto cell = path.memory.find(*address);
    if (!cell || cell->bytes != sizeOf(instr.type)) return std::nullopt;
    return ir::wrap(instr.type, cell->bits);
  }

  void store(const ir::Instr& instr, PathState& path) const {
    const auto address = valueOf(instr.args[0], path);
    if (instr.op != Op::Store || !address) return path.memory.entries.clear();
    const unsigned bytes = sizeOf(instr.type);
    std::erase_if(path.memory.entries, [&](const auto& entry) {
      return entry.first < *address + bytes && *address < entry.first + entry.second.bytes;
    });
    const ir::Variable* variable = variableAt(address);
    const auto bits = carriesValue(instr) ? valueOf(instr.args[1], path) : std::nullopt;
    if (bits && variable != nullptr && variable->kind == ir::Variable::Kind::Local &&
        !exposed_.contains(ir::decode(*address).object))
      path.memory.set(*address, PathState::MemoryCell{*bits, bytes});
  }

  void record(const ir::Instr& launch, const PathState& path) {
    OperandValues values;
    for (const Value value : launch.args) values.push_back(valueOf(value, path));
    found_.insert(std::move(values));
  }

  const ExecutionPlan& plan_;
  const llvm::DenseSet<std::uint32_t>& exposed_;
  std::vector<Register> registers_;
  std::map<Pc, Paths> jumps_;  ///< Paths that took a Break, by target scope.
  std::set<OperandValues> found_;
  std::uint64_t steps_ = 0;
};

}  // namespace

PossibleValues HostSliceCache::operands(const ExecutionPlan& host, llvm::ArrayRef<unsigned> positions) {
  const auto [all, added] = operands_.try_emplace(&host);
  if (added) all->second = ConstantPropagator(host, entry(host.program).exposed).run();
  if (!all->second) return std::nullopt;
  std::set<OperandValues> found;
  for (const OperandValues& values : *all->second) {
    OperandValues some;
    for (const unsigned position : positions) some.push_back(values[position]);
    found.insert(std::move(some));
  }
  return found;
}

}  // namespace smemlint::launch
