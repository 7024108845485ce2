#include "generate.h"

#include <algorithm>

#include "values.h"

namespace smemlint::test {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;
using Type = Variable::Type;
using Expressions = std::vector<Expression>;

constexpr unsigned kMaxDepth = 3;

/// Each program has only a few of these. With all at once, hardly any would be correct.
struct Features {
  bool objects;
  bool defaults;
  bool lambdas;
  bool helpers;
  bool references;
  bool unions;
  bool atomics;
  bool host;
  bool hidden;  ///< Only defaults name shared memory.
  bool paired;  ///< The first class's destructor is a barrier, and the second's reads a neighbour's element.
};

Statement assign(Expression place, Expression value) {
  return {Kind::Assign, {std::move(place), std::move(value)}};
}
Statement declare(std::vector<Variable> variables) {
  return {.kind = Kind::Declare, .variables = std::move(variables)};
}
Expression element(Expression index) { return {Form::Element, {std::move(index)}}; }

class Generator : Values {
 public:
  explicit Generator(Random& random)
      : Values(random),
        random_(random),
        with_{oneIn(3), oneIn(3), oneIn(4), oneIn(4), oneIn(4), oneIn(5), oneIn(7), oneIn(4)} {
    with_.helpers |= with_.defaults && !with_.objects;
    with_.hidden = with_.defaults && oneIn(3);
    with_.paired = with_.objects && !with_.defaults && oneIn(3);
    program_.atFileScope = with_.defaults || with_.paired || oneIn(2);
    program_.inUnion = with_.unions && !oneIn(3);
  }

  Program generate(const std::string& kernelName) {
    for (std::size_t left = with_.paired ? 3 : with_.objects ? 1 + below(3) : 0; left > 0; --left) addClass();
    for (std::size_t left = with_.helpers ? 1 + below(2) : 0; left > 0; --left) addHelper();
    program_.kernel = kernel(kernelName);
    if (with_.host) addHostCode(random_, program_);
    return std::move(program_);
  }

 private:
  std::string fresh(const char* prefix) { return prefix + std::to_string(names_++); }

  // Expressions that touch memory or have an effect. A statement holds one, unless a comma orders two.

  /// A word that a reference may be bound to; in shared memory wherever that is within reach.
  Expression word(const Scope& scope) {
    if (!scope.references.empty() && (!scope.shared || !oneIn(3))) return named(pick(scope.references));
    return scope.shared ? element(index(scope)) : named(scope.sink);
  }

  Expression place(const Scope& scope) {
    Expression result = word(scope);
    if (result.kind == Form::Element && oneIn(program_.inUnion ? 4 : 12)) result.bytes = 1 + below(2);
    return result;
  }

  Expression referent(const Scope& scope) {
    if (scope.variables.empty() || !oneIn(3)) return word(scope);
    const Expression local = named(pick(scope.variables));
    return oneIn(4) ? Expression{Form::Choice, {condition(scope), word(scope), local}} : local;
  }

  Expressions arguments(const Scope& scope, const Signature& callee) {
    Expressions result;
    const bool hasPlace = scope.shared || !scope.references.empty() || !scope.sink.empty();
    for (const Variable& parameter : callee.parameters) {
      const bool isReference = parameter.type == Type::Reference;
      if (!parameter.initialisers.empty() && (!oneIn(4) || (isReference && !hasPlace))) break;
      result.push_back(isReference ? referent(scope) : oneIn(6) ? Expression{Form::Thread} : uniform(scope));
    }
    return result;
  }

  Expression call(const Scope& scope) {
    const Signature& callee = oneIn(2) ? scope.callees.back() : pick(scope.callees);
    return {Form::Call, arguments(scope, callee), callee.name};
  }

  Expression construct(const Scope& scope, const Signature& type) {
    return {Form::Construct, arguments(scope, type), type.name};
  }

  Expression atomic(const Scope& scope) {
    return {.kind = Form::Atomic,
            .operands = {oneIn(2) ? Expression{Form::Counter} : element(index(scope)),
                         oneIn(3) ? Expression{Form::Thread} : number(1)},
            .operation = operation("+++xm")};
  }

