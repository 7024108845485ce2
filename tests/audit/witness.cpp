#include "witness.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

#include <set>

#include "effects.h"
#include "flatten.h"
#include "generate.h"
#include "places.h"

namespace smemlint::audit {
namespace {

/// Why the code behind a call is not there to be read, if it is such a call.
std::string gapAt(const llvm::Instruction& instruction, const Generated& code) {
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return "";
  return call->isIndirectCall() ? "it calls through a pointer that comes from outside"
                                : code.missing.lookup(call->getCalledFunction());
}

Testimony read(const Generated& code) {
  const Pointees pointees(*code.root);
  Places places(code.sources);
  Testimony testimony{.functions = places.functions()};
  std::set<std::pair<const llvm::DILocation*, Effect>> seen;
  for (llvm::Instruction& instruction : instructions(*code.root)) {
    if (std::string gap = gapAt(instruction, code); !gap.empty()) {
      testimony.gap = std::move(gap);
      continue;
    }
    for (Item& item : effectsOf(instruction, pointees)) {
      const llvm::DILocation* point = instruction.getDebugLoc();
      if (point == nullptr) {
        testimony.gap = "the line table lacks one of its accesses";
      } else if (seen.emplace(places.userPoint(point), item.effect).second) {
        item.path = places.pathTo(point);
        testimony.items.push_back(std::move(item));
      }
    }
  }
  return testimony;
}

}  // namespace

Testimony witness(const clang::FunctionDecl& kernel) {
  llvm::LLVMContext context;
  auto code = generate(kernel, context);
  if (!code) return {.gap = toString(code.takeError())};
  if (!flatten(*code->root)) return {.gap = "it is too large with its calls inlined"};
  return read(*code);
}

}  // namespace smemlint::audit
