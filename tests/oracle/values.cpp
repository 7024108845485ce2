#include "values.h"

namespace smemlint::test {

using Form = Expression::Kind;

Expression Values::given(const Scope& scope) {
  return scope.given.empty() ? Expression{Form::Block} : named(pick(scope.given));
}

Expression Values::counter(const Scope& scope) {
  if (!scope.unions.empty() && oneIn(2)) return part(scope);
  if (!scope.counters.empty() && !oneIn(4)) return named(pick(scope.counters));
  return scope.variables.empty() ? given(scope) : named(pick(scope.variables));
}

/// The constant is right for only some of the launches that host code makes.
Expression Values::blockSize() { return oneIn(2) ? number(kThreads) : Expression{Form::BlockSize}; }

Expression Values::part(const Scope& scope) {
  return {.kind = Form::Part,
          .operands = {oneIn(4) ? given(scope) : number(below(kWordBytes))},
          .name = pick(scope.unions),
          .bytes = 1U << below(3)};
}

Expression Values::uniform(const Scope& scope) {
  switch (below(6)) {
    case 0: return given(scope);
    case 1: return {oneIn(4) ? Form::BlockSize : Form::Block};
    case 2: return oneOf({0, 1, 2, 5, 16, 32, 63, 64});
    case 3: return scope.data ? Expression{Form::Data, {counter(scope)}} : given(scope);
    default: return counter(scope);
  }
}

Expression Values::anything(const Scope& scope, unsigned depth) {
  if (depth == 0 || oneIn(3)) return oneIn(3) ? Expression{Form::Thread} : uniform(scope);
  Expression left = anything(scope, depth - 1);
  if (scope.data && oneIn(8)) return {Form::Data, {std::move(left)}};
  const bool divides = oneIn(3);
  Expression right = divides ? oneOf({1, 2, 3, 4}) : anything(scope, depth - 1);
  return binary(operation(divides ? "/%rl/%rlDMR" : "+-*&|^<=-L"), std::move(left), std::move(right));
}

Expression Values::index(const Scope& scope) {
  Expression slot{Form::Thread};
  switch (below(16)) {
    case 0: slot = binary('^', slot, oneOf({1, 16, 32})); break;
    case 1: slot = binary('^', slot, binary('r', slot, number(3))); break;
    case 2:
      slot = binary('+', slot, uniform(scope));
      slot = binary('%', slot, blockSize());
      break;
    case 3: return binary('+', slot, uniform(scope));
    case 4: return anything(scope, 2);
    case 5: return counter(scope);
    case 6: {
      // A pair of a sorting network, which is its own for a stride that is a power of two.
      const Expression stride = counter(scope);
      const Expression low =
          binary('-', binary('*', slot, number(2)), binary('&', slot, binary('-', stride, number(1))));
      return oneIn(2) ? low : binary('+', low, stride);
    }
    default: break;
  }
  if (oneIn(2)) return slot;
  Expression buffer = counter(scope);
  buffer = binary('+', buffer, number(below(2)));
  buffer = oneIn(4) ? uniform(scope) : binary('%', buffer, oneOf({2, 2, 3}));
  return binary('+', slot, binary('*', buffer, blockSize()));
}

Expression Values::condition(const Scope& scope) {
  if (oneIn(5)) return anything(scope, 2);
  if (!scope.sink.empty() && oneIn(8)) return binary('=', named(scope.sink), oneOf({0, 1}));
  const Expression bound = uniform(scope);
  if (oneIn(3)) return binary(operation("<="), {Form::Thread}, bound);
  const char test = operation("<=&!");
  return binary(test, bound, oneOf({0, 1, 2, 3, 77}));
}

Statement Values::loop(const Scope& scope, const std::string& counter) {
  const Expression i = named(counter);
  const bool outermost = scope.loops == 0;
  const Expression size =
      oneIn(3) ? oneOf({2, 3, 8, outermost ? 90U : 5U})
               : binary('&', oneIn(5) ? anything(scope, 1) : given(scope), number(outermost ? 79 : 3));
  switch (below(6)) {
    case 0:
      return forLoop(counter, {Form::Thread}, binary('<', i, binary('*', size, number(32))),
                     binary('+', i, oneIn(3) ? number(32) : blockSize()));
    case 1: return forLoop(counter, size, binary('<', number(0), i), binary('r', i, number(1)));
    case 2: return forLoop(counter, number(1), binary('<', i, size), binary('*', i, number(2)));
    default: return forLoop(counter, number(0), binary('<', i, size), binary('+', i, number(1)));
  }
}

}  // namespace smemlint::test