  Expression temporary(const Scope& scope) {
    Expression object = construct(scope, pick(constructors_));
    switch (below(5)) {
      case 0: return choice(condition(scope), object, number(0));
      case 1: return {Form::Comma, {object, place(scope)}};
      case 2: return {Form::Comma, {object, construct(scope, pick(constructors_))}};
      default: return object;
    }
  }

  Expression effect(const Scope& scope) {
    if (!constructors_.empty() && oneIn(scope.callees.empty() ? 1 : 3)) return temporary(scope);
    if (!scope.callees.empty()) return call(scope);
    return with_.atomics && scope.shared ? atomic(scope) : place(scope);
  }

  // Statements.

  Statement store(const Scope& scope) {
    return {oneIn(10) ? Kind::Add : Kind::Assign,
            {place(scope), oneIn(6) ? uniform(scope) : Expression{Form::Thread}}};
  }

  Statement keep(const Scope& scope, Expression value) {
    return assign(named(!scope.variables.empty() && oneIn(4) ? pick(scope.variables) : scope.sink),
                  std::move(value));
  }

  Statement assignment(const Scope& scope) {
    if (!scope.unions.empty() && oneIn(2)) return {Kind::Assign, {part(scope), anything(scope, 1)}};
    const Expression target = named(scope.variables.empty() ? scope.sink : pick(scope.variables));
    switch (below(4)) {
      case 0: return assign(target, binary('^', target, number(1)));
      case 1: return {Kind::Add, {target, oneOf({1, 64})}};
      default: return assign(target, anything(scope, 2));
    }
  }

  Statement use(const Scope& scope) {
    Expression value = effect(scope);
    if (oneIn(6)) return {Kind::If, {binary('<', value, oneOf({1, 2, 64}))}, {simple(scope)}};
    const bool hasEffect =
        value.kind == Form::Call || value.kind == Form::Construct || value.kind == Form::Atomic;
    return hasEffect && oneIn(3) ? Statement{Kind::Evaluate, {value}} : keep(scope, value);
  }

  Statement simple(const Scope& scope) {
    const std::size_t kind = below(12);
    if (kind < 4) return store(scope);
    if (kind < 7) return keep(scope, place(scope));
    if (kind < 9) return {Kind::Barrier};
    if (kind < 11) return assignment(scope);
    return scope.shared && oneIn(2) ? Statement{Kind::Evaluate, {atomic(scope)}} : Statement{Kind::WarpSync};
  }

  /// Tickets differ among threads whatever the order, but which thread draws which does not follow from it.
  Statement tickets(const Scope& scope) {
    const Expression thread{Form::Thread};
    const Expression ticket{.kind = Form::Atomic, .operands = {{Form::Counter}, number(1)}, .operation = '+'};
    Body body{{Kind::If, {binary('=', thread, number(0))}, {assign({Form::Counter}, number(0))}}};
    if (!oneIn(8)) body.push_back({Kind::Barrier});
    const Statement claim = oneIn(4) ? simple(scope) : assign(element(uniform(scope)), thread);
    switch (below(6)) {
      case 0: body.push_back(assign(element(ticket), thread)); break;
      case 1:
        body.push_back(assign(element(binary('+', ticket, oneIn(2) ? thread : uniform(scope))), thread));
        break;
      case 2: body.push_back({Kind::If, {binary('<', ticket, oneOf({1, 1, 2}))}, {claim}}); break;
      case 3: body.push_back({Kind::If, {binary(operation("=!"), ticket, thread)}, {claim}}); break;
      default: body.push_back(keep(scope, ticket));
    }
    if (oneIn(2)) body.push_back({Kind::Barrier});
    return {.kind = Kind::Block, .body = std::move(body)};
  }

