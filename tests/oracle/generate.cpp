#include <map>
#include <utility>

#include "kernel.h"

namespace smemlint::test {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;

/// The lower variables are assigned at will; each depth of loops has one of the others as its counter.
constexpr unsigned kFreeVariables = 3;

Expression number(std::size_t value) { return {Form::Number, static_cast<std::uint32_t>(value)}; }
Expression variable(std::size_t index) { return {Form::Variable, static_cast<std::uint32_t>(index)}; }
Expression binary(char operation, Expression a, Expression b) {
  return {Form::Binary, 0, operation, {std::move(a), std::move(b)}};
}

/// Leans towards the idioms of correct kernels, so that many are correct and many miss it narrowly.
class Generator {
 public:
  explicit Generator(Random& random) : random_(random) {}

  Body body(unsigned depth) {
    Body statements;
    for (std::size_t left = 1 + random_.below(depth == 0 ? 5 : 3); left > 0; --left)
      statements.push_back(statement(depth));
    return statements;
  }

 private:
  bool oneIn(std::size_t odds) { return random_.below(odds) == 0; }
  Expression oneOf(std::initializer_list<unsigned> numbers) {
    return number(numbers.begin()[random_.below(numbers.size())]);
  }
  Expression counter() {
    return variable(loops_ != 0 && !oneIn(4) ? kFreeVariables + random_.below(loops_)
                                             : random_.below(kFreeVariables));
  }

  Expression uniform() {
    switch (random_.below(6)) {
      case 0: return {Form::Argument};
      case 1: return {Form::Block};
      case 2: return oneOf({0, 1, 2, 5, 16, 32, 63, 64});
      case 3: return {Form::Data, 0, 0, {counter()}};
      default: return counter();
    }
  }

  Expression anything(unsigned depth) {
    if (depth == 0 || oneIn(3)) return oneIn(3) ? Expression{Form::Thread} : uniform();
    if (oneIn(8)) return {Form::Data, 0, 0, {anything(depth - 1)}};
    if (oneIn(3))
      return {
          Form::Binary, 0, "/%rl/%rlDMR" [random_.below(11)], { anything(depth - 1), oneOf({1, 2, 3, 4}) }};
    return {Form::Binary, 0, "+-*&|^<=-L" [random_.below(10)], { anything(depth - 1), anything(depth - 1) }};
  }

  Expression index() {
    Expression slot{Form::Thread};
    switch (random_.below(14)) {
      case 0: slot = binary('^', slot, oneOf({1, 16, 32})); break;
      case 1: slot = binary('^', slot, binary('r', slot, number(3))); break;
      case 2: slot = binary('%', binary('+', slot, uniform()), number(kThreads)); break;
      case 3: return binary('+', slot, uniform());
      case 4: return anything(2);
      case 5: return counter();
      case 6: {
        // A pair of a sorting network, which is its own for a stride that is a power of two.
        const Expression stride = counter();
        const Expression low =
            binary('-', binary('*', slot, number(2)), binary('&', slot, binary('-', stride, number(1))));
        return oneIn(2) ? low : binary('+', low, stride);
      }
      default: break;
    }
    if (oneIn(2)) return slot;
    const Expression buffer = {
        Form::Binary, 0, '%', {binary('+', counter(), number(random_.below(2))), oneOf({2, 2, 3})}};
    return binary('+', slot, binary('*', oneIn(4) ? uniform() : buffer, number(kThreads)));
  }

  Expression condition() {
    if (oneIn(5)) return anything(2);
    if (oneIn(8)) return binary('=', variable(kVariables - 1), oneOf({0, 1}));
    if (oneIn(3)) return {Form::Binary, 0, "<=" [random_.below(2)], { {Form::Thread}, uniform() }};
    return {Form::Binary, 0, "<=&" [random_.below(3)], { uniform(), oneOf({0, 1, 2, 3, 77}) }};
  }

  Statement assignment() {
    const auto target = static_cast<unsigned>(random_.below(kFreeVariables));
    switch (random_.below(4)) {
      case 0: return {Kind::Assign, target, 4, {binary('^', variable(target), number(1))}};
      case 1: return {Kind::Assign, target, 4, {binary('+', variable(target), oneOf({1, 64}))}};
      default: return {Kind::Assign, target, 4, {anything(2)}};
    }
  }

  /// Every loop ends within a hundred iterations.
  Statement loop(unsigned depth) {
    const unsigned own = kFreeVariables + loops_;
    const Expression i = variable(own);
    const Expression size = oneIn(3) ? oneOf({2, 3, 8, 90})
                                     : binary('&', oneIn(5) ? anything(1) : Expression{Form::Argument},
                                              number(loops_ == 0 ? 79 : 3));
    Statement result{Kind::For, own};
    switch (random_.below(6)) {
      case 0:
        result.expressions = {{Form::Thread},
                              binary('<', i, binary('*', size, number(32))),
                              binary('+', i, oneOf({64, 64, 32}))};
        break;
      case 1: result.expressions = {size, binary('<', number(0), i), binary('r', i, number(1))}; break;
      case 2: result.expressions = {number(1), binary('<', i, size), binary('*', i, number(2))}; break;
      default: result.expressions = {number(0), binary('<', i, size), binary('+', i, number(1))};
    }
    ++loops_;
    const bool outer = std::exchange(canBreak_, true);
    result.body = body(depth + 1);
    if (oneIn(2))
      result.body.insert(result.body.begin() + random_.below(result.body.size() + 1), {Kind::Barrier});
    canBreak_ = outer;
    --loops_;
    return result;
  }

