#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <set>

#include "smemlint/ir/address.h"
#include "smemlint/ir/dim3.h"
#include "smemlint/ir/instr.h"
#include "smemlint/ir/location.h"

namespace smemlint::ir {

struct ValueInfo {
  Type type = Type::I32;
  bool constant = false;
  std::int64_t bits = 0;  ///< Integers are extended to 64 bits by their type; floats keep their own format.
};

/// One inlined call of a function outside system headers. InlinedFrame 0 is the kernel.
struct InlinedFrame {
  std::string function;
  Location call;
  std::uint32_t parent = 0;
  bool library = false;        ///< The function belongs to a library.
  bool wrapsAssembly = false;  ///< The function is little more than an `asm` statement.
};

/// A source statement, once for each inlined call. They are numbered in order; 0 is the kernel's body.
struct Statement {
  Location where;
  std::uint32_t parent = 0;
  std::uint32_t frame = 0;
  bool loop = false;
  bool insertable = false;  ///< Directly in braces and outside macros, so code can go before it.
  bool block = false;       ///< A compound statement.
  std::string indent;
};

/// Where an instruction came from: the innermost place outside system headers.
struct Site {
  Location where;
  std::uint32_t frame = 0;
  std::uint32_t statement = 0;
  std::uint32_t bytes = 0;  ///< The size of the source access, which may span several instructions.
  std::uint32_t align = 1;
  bool library = false;  ///< The instruction itself stands in a system header.
  bool isVolatile = false;
  bool uncached = false;    ///< A load that bypasses the L1 cache, like a volatile load.
  bool ownBlock = false;    ///< The access cannot reach another block's shared memory.
  bool collective = false;  ///< Part of a library's collective operation.
  std::string text;         ///< The source text, for messages only.
  std::string label;  ///< What the user would call the value that is loaded or returned here; may be empty.
};

/// The structure of a type, for naming the element at an offset.
struct TypeLayout {
  std::string name;  ///< The member's name, if this is a member.
  std::uint64_t offset = 0;
  std::uint64_t elementSize = 1;
  std::vector<std::uint64_t> extents;
  std::vector<TypeLayout> members;

  [[nodiscard]] std::uint64_t size() const;
  /// Whether the byte lies between the members of an element.
  [[nodiscard]] bool isPadding(std::uint64_t at) const;
};

struct SharedObject {
  std::string name;
  std::string function;  ///< Empty at file scope.
  Location where;
  bool dynamic = false;   ///< The one buffer behind all `extern __shared__` arrays.
  bool library = false;   ///< Declared in a system header.
  bool ofCaller = false;  ///< Made up as the target of a device function's pointer parameter.
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  std::uint64_t order = 0;  ///< Position among the definitions of the translation unit.
  TypeLayout layout;
};

struct Variable {
  enum class Kind : std::uint8_t { Local, Global, Constant, Function };
  Kind kind = Kind::Local;
  std::uint64_t size = 0;
  std::string name;
  std::vector<std::uint8_t> initial;  ///< Empty if unknown.
  std::uint32_t kernel = 0;           ///< For a function that is a kernel, its Kernel::id.
  std::string symbol;                 ///< Set for a variable of the device that no kernel writes.
  bool setByHost = false;             ///< Such a variable has no initialiser, or host code names it.
  bool isConstantMemory = false;
  TypeLayout layout;          ///< Set for global variables only.
  std::string qualifiedName;  ///< Set for device variables that the host can write.

  /// The variable's initial value at an offset, if known.
  [[nodiscard]] std::optional<std::int64_t> initialAt(std::int64_t offset, Type type) const;
};

/// A name for the dynamic buffer or a part of it: an extern array, a pointer variable, or a reference.
struct View {
  std::string name;
  std::string elementType;
  TypeLayout layout;
  Location where;
  std::uint32_t frame = 0;
  bool isExtern = false;
  bool fileScope = false;
  bool wrapped = false;  ///< An extern array that its function hands out as a pointer, or keeps in an object.
  bool member = false;   ///< A data member set by a constructor, so distinct per object.
  bool label = false;    ///< A C++ reference, used only to name elements in messages.
};

/// A scalar parameter, or one scalar member of a struct parameter.
struct Param {
  std::string name;
  bool enumerator = false;
  bool countsArguments = false;  ///< The `argc` of `main`.
  TypeLayout pointee;            ///< The layout that a pointer parameter points to.
};

/// A kernel or a host function with all its calls inlined.
struct Program {
  Code code;
  std::vector<ValueInfo> values{1};
  std::vector<Site> sites{1};
  std::vector<InlinedFrame> frames;
  std::vector<Statement> statements;
  std::vector<SharedObject> shared;
  std::vector<Variable> variables;
  std::vector<View> views;
  std::vector<Param> params;
  std::vector<std::string> strings;
  std::set<Dim3> statedShapes;  ///< The block shapes that library templates are instantiated for.
  llvm::DenseMap<std::pair<unsigned, std::int64_t>, Value>
      constants;  ///< Interns constants by type and bits.

  Value newRegister(Type type);
  Value constant(Type type, std::int64_t bits);

  [[nodiscard]] Type typeOf(Value value) const { return values[value].type; }
  [[nodiscard]] std::optional<std::int64_t> constantOf(Value value) const {
    return values[value].constant ? std::optional(values[value].bits) : std::nullopt;
  }
  /// Decodes a constant pointer to a known object; Space::None for any other value.
  [[nodiscard]] Address addressIn(Value value) const;
  [[nodiscard]] std::optional<std::uint32_t> dynamicObject() const;
  /// A site's location in `frame`: the site itself, or the inlined call that leads to it.
  [[nodiscard]] const Location& placeIn(std::uint32_t frame, SiteId site) const;
  /// The lowest common ancestor of two statements.
  [[nodiscard]] std::uint32_t commonStatement(std::uint32_t a, std::uint32_t b) const;
};

std::string print(const Program& program, const Code& code);

}  // namespace smemlint::ir
