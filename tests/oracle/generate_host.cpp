#include "generate.h"
#include "values.h"

namespace smemlint::test {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;
using Type = Variable::Type;

/// Every block has from 16 to 128 threads, whatever the input, so every launch is valid.
class HostGenerator : Values {
 public:
  HostGenerator(Random& random, Program& program) : Values(random), program_(program) {}

  void addLauncher() {
    Function launcher{"launch" + std::to_string(program_.launchers.size()), {{Type::Number, kHostInput}}};
    for (std::size_t left = oneIn(4) ? 2 : 1; left > 0; --left) launcher.body.push_back(statement());
    program_.launchers.push_back(std::move(launcher));
  }

 private:
  static Expression input() { return named(kHostInput); }
  Expression size() { return oneOf({64, 64, 64, 32, 32, 128, 96, 48}); }
  Expression argument() { return oneIn(4) ? input() : oneOf({0, 1, 2, 3, 5, 32, 64, 77}); }
  Expression test(const Expression& value) {
    const char comparison = operation("<=&!");
    return binary(comparison, value, oneOf({1, 2, 3, 5, 77}));
  }

  Statement launch(Expression threads, Expression argument) {
    const Expression blocks = oneOf({1, 2, 80});
    if (!oneIn(5)) return {Kind::Launch, {blocks, std::move(threads), std::move(argument)}};
    const std::string name = "relay" + std::to_string(program_.relays.size());
    program_.relays.push_back({name,
                               {{Type::Number, "threads"}, {Type::Number, "argument"}},
                               {{Kind::Launch, {blocks, named("threads"), named("argument")}}}});
    return {Kind::Evaluate, {{Form::Call, {std::move(threads), std::move(argument)}, name}}};
  }

  Statement plainLaunch() {
    const Expression threads = size();
    return launch(threads, argument());
  }

  Statement loopOverSizes() {
    const Expression i = named("size");
    Expression more = binary('<', i, oneOf({65, 97, 129}));
    if (oneIn(3)) more = binary('&', more, binary('<', i, input()));
    Statement loop = forLoop(i.name, number(oneIn(2) ? 16 : 32), more, binary('*', i, number(2)));
    if (oneIn(2)) loop.expressions[1] = binary('+', i, number(16));
    loop.body = {launch(i, oneIn(4) ? i : argument())};
    return loop;
  }

  Statement loopOverArguments() {
    const Expression i = named("i");
    Statement loop = forLoop(i.name, number(0), binary('<', i, oneIn(2) ? input() : oneOf({2, 4, 7, 80})),
                             binary('+', i, number(1)));
    Expression threads = size();
    if (oneIn(4))
      threads = binary('l', number(32), binary('%', i, number(3)));
    else if (oneIn(3))
      threads = {Form::Choice, {test(i), size(), threads}};
    loop.body = {launch(threads, oneIn(4) ? argument() : i)};
    if (oneIn(4))
      loop.body.push_back({Kind::If, {test(i)}, {oneIn(2) ? plainLaunch() : Statement{Kind::Break}}});
    return loop;
  }

  Statement statement() {
    switch (below(8)) {
      case 0: return plainLaunch();
      case 1: return {Kind::If, {test(input())}, {plainLaunch()}, {statement()}};
      case 2: {
        const Expression threads{Form::Choice, {test(input()), size(), size()}};
        return launch(threads, {Form::Choice, {test(input()), argument(), argument()}});
      }
      case 3:
      case 4: return loopOverSizes();
      default: return loopOverArguments();
    }
  }

  Program& program_;
};

}  // namespace

void addHostCode(Random& random, Program& program) {
  HostGenerator generator(random, program);
  // Now and then more of them than an analysis may care to follow.
  for (std::size_t left = random.below(3) == 0 ? 2 + random.below(5) : 1; left > 0; --left)
    generator.addLauncher();
}

}  // namespace smemlint::test
