#include "flatten.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

namespace smemlint::test {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;
using Op = Step::Op;
using Type = Variable::Type;
using Expressions = std::vector<Expression>;

/// An lvalue: a slot, or what the address in a slot points to.
struct Place {
  Slot slot = 0;
  bool indirect = false;
  unsigned bytes = kWordBytes;
};

struct Closure;

struct Callee {
  std::shared_ptr<const Closure> closure;
  /// A pointer may lead here instead, if the slot is zero.
  std::shared_ptr<const Closure> otherwise;
  Slot selector = 0;
};

struct Names {
  std::map<std::string, Place> places;
  std::map<std::string, Callee> callees;
};

struct Closure {
  const Function* function;
  Names captured;
};

struct Object {
  const Class* type;
  Names members;
  std::vector<Object> parts;  ///< In the order of their construction.
};

/// An object that is yet to be destroyed.
struct Cleanup {
  Pc code;
  Slot alive;  ///< An arm of `?:` may not have made its temporary.
};

/// Where a kind of jump leads.
struct Label {
  std::size_t locals = 0;  ///< How many outlive the jump.
  std::vector<Pc> jumps;
};

/// The function that is being inlined.
struct Frame {
  Names names;
  std::vector<Cleanup> locals;
  std::vector<Cleanup> temporaries;
  Label breaks;
  Label continues;
  Label returns;
  std::optional<Slot> result;  ///< The entry has none.
};

class Flattener {
 public:
  explicit Flattener(const Program& program) : program_(program) {
    code_.slots.resize(kInputSlots);
    for (const auto* functions : {&program.helpers, &program.relays}) {
      for (const Function& function : *functions)
        globals_[function.name] = {std::make_shared<Closure>(Closure{&function})};
    }
  }

  Code flatten(const Function& entry) {
    frame_.names.places[entry.parameters[0].name] = {kArgumentSlot};
    block(entry.body);
    emit({Op::End});
    return std::move(code_);
  }

 private:
  [[nodiscard]] Pc here() const { return code_.steps.size(); }
  Pc emit(Step step) {
    code_.steps.push_back(step);
    return here() - 1;
  }
  void land(Pc jump) { code_.steps[jump].target = here(); }
  void land(const Label& label) {
    for (const Pc jump : label.jumps) land(jump);
  }

  Slot slot(std::uint32_t initial = 0) {
    code_.slots.push_back(initial);
    return code_.slots.size() - 1;
  }
  Slot compute(Step step) {
    step.result = slot();
    emit(step);
    return step.result;
  }
  Slot binary(char operation, Slot a, Slot b) {
    return compute({.op = Op::Binary, .a = a, .b = b, .operation = operation});
  }

  template <typename Taken, typename Otherwise>
  void branch(Slot condition, Taken taken, Otherwise otherwise) {
    const Pc test = emit({.op = Op::JumpUnless, .a = condition});
    taken();
    const Pc middle = emit({Op::Jump});
    land(test);
    otherwise();
    land(middle);
    code_.branches.push_back({{test, middle}, {middle, here()}});
  }

  template <typename Taken, typename Otherwise>
  Slot choose(Slot condition, Taken taken, Otherwise otherwise) {
    const Slot result = slot();
    branch(
        condition, [&] { emit({Op::Copy, result, taken()}); },
        [&] { emit({Op::Copy, result, otherwise()}); });
    return result;
  }

  // Expressions.

  Slot read(Place from) {
    return compute({.op = from.indirect ? Op::Load : Op::Copy, .a = from.slot, .bytes = from.bytes});
  }
  void write(Place to, Slot value) {
    emit(to.indirect ? Step{.op = Op::Store, .a = to.slot, .b = value, .bytes = to.bytes}
                     : Step{Op::Copy, to.slot, value});
  }
  Slot address(Place of) { return of.indirect ? of.slot : slot(of.slot * kWordBytes); }

  Place indexed(Slot array, unsigned extent, const Expression& element) {
    const Slot index = binary('%', value(element.operands[0]), slot(extent));
    return {binary('+', array, binary('*', index, slot(element.bytes))), true, element.bytes};
  }

  Place place(const Expression& expression) {
    const Expressions& operands = expression.operands;
    switch (expression.kind) {
      case Form::Element: return indexed(slot(kSharedAddress), kWords, expression);
      case Form::Counter: return {slot(kSharedAddress + kWords * kWordBytes), true};
      case Form::Part:
        return indexed(address(frame_.names.places.at(expression.name)), kWordBytes / expression.bytes,
                       expression);
      case Form::Choice:
        return {choose(
                    value(operands[0]), [&] { return address(place(operands[1])); },
                    [&] { return address(place(operands[2])); }),
                true};
      default: return frame_.names.places.at(expression.name);
    }
  }