  /// Threads hand values to their neighbours, across something that may or may not hold a barrier.
  Statement exchange(const Scope& scope) {
    const Expression thread{Form::Thread};
    Statement between{Kind::Barrier};
    if (with_.host) {
      const Expression test = oneIn(2) ? binary('!', {Form::BlockSize}, oneOf({32, 80, 96, 112, 128}))
                                       : binary('!', named(pick(scope.given)), oneOf({1, 2, 3, 5, 77}));
      between = {Kind::If, {test}, {between}};
    } else if (!constructors_.empty() && oneIn(2)) {
      between = {.kind = Kind::Block, .body = {objects(scope)}};
    } else if (!constructors_.empty() || !scope.callees.empty()) {
      between = use(scope);
    }
    Body body{assign(element(thread), thread), between,
              assign(named(scope.sink), element(binary('^', thread, oneOf({1, 32}))))};
    if (!oneIn(4)) body.push_back({Kind::Barrier});
    return {.kind = Kind::Block, .body = std::move(body)};
  }

  /// An exchange that destructors complete. It races unless they run in the right order.
  Statement exchangeByDestructors(const Scope& scope) {
    const auto one = [&](std::size_t type) {
      return declare({{Type::Object, fresh("o"), {construct(scope, constructors_[type])}}});
    };
    const std::size_t first = below(3);
    Body objects{one(first)};
    if (first != 2) objects.push_back(one(1 - first));
    if (oneIn(2)) objects.push_back(jump(scope));
    return {.kind = Kind::Block,
            .body = {assign(element({Form::Thread}), {Form::Thread}),
                     {.kind = Kind::Block, .body = objects},
                     {Kind::Barrier}}};
  }

  /// A stride turns from or to zero after a lambda has captured it, so the kind of capture decides the race.
  Statement lateCall() {
    const Expression stride = named(fresh("v"));
    const Statement store = assign(element(binary('*', {Form::Thread}, stride)), {Form::Thread});
    Lambda lambda{.function = {fresh("f"), {}, {store, {Kind::Return, {stride}}}}};
    (oneIn(2) ? lambda.byValue : lambda.byReference).push_back(stride.name);
    return {.kind = Kind::Block,
            .body = {declare({{Type::Number, stride.name, {number(below(2))}}}),
                     {.kind = Kind::Define, .lambda = lambda},
                     assign(stride, binary('^', stride, number(1))),
                     {Kind::Evaluate, {{Form::Call, {}, lambda.function.name}}}}};
  }

  Statement jump(const Scope& scope) {
    Statement leave{!scope.canBreak || oneIn(4) ? Kind::Return : oneIn(2) ? Kind::Break : Kind::Continue};
    if (leave.kind == Kind::Return && scope.returnsValue) leave.expressions = {anything(scope, 1)};
    return {Kind::If, {condition(scope)}, {leave}};
  }

  /// Half of the scopes that could have one start with an object, and many then leave early.
  Body block(Scope scope, unsigned depth, std::size_t length) {
    Body statements;
    if (!constructors_.empty() && depth < kMaxDepth && oneIn(2)) {
      statements.push_back(objects(scope));
      if (!oneIn(scope.canBreak ? 4 : 2)) statements.push_back(jump(scope));
    }
    for (; length > 0; --length) append(scope, depth, statements);
    return statements;
  }

  Statement compound(Scope scope, unsigned depth) {
    const auto nested = [&] { return block(scope, depth + 1, 1 + below(3)); };
    if (scope.loops >= 2 || oneIn(2))
      return {Kind::If, {condition(scope)}, nested(), oneIn(3) ? nested() : Body{}};
    Statement result = loop(scope, fresh("i"));
    scope.counters.push_back(result.variables[0].name);
    ++scope.loops;
    scope.canBreak = true;
    result.body = nested();
    if (oneIn(2)) result.body.insert(result.body.begin() + below(result.body.size() + 1), {Kind::Barrier});
    return result;
  }