  Statement compound(unsigned depth) {
    if (loops_ < 2 && oneIn(2)) return loop(depth);
    if (oneIn(5)) {
      const bool outer = std::exchange(canBreak_, false);
      Statement call{.kind = Kind::Call, .body = body(depth + 1)};
      canBreak_ = outer;
      return call;
    }
    Statement branch{.kind = Kind::If, .expressions = {condition()}, .body = body(depth + 1)};
    if (oneIn(3)) branch.otherwise = body(depth + 1);
    return branch;
  }

  Statement statement(unsigned depth) {
    const std::size_t choice = random_.below(depth < 3 ? 20 : 14);
    const unsigned bytes = oneIn(10) ? 1 + random_.below(2) : 4;
    if (choice < 4)
      return {Kind::Store, 0, bytes, {index(), oneIn(6) ? uniform() : Expression{Form::Thread}}};
    if (choice < 7)
      return {Kind::Load,
              static_cast<unsigned>(oneIn(3) ? random_.below(kFreeVariables) : kVariables - 1),
              bytes,
              {index()}};
    if (choice < 9) return {Kind::Barrier};
    if (choice < 11) return assignment();
    if (choice == 11)
      return oneIn(2) ? Statement{Kind::WarpSync} : Statement{Kind::Atomic, 0, 4, {index(), number(1)}};
    if (choice >= 14 || depth == 0) return compound(depth);
    const Kind jump = !canBreak_ || oneIn(4) ? Kind::Return : oneIn(2) ? Kind::Break : Kind::Continue;
    return {.kind = Kind::If, .expressions = {condition()}, .body = {{jump}}};
  }

  Random& random_;
  unsigned loops_ = 0;
  bool canBreak_ = false;
};

std::string text(const Expression& expression) {
  switch (expression.kind) {
    case Form::Number: return std::to_string(expression.number) + "u";
    case Form::Thread: return "threadIdx.x";
    case Form::Argument: return "n";
    case Form::Block: return "blockIdx.x";
    case Form::Variable: return "v" + std::to_string(expression.number);
    case Form::Data: return "data[" + text(expression.operands[0]) + "]";
    case Form::Binary: break;
  }
  static const std::map<char, std::string> kSpellings{{'=', "=="}, {'r', ">>"}, {'l', "<<"}, {'D', "/"},
                                                      {'M', "%"},  {'R', ">>"}, {'L', "<"}};
  const char code = expression.operation;
  const std::string operation = kSpellings.contains(code) ? kSpellings.at(code) : std::string(1, code);
  const std::string cast = code >= 'A' && code <= 'Z' ? "(int)" : "";
  return "((unsigned)(" + cast + text(expression.operands[0]) + " " + operation + " " + cast +
         text(expression.operands[1]) + "))";
}

std::string text(const Body& body);

std::string text(const Statement& statement) {
  const auto part = [&](unsigned i) { return text(statement.expressions[i]); };
  const auto element = [&] {
    const std::string type = statement.bytes == 1 ? "char" : statement.bytes == 2 ? "short" : "int";
    return "((unsigned " + type + "*)s)[" + part(0) + " % " + std::to_string(kWords) + "]";
  };
  const std::string target = "v" + std::to_string(statement.variable) + " = ";
  switch (statement.kind) {
    case Kind::Assign: return target + part(0) + ";";
    case Kind::Load: return target + element() + "; sum += v" + std::to_string(statement.variable) + ";";
    case Kind::Store: return element() + " = " + part(1) + ";";
    case Kind::Atomic: return "atomicAdd(&" + element() + ", " + part(1) + ");";
    case Kind::Barrier: return "__syncthreads();";
    case Kind::WarpSync: return "__syncwarp();";
    case Kind::If:
      return "if (" + part(0) + ") " + text(statement.body) + " else " + text(statement.otherwise);
    case Kind::For:
      return "for (" + target + part(0) + "; " + part(1) + "; " + target + part(2) + ") " +
             text(statement.body);
    case Kind::Call: return "[&] " + text(statement.body) + "();";
    case Kind::Break: return "break;";
    case Kind::Continue: return "continue;";
    case Kind::Return: break;
  }
  return "return;";
}

std::string text(const Body& body) {
  std::string result = "{ ";
  for (const Statement& statement : body) result += text(statement) + " ";
  return result + "}";
}

}  // namespace

Body randomKernel(Random& random) { return Generator(random).body(0); }

std::string print(const Body& kernel, const std::string& name) {
  std::string result = "__global__ void " + name +
                       "(const unsigned* data, unsigned* out, unsigned n) { __shared__ unsigned s[" +
                       std::to_string(kWords) + "]; unsigned sum = 0";
  for (unsigned i = 0; i < kVariables; ++i) result += ", v" + std::to_string(i) + " = 0";
  return result + "; " + text(kernel) + " out[threadIdx.x] = sum; }\n";
}

}  // namespace smemlint::test
