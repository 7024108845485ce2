#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// A small subset of CUDA C++, as syntax trees that are both printed and run by the oracle. The oracle shares
/// no code with the frontend, the interpreter or the prover.
namespace smemlint::test {

inline constexpr unsigned kThreads = 64;  ///< Of a kernel that no host code launches.
inline constexpr unsigned kWords = 256;   ///< Of the shared array. Every index is taken modulo this.
inline constexpr unsigned kWordBytes = 4;

/// Values are `unsigned`. No result may rest on an order of evaluation that C++ leaves open.
struct Expression {
  enum class Kind : std::uint8_t {
    Number,
    Thread,
    BlockSize,
    Block,
    Data,       ///< Of global memory, at an index.
    Name,       ///< Of a variable, a parameter or a member.
    Element,    ///< Of the shared array, at an index.
    Counter,    ///< A shared word beside the array.
    Part,       ///< Of the named local union, at an index.
    Binary,     ///< Of two operands.
    Choice,     ///< `?:`
    Comma,      ///< Of two operands.
    Atomic,     ///< On a place, with a value.
    Call,       ///< Of the named function, lambda or pointer.
    Construct,  ///< An object of the named class. As a number, it is a temporary's first member.
  };

  Kind kind = Kind::Number;
  std::vector<Expression> operands;
  std::string name;
  std::uint32_t number = 0;
  unsigned bytes = kWordBytes;  ///< Of an Element or a Part.
  /// As in C, with '=' for ==, '!' for !=, 'r' for >> and 'l' for <<. 'D', 'M', 'R' and 'L' are /, %, >> and
  /// < on `int`. An atomic has '+', 'x' for an exchange or 'm' for the maximum.
  char operation = 0;
};

/// A local variable, a parameter, a member or a base.
struct Variable {
  enum class Type : std::uint8_t {
    Number,
    Reference,
    Union,     ///< Of a word, its halves and its bytes.
    Object,    ///< Or an array of them, if it has several initialisers.
    Extended,  ///< A reference that keeps a temporary alive.
    Base,
    Pointer,  ///< To a function. The initialiser is its Name, or a Choice between two.
  };

  Type type = Type::Number;
  std::string name;
  /// For a parameter or a member, the default.
  std::vector<Expression> initialisers;
  /// What the constructor gives a member or a base, in place of the default.
  std::vector<Expression> given;
};

struct Statement;
using Body = std::vector<Statement>;

/// Device functions and lambdas return a number; kernels, host code, constructors and destructors nothing.
struct Function {
  std::string name;
  std::vector<Variable> parameters;
  Body body;
};

struct Lambda {
  enum class Default : std::uint8_t { None, Value, Reference };

  Default capture = Default::None;  ///< A body that uses a reference names it in one of the lists.
  std::vector<std::string> byValue;
  std::vector<std::string> byReference;
  Function function;
};

struct Statement {
  enum class Kind : std::uint8_t {
    Declare,   ///< `variables`, all of one type.
    Define,    ///< `lambda`.
    Evaluate,  ///< An expression.
    Assign,    ///< To a place, a value.
    Add,       ///< To a place, a value.
    Output,    ///< A value, to global memory.
    Barrier,
    WarpSync,
    Block,
    If,   ///< A condition.
    For,  ///< One of `variables`, a condition and the variable's next value.
    Break,
    Continue,
    Return,  ///< A value, or none.
    Launch,  ///< The number of blocks, their size and the argument.
  };

  Kind kind = Kind::Barrier;
  std::vector<Expression> expressions;
  Body body;
  Body otherwise;
  std::vector<Variable> variables;
  std::optional<Lambda> lambda;
};

/// The first member of every class.
inline constexpr const char* kFirstMember = "value";

struct Class {
  std::string name;
  std::vector<Variable> parts;  ///< The bases, then the members.
  /// An aggregate has none. It has no bases either, and its members take the arguments in turn.
  std::optional<Function> constructor;
  std::optional<Body> destructor;
};

/// One kernel with all that it uses. Functions and classes use only earlier ones, so nothing is recursive.
struct Program {
  bool atFileScope = false;  ///< Where shared memory is declared; otherwise, in the kernel.
  bool inUnion = false;      ///< How the array is seen as halves and bytes; otherwise, through casts.
  std::vector<Class> classes;
  std::vector<Function> helpers;
  Function kernel;                  ///< Its parameter is the launch's argument.
  std::vector<Function> relays;     ///< Host functions that only the launchers call.
  std::vector<Function> launchers;  ///< Host functions whose one parameter may have any value.
};

}  // namespace smemlint::test