  Slot value(const Expression& expression) {
    const Expressions& operands = expression.operands;
    switch (expression.kind) {
      case Form::Number: return slot(expression.number);
      case Form::Thread: return kThreadSlot;
      case Form::BlockSize: return kBlockSizeSlot;
      case Form::Block: return kBlockSlot;
      case Form::Data: return compute({.op = Op::Data, .a = value(operands[0])});
      case Form::Binary: return binary(expression.operation, value(operands[0]), value(operands[1]));
      case Form::Choice:
        return choose(
            value(operands[0]), [&] { return value(operands[1]); }, [&] { return value(operands[2]); });
      case Form::Comma: value(operands[0]); return value(operands[1]);
      case Form::Atomic:
        return compute({.op = Op::Atomic,
                        .a = address(place(operands[0])),
                        .b = value(operands[1]),
                        .operation = expression.operation});
      case Form::Call: return call(expression);
      case Form::Construct: {
        const Object object = construct(expression);
        frame_.temporaries.push_back(cleanupOf(object));
        return read(object.members.places.at(kFirstMember));
      }
      default: return read(place(expression));
    }
  }

  void endFullExpression() { destroy(std::exchange(frame_.temporaries, {}), 0); }

  Slot fullValue(const Expression& expression) {
    const Slot result = value(expression);
    endFullExpression();
    return result;
  }

  /// What a variable, parameter or member that is no object stands for from now on.
  Place bind(Type type, const Expression& initialiser) {
    if (type == Type::Reference) return place(initialiser);
    return {compute({.op = Op::Copy, .a = value(initialiser)})};
  }

  // Calls.

  [[nodiscard]] const Callee& callee(const std::string& name) const {
    return frame_.names.callees.contains(name) ? frame_.names.callees.at(name) : globals_.at(name);
  }

  /// Default arguments name no local, so the caller's scope does for them too.
  Names pass(const Function& function, const Expressions& arguments, Names names) {
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
      const Variable& parameter = function.parameters[i];
      names.places[parameter.name] =
          bind(parameter.type, i < arguments.size() ? arguments[i] : parameter.initialisers.at(0));
    }
    return names;
  }

  Slot inlined(const Body& body, Names names) {
    Frame caller = std::exchange(frame_, {.names = std::move(names), .result = slot()});
    block(body);
    land(frame_.returns);
    return *std::exchange(frame_, std::move(caller)).result;
  }

  Slot call(const Expression& call) {
    const Callee target = callee(call.name);
    const auto enter = [&](const Closure& closure) {
      return inlined(closure.function->body, pass(*closure.function, call.operands, closure.captured));
    };
    if (!target.otherwise) return enter(*target.closure);
    return choose(
        target.selector, [&] { return enter(*target.closure); }, [&] { return enter(*target.otherwise); });
  }

  void define(const Lambda& lambda) {
    Names captured = frame_.names;
    for (auto& [name, place] : captured.places) {
      const bool byDefault = lambda.capture == Lambda::Default::Value && !place.indirect &&
                             std::ranges::count(lambda.byReference, name) == 0;
      if (byDefault || std::ranges::count(lambda.byValue, name) != 0) place = {read(place)};
    }
    frame_.names.callees[lambda.function.name] = {
        std::make_shared<Closure>(Closure{&lambda.function, std::move(captured)})};
  }

  Callee pointee(const Expression& initialiser) {
    if (initialiser.kind == Form::Name) return callee(initialiser.name);
    const Expressions& operands = initialiser.operands;
    return {callee(operands[1].name).closure, callee(operands[2].name).closure, fullValue(operands[0])};
  }

  // Objects.

  void initialise(Object& object, const Variable& part) {
    const Expressions& initialisers = part.given.empty() ? part.initialisers : part.given;
    for (const Expression& initialiser : initialisers) {
      if (part.type == Type::Object || part.type == Type::Base)
        object.parts.push_back(construct(initialiser));
      else
        frame_.names.places[part.name] = object.members.places[part.name] = bind(part.type, initialiser);
    }
    endFullExpression();
  }

  Object construct(const Expression& expression) {
    const Class& type = *std::ranges::find(program_.classes, expression.name, &Class::name);
    const Expressions& arguments = expression.operands;
    Object object{&type};
    for (std::size_t i = 0; !type.constructor && i < arguments.size(); ++i)
      object.members.places[type.parts[i].name] = bind(type.parts[i].type, arguments[i]);
    Names names = type.constructor ? pass(*type.constructor, arguments, {}) : object.members;
    Frame caller = std::exchange(frame_, {.names = std::move(names)});
    for (const Variable& part : type.parts) {
      if (!object.members.places.contains(part.name)) initialise(object, part);
    }
    if (type.constructor) inlined(type.constructor->body, frame_.names);
    frame_ = std::move(caller);
    return object;
  }

