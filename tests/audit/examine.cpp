#include "examine.h"

#include <fmt/format.h>

#include "account.h"
#include "isolate.h"
#include "witness.h"

namespace json = llvm::json;

// llvm::json finds these by the namespace of their argument.
namespace smemlint {

static json::Value toJSON(const Location& where) {
  return json::Object{{"file", where.file},
                      {"range", {where.line, where.column, where.endLine, where.endColumn}}};
}

static bool fromJSON(const json::Value& value, Location& where, json::Path path) {
  json::ObjectMapper fields(value, path);
  std::vector<unsigned> range;
  if (!fields || !fields.map("file", where.file) || !fields.map("range", range)) return false;
  where = {where.file, range.at(0), range.at(1), range.at(2), range.at(3)};
  return true;
}

namespace audit {

static json::Value toJSON(const Omission& omission) {
  return json::Object{{"where", omission.where}, {"text", omission.text}};
}

static bool fromJSON(const json::Value& value, Omission& omission, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("where", omission.where) && fields.map("text", omission.text);
}

static json::Value toJSON(const KernelAnalysis& result) {
  return json::Object{{"items", result.items},
                      {"omissions", result.omissions},
                      {"functions", result.functions},
                      {"gap", result.gap}};
}

static bool fromJSON(const json::Value& value, KernelAnalysis& result, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("items", result.items) && fields.map("omissions", result.omissions) &&
         fields.map("functions", result.functions) && fields.map("gap", result.gap);
}

namespace {

Omission describe(const Item& item) {
  constexpr std::array kNames{"a shared read", "a shared write", "a shared atomic", "a use of shared memory",
                              "a barrier"};
  Omission omission{item.path.back().point, kNames.at(static_cast<std::size_t>(item.effect))};
  for (const Place& call : llvm::reverse(llvm::drop_end(item.path)))
    omission.text += fmt::format(", called from {}:{}", call.point.file, call.point.line);
  return omission;
}

KernelAnalysis compare(const ir::Kernel& kernel, const Testimony& testimony) {
  KernelAnalysis result{
      .items = testimony.items.size(), .functions = testimony.functions, .gap = testimony.gap};
  for (const Item* item : unaccounted(testimony.items, kernel)) result.omissions.push_back(describe(*item));
  return result;
}

}  // namespace

KernelAnalysis examine(const ir::Kernel& kernel, const clang::FunctionDecl& function) {
  auto sent = isolated([&] { return toJSON(compare(kernel, witness(function))); });
  if (!sent) return {.gap = "its audit crashed: " + toString(sent.takeError())};
  KernelAnalysis result;
  json::Path::Root path;
  return fromJSON(*sent, result, path) ? result : KernelAnalysis{.gap = toString(path.getError())};
}

}  // namespace audit
}  // namespace smemlint
