#include "smemlint/symbolic/terms.h"

#include "smemlint/ir/evaluate.h"
#include "smemlint/ir/limits.h"

namespace smemlint::symbolic {
namespace {

using ir::Op;
using ir::Type;
using Kind = Node::Kind;

constexpr std::uint64_t kNodeCost = 100;

bool countsBits(const Node& node) {
  using enum ir::MathFunction;
  return node.op == Op::Math &&
         llvm::is_contained({PopCount, LeadingZeros, FirstSet}, static_cast<ir::MathFunction>(node.mode));
}

}  // namespace

Terms::Terms(unsigned threads, ProofBudget& budget) : budget_(budget) {
  constant(Type::Bool, 0);
  constant(Type::Bool, 1);
  symbol(Type::U32, kOnRank, Range::between(0, threads - 1));
}

Terms::Terms(const Terms& other, ProofBudget& budget)
    : budget_(budget), nodes_(other.nodes_), interned_(other.interned_), constants_(other.constants_) {}

Term Terms::add(Node node) {
  budget_.spend(kNodeCost);
  for (const Term arg : node.args) {
    if (arg == kNoTerm) continue;
    node.dependence |= nodes_[arg].dependence;
    node.onData |= nodes_[arg].onData;
    node.newestSymbol = std::max(node.newestSymbol, nodes_[arg].newestSymbol);
    node.depth = std::max(node.depth, nodes_[arg].depth + 1);
  }
  if (node.depth > limits::kTermDepth) throw ProofDeclined{"a condition is too long for the prover"};
  nodes_.push_back(node);
  return mark() - 1;
}

/// Enters the key last, since add() may throw and the table is used again after that.
Term Terms::findOrAdd(auto& table, const auto& key, const Node& node) {
  if (const auto known = table.find(key); known != table.end()) return known->second;
  const Term term = add(node);
  table.try_emplace(key, term);
  return term;
}

Term Terms::intern(Node node) {
  const std::uint32_t head =
      ir::mode(node.kind) << 24 | ir::mode(node.op) << 16 | ir::mode(node.type) << 8 | node.mode;
  return findOrAdd(interned_, Key{head, node.args[0], node.args[1], node.args[2]}, node);
}

std::optional<std::int64_t> Terms::constantOf(Term term) const {
  const Range& range = nodes_[term].range;
  return range.isPoint() ? std::optional(range.low) : std::nullopt;
}

bool Terms::isInteger(const Node& node) const {
  return isArithmetic(node.op) && node.op != Op::Math && !isFloat(node.type) &&
         !isFloat(nodes_[node.args[0]].type);
}

Term Terms::constant(Type type, std::int64_t bits) {
  bits = ir::wrap(type, bits);
  return findOrAdd(constants_, std::pair<unsigned, std::int64_t>(ir::mode(type), bits),
                   {.type = type, .range = Range::point(bits)});
}

Term Terms::symbol(Type type, Dependence dependence, std::optional<Range> range) {
  if (type == Type::Bool) return convert(type, symbol(Type::U8, dependence, Range::of(type)));
  return add({.kind = Kind::Symbol,
              .type = type,
              .dependence = dependence,
              .newestSymbol = mark(),
              .range = range.value_or(Range::of(type))});
}

Term Terms::dataSymbol(Type type, Dependence dependence) {
  return symbolLike({.type = type, .onData = true, .range = Range::of(type)}, dependence);
}

Term Terms::symbolLike(Node symbol, Dependence dependence) {
  const Term fresh =
      this->symbol(symbol.type == Type::Bool ? Type::U8 : symbol.type, dependence, symbol.range);
  nodes_[fresh].onData = symbol.onData;
  return convert(symbol.type, fresh);
}

Term Terms::rebuild(Node node, std::array<Term, 3> args) {
  if (args[2] == kNoTerm) return apply(node.op, node.type, args[0], args[1], node.mode);
  if (const Node test = nodes_[args[0]]; test.kind == Kind::Apply && isComparison(test.op))
    args[0] = apply(test.op, test.type, test.args[0], test.args[1]);
  return select(args[0], args[1], args[2]);
}

Term Terms::equals(Term term, std::int64_t value) {
  const Type type = nodes_[term].type;
  return apply(Op::Eq, type, term, constant(type, value));
}

Term Terms::isBetween(Term term, std::int64_t low, std::int64_t high) {
  const Term number = convert(Type::I64, term);
  const Term isAbove = apply(Op::Le, Type::I64, constant(Type::I64, low), number);
  return both(isAbove, apply(Op::Le, Type::I64, number, constant(Type::I64, high)));
}

std::vector<Term> Terms::termsUnder(llvm::ArrayRef<Term> roots) const {
  llvm::DenseSet<Term> seen{kNoTerm};
  std::vector<Term> found;
  const auto visit = [&](Term term) {
    if (seen.insert(term).second) found.push_back(term);
  };
  llvm::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size(); ++next) llvm::for_each(nodes_[found[next]].args, visit);
  budget_.spend(found.size());
  llvm::sort(found);
  return found;
}