  void destruct(const Object& object) {
    if (object.type->destructor) inlined(*object.type->destructor, object.members);
    std::for_each(object.parts.rbegin(), object.parts.rend(), [&](const Object& part) { destruct(part); });
  }

  /// All ways out of the object's scope share this code, so that a barrier in it is one barrier.
  Cleanup cleanupOf(const Object& object) {
    const Slot alive = compute({.op = Op::Copy, .a = slot(1)});
    const Pc skip = emit({Op::Jump});
    emit({Op::Copy, alive, slot(0)});
    destruct(object);
    emit({Op::Resume});
    land(skip);
    return {skip + 1, alive};
  }

  void destroy(const std::vector<Cleanup>& objects, std::size_t kept) {
    for (std::size_t i = objects.size(); i-- > kept;) {
      const Pc test = emit({.op = Op::JumpUnless, .a = objects[i].alive});
      emit({.op = Op::Destroy, .target = objects[i].code});
      land(test);
    }
  }

  // Statements.

  void declare(const Variable& variable) {
    for (const Expression& initialiser : variable.initialisers) {
      if (variable.type == Type::Object || variable.type == Type::Extended)
        frame_.locals.push_back(cleanupOf(construct(initialiser)));
      else if (variable.type == Type::Pointer)
        frame_.names.callees[variable.name] = pointee(initialiser);
      else
        frame_.names.places[variable.name] = bind(variable.type, initialiser);
    }
    endFullExpression();
  }

  void assign(const Statement& statement) {
    const Slot right = value(statement.expressions[1]);
    const Place left = place(statement.expressions[0]);
    write(left, statement.kind == Kind::Add ? binary('+', read(left), right) : right);
    endFullExpression();
  }

  void loop(const Statement& loop) {
    declare(loop.variables[0]);
    const Pc head = here();
    const Pc test = emit({.op = Op::JumpUnless, .a = fullValue(loop.expressions[0])});
    Label breaks = std::exchange(frame_.breaks, {frame_.locals.size(), {test}});
    Label continues = std::exchange(frame_.continues, {frame_.locals.size()});
    block(loop.body);
    land(std::exchange(frame_.continues, std::move(continues)));
    const Slot next = fullValue(loop.expressions[1]);
    write(frame_.names.places.at(loop.variables[0].name), next);
    emit({.op = Op::Repeat, .target = head});
    land(std::exchange(frame_.breaks, std::move(breaks)));
    code_.loops.push_back({head, here()});
  }

  void jump(Label& label, Op op = Op::Jump) {
    destroy(frame_.locals, label.locals);
    label.jumps.push_back(emit({op}));
  }

  void statement(const Statement& statement) {
    const Expressions& parts = statement.expressions;
    switch (statement.kind) {
      case Kind::Declare:
        for (const Variable& variable : statement.variables) declare(variable);
        break;
      case Kind::Define: define(*statement.lambda); break;
      case Kind::Evaluate:
      case Kind::Output: fullValue(parts[0]); break;
      case Kind::Assign:
      case Kind::Add: assign(statement); break;
      case Kind::Barrier: emit({Op::Barrier}); break;
      case Kind::WarpSync: emit({Op::WarpSync}); break;
      case Kind::Block: block(statement.body); break;
      case Kind::If:
        branch(fullValue(parts[0]), [&] { block(statement.body); }, [&] { block(statement.otherwise); });
        break;
      case Kind::For: loop(statement); break;
      case Kind::Break: jump(frame_.breaks); break;
      case Kind::Continue: jump(frame_.continues); break;
      case Kind::Return:
        if (!parts.empty()) emit({Op::Copy, *frame_.result, fullValue(parts[0])});
        jump(frame_.returns, frame_.result ? Op::Jump : Op::Exit);
        break;
      case Kind::Launch: emit({Op::Launch, value(parts[0]), value(parts[1]), value(parts[2])}); break;
    }
  }

  /// Names are unique, so those of a scope need not be forgotten at its end.
  void block(const Body& body) {
    const std::size_t outer = frame_.locals.size();
    for (const Statement& next : body) statement(next);
    destroy(frame_.locals, outer);
    frame_.locals.resize(outer);
  }

  const Program& program_;
  std::map<std::string, Callee> globals_;
  Code code_;
  Frame frame_;
};

}  // namespace

Code flatten(const Program& program, const Function& entry) { return Flattener(program).flatten(entry); }

}  // namespace smemlint::test