  void append(Scope& scope, unsigned depth, Body& body) {
    const bool nests = depth < kMaxDepth;
    if (with_.references && oneIn(4)) body.push_back(reference(scope));
    if (with_.unions && oneIn(5)) body.push_back(localUnion(scope));
    if (with_.lambdas && scope.data && nests && oneIn(3)) body.push_back(lambda(scope, depth));
    if ((with_.lambdas || with_.helpers) && nests && oneIn(5)) addPointer(scope, body);
    if (!constructors_.empty() && nests && oneIn(8)) body.push_back(objects(scope));

    const bool hasEffects = !scope.callees.empty() || !constructors_.empty() || with_.atomics;
    const std::size_t kind = below(nests ? 20 : 14);
    if (with_.paired && scope.data && oneIn(depth == 0 ? 2 : 4))
      body.push_back(exchangeByDestructors(scope));
    else if (with_.lambdas && depth == 0 && scope.shared && oneIn(10))
      body.push_back(lateCall());
    else if (hasEffects && oneIn(scope.callees.empty() || !nests ? 6 : 2))
      body.push_back(use(scope));
    else if (with_.atomics && scope.shared && nests && oneIn(4))
      body.push_back(tickets(scope));
    else if (depth == 0 && scope.shared && oneIn(with_.host ? 3 : 8))
      body.push_back(exchange(scope));
    else if (depth == 0 && !constructors_.empty() && oneIn(4))
      body.push_back(compound(scope, depth));
    else if (kind < 12)
      body.push_back(simple(scope));
    else
      body.push_back(kind >= 14 || depth == 0 ? compound(scope, depth) : jump(scope));
  }

  // Declarations.

  Statement reference(Scope& scope) {
    Expression target = referent(scope);
    // A lambda would not copy a reference that is a constant expression.
    if (target.kind == Form::Element)
      target = element(binary('+', {Form::Thread}, oneIn(3) ? uniform(scope) : number(0)));
    if (target.kind == Form::Choice)
      target.operands[0] = binary('<', {oneIn(2) ? Form::Thread : Form::Block}, uniform(scope));
    return declare({{Type::Reference, scope.references.emplace_back(fresh("r")), {target}}});
  }

  Statement localUnion(Scope& scope) {
    const Expression value = anything(scope, 1);
    return declare({{Type::Union, scope.unions.emplace_back(fresh("u")), {value}}});
  }

  /// The initialisers of one object, or of an array.
  Expressions elements(const Scope& scope, const Signature& type) {
    Expressions result{construct(scope, type)};
    if (oneIn(5)) result.push_back(construct(scope, type));
    return result;
  }

  Statement objects(const Scope& scope) {
    const Signature& type = oneIn(2) ? constructors_.back() : pick(constructors_);
    if (oneIn(8)) return declare({{Type::Extended, fresh("o"), {construct(scope, type)}}});
    std::vector<Variable> declared;
    for (std::size_t left = oneIn(5) ? 2 : 1; left > 0; --left)
      declared.push_back({Type::Object, fresh("o"), elements(scope, type)});
    return declare(std::move(declared));
  }

  void addPointer(Scope& scope, Body& body) {
    if (scope.callees.empty()) return;
    Signature pointer = scope.callees.back();
    if (!pointer.hasAddress) return;
    Expression target = named(pointer.name);
    const Signature& other = pick(scope.callees);
    if (other.hasAddress && other.name != pointer.name &&
        std::ranges::equal(other.parameters, pointer.parameters, {}, &Variable::type, &Variable::type))
      target = choice(condition(scope), target, named(other.name));
    pointer.name = fresh("p");
    pointer.hasAddress = false;
    for (Variable& parameter : pointer.parameters) parameter.initialisers.clear();
    body.push_back(declare({{Type::Pointer, pointer.name, {target}}}));
    scope.callees.push_back(std::move(pointer));
  }

  // Functions.

  /// What code outside the kernel starts with. It may be called in a loop, so its own loops are short.
  [[nodiscard]] Scope fileScope() const {
    return {.callees = helpers_, .shared = program_.atFileScope && !with_.hidden, .loops = 1};
  }

  /// For an argument or a member.
  Expression defaultValue(Type type) {
    Scope scope = fileScope();
    scope.shared = true;
    if (type == Type::Reference) return word(scope);
    if (with_.atomics && oneIn(3)) return atomic(scope);
    if (!helpers_.empty() && oneIn(3)) return call(scope);
    return oneIn(4) ? anything(scope, 1) : place(scope);
  }