Term Terms::apply(Op op, Type type, Term a, Term b, std::uint8_t mode) {
  if (op == Op::Distance) op = Op::Sub;
  if (!isArithmetic(op)) {
    const Term result = application(op, type == Type::Bool ? Type::U8 : type, a, b, mode);
    return convert(type, result);
  }
  if (has(op, ir::kCommutes) && constantOf(a) && nodes_[a].type == nodes_[b].type) std::swap(a, b);
  if (const auto reduced = reduce(op, type, a, b, mode)) return *reduced;
  return application(op, type, a, b, mode);
}

Term Terms::application(Op op, Type type, Term a, Term b, std::uint8_t mode) {
  Node node{.kind = Kind::Apply, .op = op, .type = type, .mode = mode, .args = {a, b, kNoTerm}};
  const Type result = isComparison(op) ? Type::Bool : type;
  const ResultRange bounds = isInteger(node)
                                 ? bound(op, type, nodes_[a].range, b == kNoTerm ? Range{} : nodes_[b].range)
                             : countsBits(node) ? ResultRange{Range::between(0, sizeOf(nodes_[a].type) * 8)}
                                                : ResultRange{Range::of(result)};
  if (bounds.range.isPoint()) return constant(result, bounds.range.low);
  node.range = bounds.range;
  node.wraps = bounds.wraps;
  node.onData = op == Op::Load;
  const Term term = intern(node);
  // An assumption may have narrowed the operands since the term was first made.
  nodes_[term].range.clip(bounds.range.low, bounds.range.high);
  return isComparison(op) ? choice(term, kTrue, kFalse) : term;
}

/// Folds constants, and leaves Eq and Lt as the only comparisons of integers.
std::optional<Term> Terms::reduce(Op op, Type type, Term a, Term b, std::uint8_t mode) {
  const Node& left = nodes_[a];
  const bool converts = op == Op::Convert || op == Op::Bitcast;
  if (converts && left.type == type) return a;
  const std::optional<std::int64_t> right = b == kNoTerm ? 0 : constantOf(b);
  if (left.range.isPoint() && right) {
    const ir::Instr instr{.op = op, .type = type, .mode = mode};
    return constant(isComparison(op) ? Type::Bool : type,
                    ir::evaluate(instr, left.type, left.range.low, *right, 0));
  }
  if (const auto condition = logical(op, type, a, b)) return condition;
  if (op == Op::Ne) return negate(apply(Op::Eq, type, a, b));
  if (isFloat(type) || isFloat(left.type)) return std::nullopt;
  if (op == Op::Bitcast) return convert(type, a);
  if (op == Op::Le) return negate(apply(Op::Lt, type, b, a));
  if (a == b && isComparison(op)) return op == Op::Eq ? kTrue : kFalse;
  if (right && left.op == Op::Select && constantOf(left.args[1]) && constantOf(left.args[2]))
    return select(left.args[0], apply(op, type, left.args[1], b, mode),
                  apply(op, type, left.args[2], b, mode));
  return right && b != kNoTerm && left.type == type ? withConstant(op, type, a, b) : std::nullopt;
}

std::optional<Term> Terms::withConstant(Op op, Type type, Term a, Term b) {
  const Node& left = nodes_[a];
  const std::int64_t number = *constantOf(b);
  if (number == 0 && has(op, ir::kKeepsAtZero)) return a;
  if (number == 1 && (op == Op::Mul || op == Op::Div)) return a;
  // Distribute a mask over Or, to extract a bit-field from a packed word.
  if (op == Op::And && left.kind == Kind::Apply && left.op == Op::Or)
    return apply(Op::Or, type, apply(op, type, left.args[0], b), apply(op, type, left.args[1], b));
  if (op == Op::And && left.kind == Kind::Apply && left.op == Op::And && constantOf(left.args[1]))
    return apply(op, type, left.args[0], apply(op, type, left.args[1], b));
  if (op != Op::Add || left.op != Op::Add || !constantOf(left.args[1])) return std::nullopt;
  std::int64_t sum = 0;
  if (__builtin_add_overflow(*constantOf(left.args[1]), number, &sum) || ir::wrap(type, sum) != sum)
    return std::nullopt;
  return apply(op, type, left.args[0], constant(type, sum));
}

