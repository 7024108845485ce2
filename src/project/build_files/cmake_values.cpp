#include "cmake_values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::project::cmake {
namespace {

using llvm::StringRef;

/// The value of a sum of products, with no parentheses; unknown for any other expression.
std::string arithmetic(StringRef text) {
  std::uint64_t sum = 0;
  for (const StringRef term : llvm::split(text, '+')) {
    std::uint64_t product = 1;
    for (const StringRef factor : llvm::split(term, '*')) {
      std::uint64_t number = 0;
      if (factor.trim().getAsInteger(10, number)) return {kUnknown};
      product *= number;
    }
    sum += product;
  }
  return std::to_string(sum);
}

}  // namespace

void compute(StringRef command, StringRef operation, llvm::ArrayRef<std::string> operands,
             Variables& variables) {
  const std::string& first = operands.front();
  const llvm::ArrayRef<std::string> rest = operands.drop_front();
  if (operation == "APPEND" || operation == "PREPEND") {
    const char* separator = command == "list" ? ";" : "";
    std::string& value = variables[first];
    const std::string more = llvm::join(rest, separator);
    value = value.empty()           ? more
            : operation == "APPEND" ? value + separator + more
                                    : more + separator + value;
  } else if (operation == "REMOVE_ITEM") {
    Words items = itemsOf(variables[first]);
    std::erase_if(items, [&](const std::string& item) { return llvm::is_contained(rest, item); });
    variables[first] = llvm::join(items, ";");
  } else if (operation == "REPLACE" && rest.size() > 2 && !first.empty()) {
    variables[rest[1]] = llvm::join(llvm::split(llvm::join(rest.drop_front(2), ""), first), rest[0]);
  } else if (rest.size() == 1 && operation == "EXPR") {
    variables[first] = arithmetic(rest[0]);
  } else if (rest.size() == 1 && operation.starts_with("TO")) {
    variables[rest[0]] = operation == "TOUPPER" ? StringRef(first).upper() : StringRef(first).lower();
  }
}

void parseArguments(llvm::ArrayRef<std::string> arguments, Variables& variables) {
  const bool readsCall = arguments.front() == "PARSE_ARGV";
  if (arguments.size() < (readsCall ? 6 : 4)) return;
  if (readsCall) arguments = arguments.drop_front(2);
  const std::string prefix = arguments[0] + '_';
  const Words options = itemsOf(arguments[1]);
  const Words keywords = itemsOf(arguments[2] + ';' + arguments[3]);
  for (const std::string& name : llvm::concat<const std::string>(options, keywords))
    variables[prefix + name].clear();
  std::string* value = &(variables[prefix + "UNPARSED_ARGUMENTS"] = "");
  for (const std::string& word : readsCall ? itemsOf(variables["ARGN"]) : arguments.drop_front(4).vec()) {
    if (llvm::is_contained(options, word))
      variables[prefix + word] = "TRUE";
    else if (llvm::is_contained(keywords, word))
      value = &variables[prefix + word];
    else
      *value += value->empty() ? word : ';' + word;
  }
}

}  // namespace smemlint::project::cmake
