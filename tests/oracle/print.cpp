#include "print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace smemlint::test {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;
using Type = Variable::Type;
using Texts = std::vector<std::string>;

constexpr const char* kBuffers = "const unsigned* data, unsigned* out, ";

std::string list(const Texts& items) { return fmt::format("{}", fmt::join(items, ", ")); }

std::string braced(const Texts& lines) {
  std::string inner;
  for (const std::string& line : lines) {
    for (const char c : "\n" + line) inner += c == '\n' ? "\n  " : std::string(1, c);
  }
  return inner.empty() ? "{}" : "{" + inner + "\n}";
}

std::string unionOf(const char* name, unsigned words) {
  return fmt::format(
      "union {} {{ unsigned words[{}]; unsigned short halves[{}]; unsigned char bytes[{}]; }};", name, words,
      words * 2, words * kWordBytes);
}

const char* viewOf(unsigned bytes) { return bytes == 1 ? "bytes" : bytes == 2 ? "halves" : "words"; }

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program) {}

  [[nodiscard]] std::string print() const {
    Texts lines{unionOf("Word", 1)};
    if (program_.inUnion) lines.push_back(unionOf("Cells", kWords));
    if (program_.atFileScope) lines.push_back(sharedMemory());
    for (const Class& type : program_.classes) lines.push_back(text(type));
    for (const Function& helper : program_.helpers) lines.push_back(text("__device__ unsigned ", helper));
    Texts kernel = texts(program_.kernel.body);
    if (!program_.atFileScope) kernel.insert(kernel.begin(), sharedMemory());
    lines.push_back("__global__ void " + head(program_.kernel, kBuffers) + " " + braced(kernel));
    for (const Function& relay : program_.relays) lines.push_back(text("static void ", relay, kBuffers));
    for (const Function& launcher : program_.launchers) lines.push_back(text("void ", launcher, kBuffers));
    return fmt::format("namespace of_{} {{\n{}\n}}\n", program_.kernel.name, fmt::join(lines, "\n"));
  }

 private:
  template <typename Node>
  [[nodiscard]] Texts texts(const std::vector<Node>& nodes) const {
    Texts result;
    for (const Node& node : nodes) result.push_back(text(node));
    return result;
  }

  [[nodiscard]] std::string sharedMemory() const {
    return program_.inUnion ? "__shared__ Cells s; __shared__ unsigned counter;"
                            : fmt::format("__shared__ unsigned s[{}], counter;", kWords);
  }

  [[nodiscard]] std::string element(const Expression& element) const {
    const std::string index = fmt::format("[{} % {}]", text(element.operands[0]), kWords);
    if (program_.inUnion) return fmt::format("s.{}{}", viewOf(element.bytes), index);
    if (element.bytes == kWordBytes) return "s" + index;
    return fmt::format("((unsigned {}*)s){}", element.bytes == 1 ? "char" : "short", index);
  }

  [[nodiscard]] std::string binary(const Expression& binary) const {
    static const std::map<char, std::string> kSpellings{{'=', "=="}, {'!', "!="}, {'r', ">>"}, {'l', "<<"},
                                                        {'D', "/"},  {'M', "%"},  {'R', ">>"}, {'L', "<"}};
    const char code = binary.operation;
    const bool isSigned = code >= 'A' && code <= 'Z';
    const auto operand = [&](const Expression& side) {
      // Narrow operands would be promoted to `int`.
      return (isSigned ? "(int)" : side.bytes != kWordBytes ? "(unsigned)" : "") + text(side);
    };
    const bool needsCast = isSigned || code == '<' || code == '=' || code == '!';
    return fmt::format("{}({} {} {})", needsCast ? "(unsigned)" : "", operand(binary.operands[0]),
                       kSpellings.contains(code) ? kSpellings.at(code) : std::string(1, code),
                       operand(binary.operands[1]));
  }

  [[nodiscard]] std::string call(const Expression& call) const {
    const bool onHost = std::ranges::count(program_.relays, call.name, &Function::name) != 0;
    return fmt::format("{}({}{})", call.name, onHost ? "data, out, " : "", list(texts(call.operands)));
  }

  [[nodiscard]] std::string arguments(const Expression& construct) const {
    return "{" + list(texts(construct.operands)) + "}";
  }

  [[nodiscard]] std::string text(const Expression& expression) const {
    const auto part = [&](unsigned i) { return text(expression.operands[i]); };
    switch (expression.kind) {
      case Form::Number: return fmt::format("{}u", expression.number);
      case Form::Thread: return "threadIdx.x";
      case Form::BlockSize: return "blockDim.x";
      case Form::Block: return "blockIdx.x";
      case Form::Data: return "data[" + part(0) + "]";
      case Form::Name: return expression.name;
      case Form::Element: return element(expression);
      case Form::Counter: return "counter";
      case Form::Part:
        return fmt::format("{}.{}[{} % {}]", expression.name, viewOf(expression.bytes), part(0),
                           kWordBytes / expression.bytes);
      case Form::Binary: return binary(expression);
      case Form::Choice: return fmt::format("({} ? {} : {})", part(0), part(1), part(2));
      case Form::Comma: return fmt::format("((void){}, {})", part(0), part(1));
      case Form::Atomic: {
        const char code = expression.operation;
        return fmt::format("atomic{}(&{}, {})",
                           code == '+'   ? "Add"
                           : code == 'x' ? "Exch"
                                         : "Max",
                           part(0), part(1));
      }
      case Form::Call: return call(expression);
      case Form::Construct: break;
    }
    return expression.name + arguments(expression) + "." + kFirstMember;
  }

  /// In braces, as they follow a variable's name.
  [[nodiscard]] std::string initialiser(const std::vector<Expression>& values, Type type) const {
    if (type != Type::Object && type != Type::Base) return "{" + text(values[0]) + "}";
    if (values.size() == 1) return arguments(values[0]);
    Texts elements;
    for (const Expression& value : values) elements.push_back(value.name + arguments(value));
    return "{" + list(elements) + "}";
  }

  static const std::vector<Expression>& valuesOf(const Variable& variable) {
    return variable.initialisers.empty() ? variable.given : variable.initialisers;
  }

  static std::string typeOf(const Variable& variable) {
    switch (variable.type) {
      case Type::Number:
      case Type::Reference: return "unsigned";
      case Type::Union: return "Word";
      case Type::Pointer: return "auto";
      case Type::Extended: return "const " + valuesOf(variable)[0].name;
      default: return valuesOf(variable)[0].name;
    }
  }

  [[nodiscard]] std::string declarator(const Variable& variable) const {
    const std::vector<Expression>& values = variable.initialisers;
    const bool isReference = variable.type == Type::Reference || variable.type == Type::Extended;
    const std::size_t extent = valuesOf(variable).size();
    std::string name =
        (isReference ? "&" : "") + variable.name + (extent > 1 ? fmt::format("[{}]", extent) : "");
    if (values.empty()) return name;
    const Expression& value = values[0];
    switch (variable.type) {
      case Type::Union: return name + " = {{" + text(value) + "}}";
      case Type::Extended: return name + " = " + value.name + arguments(value);
      case Type::Object: {
        const auto isBare = [](const Expression& construct) { return construct.operands.empty(); };
        return std::ranges::all_of(values, isBare) ? name : name + initialiser(values, variable.type);
      }
      case Type::Pointer:
        if (value.kind == Form::Name) return "*" + name + " = +" + value.name;
        return fmt::format("*{} = {} ? +{} : +{}", name, text(value.operands[0]), value.operands[1].name,
                           value.operands[2].name);
      default: return name + " = " + text(value);
    }
  }

  [[nodiscard]] std::string text(const Variable& variable) const {
    return typeOf(variable) + " " + declarator(variable);
  }

  [[nodiscard]] std::string declaration(const std::vector<Variable>& variables) const {
    Texts declarators;
    for (const Variable& variable : variables) declarators.push_back(declarator(variable));
    return typeOf(variables[0]) + " " + list(declarators) + ";";
  }

  [[nodiscard]] std::string text(const Lambda& lambda) const {
    Texts captures;
    if (lambda.capture != Lambda::Default::None)
      captures.emplace_back(lambda.capture == Lambda::Default::Value ? "=" : "&");
    for (const std::string& name : lambda.byValue) captures.push_back(name);
    for (const std::string& name : lambda.byReference) captures.push_back("&" + name);
    const bool copies = lambda.capture == Lambda::Default::Value || !lambda.byValue.empty();
    const Function& function = lambda.function;
    return fmt::format("auto {} = [{}]({}) {}-> unsigned {};", function.name, list(captures),
                       list(texts(function.parameters)), copies ? "mutable " : "", text(function.body));
  }

  [[nodiscard]] std::string text(const Statement& statement) const {
    const auto part = [&](unsigned i) { return text(statement.expressions[i]); };
    switch (statement.kind) {
      case Kind::Declare: return declaration(statement.variables);
      case Kind::Define: return text(*statement.lambda);
      case Kind::Evaluate: return "(void)" + part(0) + ";";
      case Kind::Assign: return part(0) + " = " + part(1) + ";";
      case Kind::Add: return part(0) + " += " + part(1) + ";";
      case Kind::Output: return "out[threadIdx.x] = " + part(0) + ";";
      case Kind::Barrier: return "__syncthreads();";
      case Kind::WarpSync: return "__syncwarp();";
      case Kind::Block: return text(statement.body);
      case Kind::If:
        return "if (" + part(0) + ") " + text(statement.body) +
               (statement.otherwise.empty() ? "" : " else " + text(statement.otherwise));
      case Kind::For:
        return fmt::format("for ({} {}; {} = {}) {}", declaration(statement.variables), part(0),
                           statement.variables[0].name, part(1), text(statement.body));
      case Kind::Break: return "break;";
      case Kind::Continue: return "continue;";
      case Kind::Return: return statement.expressions.empty() ? "return;" : "return " + part(0) + ";";
      case Kind::Launch: break;
    }
    return fmt::format("{}<<<{}, {}>>>(data, out, {});", program_.kernel.name, part(0), part(1), part(2));
  }

  [[nodiscard]] std::string text(const Body& body) const { return braced(texts(body)); }

  [[nodiscard]] std::string head(const Function& function, const char* buffers = "") const {
    return fmt::format("{}({}{})", function.name, buffers, list(texts(function.parameters)));
  }

  [[nodiscard]] std::string text(const char* prefix, const Function& function,
                                 const char* buffers = "") const {
    return prefix + head(function, buffers) + " " + text(function.body);
  }

  [[nodiscard]] std::string text(const Class& type) const {
    Texts bases;
    Texts lines;
    Texts given;
    for (const Variable& part : type.parts) {
      if (part.type == Type::Base)
        bases.push_back(part.name);
      else
        lines.push_back(text(part) + ";");
      if (!part.given.empty()) given.push_back(part.name + initialiser(part.given, part.type));
    }
    const auto afterColon = [](const Texts& items) {
      return items.empty() ? " " : " : " + list(items) + " ";
    };
    if (type.constructor)
      lines.push_back("__device__ " + head(*type.constructor) + afterColon(given) +
                      text(type.constructor->body));
    if (type.destructor) lines.push_back("__device__ ~" + type.name + "() " + text(*type.destructor));
    return "struct " + type.name + afterColon(bases) + braced(lines) + ";";
  }

  const Program& program_;
};

}  // namespace

std::string print(const Program& program) { return Printer(program).print(); }

}  // namespace smemlint::test