  /// Also puts them in scope. Only the last one's default can have an effect.
  std::vector<Variable> parameters(Scope& scope, bool needsReference) {
    std::vector<Variable> result{{Type::Number, scope.given.emplace_back(fresh("a"))}};
    if (needsReference || (with_.references && oneIn(2))) {
      result.push_back({Type::Reference, scope.references.emplace_back(fresh("r"))});
      if (with_.hidden || (with_.defaults && oneIn(2))) {
        result.back().initialisers = {defaultValue(Type::Reference)};
        if (oneIn(2)) result.front().initialisers = {oneOf({0, 1, 2})};
      }
    }
    if (with_.defaults && !oneIn(3))
      result.push_back({Type::Number, fresh("a"), {defaultValue(Type::Number)}});
    return result;
  }

  Body functionBody(Scope scope, unsigned depth, std::size_t length) {
    scope.sink = fresh("x");
    scope.canBreak = false;
    Body body = block(scope, depth, length);
    body.insert(body.begin(), declare({{Type::Number, scope.sink, {number(0)}}}));
    if (scope.returnsValue)
      body.push_back({Kind::Return,
                      {oneIn(4)   ? place(scope)
                       : oneIn(3) ? named(scope.sink)
                                  : anything(scope, 1)}});
    return body;
  }

  /// Chooses the captures, and returns what the lambda's body may use.
  Scope capture(const Scope& outer, Lambda& lambda) {
    Scope inner = fileScope();
    inner.shared = outer.shared;
    if (oneIn(3)) return inner;
    lambda.capture = static_cast<Lambda::Default>(below(3));
    if (lambda.capture == Lambda::Default::Reference) inner.callees = outer.callees;
    inner.data = outer.data && lambda.capture != Lambda::Default::None;
    for (const auto names :
         {&Scope::given, &Scope::counters, &Scope::variables, &Scope::unions, &Scope::references}) {
      for (const std::string& name : outer.*names) {
        const bool listed = oneIn(3);
        const bool implied = lambda.capture == Lambda::Default::Reference ||
                             (lambda.capture == Lambda::Default::Value && names != &Scope::references);
        const bool byValue =
            lambda.capture == Lambda::Default::None ? oneIn(2) : lambda.capture == Lambda::Default::Reference;
        if (listed) (byValue ? lambda.byValue : lambda.byReference).push_back(name);
        if (listed || implied) (inner.*names).push_back(name);
      }
    }
    return inner;
  }

  Statement lambda(Scope& scope, unsigned depth) {
    Lambda result;
    Scope inner = capture(scope, result);
    inner.loops = std::max(scope.loops, 1U);
    inner.returnsValue = true;
    Function& function = result.function;
    function = {fresh("f"), parameters(inner, false),
                functionBody(inner, std::max(depth + 1, 2U), 1 + below(2))};
    const bool captures =
        result.capture != Lambda::Default::None || !result.byValue.empty() || !result.byReference.empty();
    scope.callees.push_back({function.name, function.parameters, !captures});
    return {.kind = Kind::Define, .lambda = std::move(result)};
  }

  void addHelper() {
    Scope scope = fileScope();
    scope.returnsValue = true;
    const Function& helper = program_.helpers.emplace_back(
        Function{fresh("h"), parameters(scope, !scope.shared), functionBody(scope, 2, 1 + below(2))});
    helpers_.push_back({helper.name, helper.parameters, true});
  }

  Function kernel(const std::string& name) {
    Scope scope = fileScope();
    scope.given = {kArgument};
    scope.variables = {fresh("v"), fresh("v"), fresh("v")};
    scope.sink = fresh("x");
    scope.shared = !with_.hidden;
    scope.data = true;
    scope.loops = 0;
    std::vector<Variable> locals{{Type::Number, scope.sink, {number(0)}}};
    Expression sum = named(scope.sink);
    for (const std::string& variable : scope.variables) {
      locals.push_back({Type::Number, variable, {number(0)}});
      sum = binary('+', sum, named(variable));
    }
    Body body = block(scope, 0, 1 + below(4));
    body.insert(body.begin(), declare(std::move(locals)));
    body.push_back({Kind::Output, {sum}});
    return {name, {{Type::Number, kArgument}}, std::move(body)};
  }

  // Classes.

