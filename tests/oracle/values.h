#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/random.h"
#include "language.h"

namespace smemlint::test {

inline Expression number(std::size_t value) { return {.number = static_cast<std::uint32_t>(value)}; }
inline Expression named(std::string name) { return {Expression::Kind::Name, {}, std::move(name)}; }
inline Expression binary(char operation, Expression a, Expression b) {
  return {.kind = Expression::Kind::Binary, .operands = {std::move(a), std::move(b)}, .operation = operation};
}
inline Expression choice(Expression condition, Expression a, Expression b) {
  return {Expression::Kind::Choice, {std::move(condition), std::move(a), std::move(b)}};
}
inline Statement forLoop(const std::string& counter, Expression start, Expression condition,
                         Expression next) {
  return {.kind = Statement::Kind::For,
          .expressions = {std::move(condition), std::move(next)},
          .variables = {{Variable::Type::Number, counter, {std::move(start)}}}};
}

/// A function, a lambda, a pointer or a constructor, as its callers see it.
struct Signature {
  std::string name;
  std::vector<Variable> parameters;
  bool hasAddress = false;
};

/// What the code at some point may use.
struct Scope {
  std::vector<std::string> given;      ///< Parameters and members, which are mostly uniform. Only read.
  std::vector<std::string> counters;   ///< Of loops. Only read.
  std::vector<std::string> variables;  ///< Read and written.
  std::vector<std::string> unions;
  std::vector<std::string> references;  ///< Reading one counts as an effect, since it may be shared.
  std::vector<Signature> callees;
  std::string sink;  ///< Takes most of what is loaded, so that few indices depend on that.
  bool shared = false;
  bool data = false;

  unsigned loops = 0;
  bool canBreak = false;
  bool returnsValue = false;
};

/// Random choices, and the expressions that have no effect and touch no shared memory.
class Values {
 public:
  explicit Values(Random& random) : random_(random) {}

  std::size_t below(std::size_t limit) { return random_.below(limit); }
  bool oneIn(std::size_t odds) { return below(odds) == 0; }
  Expression oneOf(std::initializer_list<unsigned> numbers) {
    return number(numbers.begin()[below(numbers.size())]);
  }
  char operation(std::string_view choices) { return choices[below(choices.size())]; }
  template <typename Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  /// Likely to be the same for all threads.
  Expression uniform(const Scope& scope);
  Expression anything(const Scope& scope, unsigned depth);
  /// Likely to be different for all threads.
  Expression index(const Scope& scope);
  Expression condition(const Scope& scope);
  /// Of one of the scope's unions.
  Expression part(const Scope& scope);
  /// With no body. It ends within a hundred iterations.
  Statement loop(const Scope& scope, const std::string& counter);

 private:
  Expression given(const Scope& scope);
  Expression counter(const Scope& scope);
  Expression blockSize();

  Random& random_;
};

}  // namespace smemlint::test