std::optional<Term> Terms::logical(Op op, Type type, Term a, Term b) {
  const Type from = nodes_[a].type;
  if (op == Op::Convert || op == Op::Bitcast) {
    if (from == Type::Bool) return select(a, apply(op, type, kTrue), apply(op, type, kFalse));
    if (type != Type::Bool) return std::nullopt;
    if (op == Op::Bitcast) return convert(type, apply(op, Type::U8, a));
    return apply(Op::Ne, from, a, constant(from, 0));
  }
  if (type != Type::Bool) return std::nullopt;
  a = convert(type, a);
  b = b == kNoTerm ? kFalse : convert(type, b);
  const auto given = [&](Term left) {
    return choose(b, apply(op, type, left, kTrue), apply(op, type, left, kFalse));
  };
  return choose(a, given(kTrue), given(kFalse));
}

Term Terms::select(Term condition, Term then, Term otherwise) {
  if (condition == kTrue || then == otherwise) return then;
  if (condition == kFalse) return otherwise;
  const Type type = nodes_[then].type;
  if (type == Type::Bool) return choose(condition, then, convert(type, otherwise));
  return intern({.kind = Kind::Apply,
                 .op = Op::Select,
                 .type = type,
                 .args = {condition, then, otherwise},
                 .range = join(nodes_[then].range, nodes_[otherwise].range)});
}

Term Substitution::operator()(Term term) {
  if (term == kNoTerm || terms_[term].newestSymbol < since_) return term;
  if (const auto known = done_.find(term); known != done_.end()) return known->second;
  const Node& node = terms_[term];
  Term result = kNoTerm;
  if (node.kind == Kind::Symbol) {
    result = replace_(term);
  } else {
    std::array<Term, 3> args = node.args;
    for (Term& arg : args) arg = (*this)(arg);
    result = terms_.rebuild(node, args);
  }
  return done_[term] = result;
}

// Binary decision diagrams. The newest comparison is the root, so that a branch adds a single node.

Term Terms::choice(Term test, Term then, Term otherwise) {
  if (then == otherwise) return then;
  return intern({.kind = Node::Kind::Choice, .args = {test, then, otherwise}, .range = Range::between(0, 1)});
}

Term Terms::topTest(Term condition) const { return condition <= kTrue ? 0 : nodes_[condition].args[0]; }

Term Terms::cofactor(Term condition, Term test, bool outcome) const {
  return topTest(condition) == test ? nodes_[condition].args[outcome ? 1 : 2] : condition;
}

Term Terms::choose(Term condition, Term then, Term otherwise) {
  constexpr std::uint64_t kCost = 50;
  if (then == condition) then = kTrue;
  if (otherwise == condition) otherwise = kFalse;
  if (condition == kTrue || then == otherwise) return then;
  if (condition == kFalse) return otherwise;
  if (then == kTrue && otherwise == kFalse) return condition;
  if (const auto known = chosen_.find({condition, then, otherwise}); known != chosen_.end())
    return known->second;
  budget_.spend(kCost);
  const Term test = std::max({topTest(condition), topTest(then), topTest(otherwise)});
  const auto arm = [&](bool outcome) {
    return choose(cofactor(condition, test, outcome), cofactor(then, test, outcome),
                  cofactor(otherwise, test, outcome));
  };
  const Term holds = arm(true);
  const Term result = choice(test, holds, arm(false));
  return chosen_[{condition, then, otherwise}] = result;
}

Term Terms::simplifyUnder(Term condition, Term context) {
  if (condition <= kTrue || context <= kTrue) return condition;
  if (const auto known = simplified_.find({condition, context}); known != simplified_.end())
    return known->second;
  const Term test = std::max(topTest(condition), topTest(context));
  const Term holds = cofactor(context, test, true);
  const Term fails = cofactor(context, test, false);
  Term result = kNoTerm;
  if (test != topTest(condition)) {
    result = simplifyUnder(condition, either(holds, fails));
  } else if (holds == kFalse || fails == kFalse) {
    result = simplifyUnder(cofactor(condition, test, fails == kFalse), either(holds, fails));
  } else {
    const Term then = simplifyUnder(cofactor(condition, test, true), holds);
    result = choice(test, then, simplifyUnder(cofactor(condition, test, false), fails));
  }
  return simplified_[{condition, context}] = result;
}

Term Terms::project(Term condition, llvm::function_ref<bool(Term)> keeps, llvm::DenseMap<Term, Term>& done) {
  if (condition <= kTrue) return condition;
  if (const auto known = done.find(condition); known != done.end()) return known->second;
  const auto [test, then, otherwise] = nodes_[condition].args;
  const Term holds = project(then, keeps, done);
  const Term fails = project(otherwise, keeps, done);
  const Term result = keeps(test) ? choice(test, holds, fails) : either(holds, fails);
  return done[condition] = result;
}

Term Terms::project(Term condition, const llvm::DenseSet<Term>& kept) {
  llvm::DenseMap<Term, Term> done;
  return project(condition, [&](Term test) { return kept.contains(test); }, done);
}

Term Terms::uniformPart(Term condition) {
  if (isUniform(condition)) return condition;
  return project(condition, [this](Term test) { return isUniform(test); }, uniformParts_);
}

}  // namespace smemlint::symbolic