  /// Gives the class its number and perhaps a reference, and returns the scope in which they are.
  Scope addFields(Class& type, const Scope& constructor) {
    Scope members = fileScope();
    Variable value{Type::Number, kFirstMember};
    if (type.constructor) value.given = {named(constructor.given[0])};
    if (!type.constructor || (with_.defaults && oneIn(4))) value.initialisers = {defaultValue(Type::Number)};
    type.parts.push_back(std::move(value));
    members.given = {kFirstMember};
    if (with_.defaults && oneIn(3))
      type.parts.push_back({Type::Number, fresh("m"), {defaultValue(Type::Number)}});
    if (!constructor.references.empty())
      type.parts.push_back({Type::Reference,
                            members.references.emplace_back(fresh("m")),
                            {},
                            {named(constructor.references[0])}});
    else if (with_.hidden || (with_.defaults && oneIn(2)))
      type.parts.push_back(
          {Type::Reference, members.references.emplace_back(fresh("m")), {defaultValue(Type::Reference)}});
    return members;
  }

  /// Mostly a single access or barrier, so that the order of destruction decides whether they race.
  Body specialMember(const Scope& scope) {
    if (oneIn(4)) return functionBody(scope, kMaxDepth, 1 + below(2));
    if (oneIn(3)) return {{Kind::Barrier}};
    if (oneIn(2)) return {assign(place(scope), {Form::Thread})};
    return {declare({{Type::Number, fresh("x"), {place(scope)}}})};
  }

  /// Holds one object of each class of the pair, as a base or a member, in either order.
  void addPairOfParts(Class& type, const Scope& constructor) {
    const std::size_t first = below(2);
    for (const std::size_t index : {first, 1 - first}) {
      const Signature& part = constructors_[index];
      if (oneIn(2))
        type.parts.insert(type.parts.begin(), {Type::Base, part.name, {}, {construct(constructor, part)}});
      else
        type.parts.push_back({Type::Object, fresh("m"), {}, {construct(constructor, part)}});
    }
  }

  Class pairedClass() {
    Scope scope = fileScope();
    Class type{fresh("C")};
    type.constructor = {type.name, parameters(scope, false)};
    addFields(type, scope);
    const Expression neighbour = element(binary('^', {Form::Thread}, oneOf({1, 32})));
    switch (constructors_.size()) {
      case 0: type.destructor = Body{{Kind::Barrier}}; break;
      case 1: type.destructor = Body{declare({{Type::Number, fresh("x"), {neighbour}}})}; break;
      default: addPairOfParts(type, scope);
    }
    return type;
  }

  Class anyClass() {
    Class type{fresh("C")};
    Scope scope = fileScope();
    if (!with_.defaults || !oneIn(3)) type.constructor = {type.name, parameters(scope, !scope.shared)};
    for (const Signature& base : constructors_) {
      if (type.constructor && oneIn(3))
        type.parts.push_back({Type::Base, base.name, {}, {construct(scope, base)}});
    }
    const std::size_t bases = type.parts.size();
    const Scope members = addFields(type, scope);
    const std::size_t fields = type.parts.size();
    for (const Signature& member : constructors_) {
      if (type.constructor && oneIn(3))
        type.parts.push_back({Type::Object, fresh("m"), {}, elements(scope, member)});
    }
    if (type.constructor && oneIn(4)) type.constructor->body = specialMember(members);
    const bool hasParts = bases != 0 || type.parts.size() != fields;
    if (!oneIn(hasParts || with_.defaults ? 3 : 20)) type.destructor = specialMember(members);
    return type;
  }

  void addClass() {
    Class type = with_.paired ? pairedClass() : anyClass();
    constructors_.push_back(
        {type.name, type.constructor ? type.constructor->parameters : std::vector{type.parts[0]}});
    program_.classes.push_back(std::move(type));
  }

  Random& random_;
  Features with_;
  Program program_;
  std::vector<Signature> helpers_;
  std::vector<Signature> constructors_;
  unsigned names_ = 0;
};

}  // namespace

Program randomProgram(Random& random, const std::string& kernelName) {
  return Generator(random).generate(kernelName);
}

}  // namespace smemlint::test
