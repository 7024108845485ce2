#include <llvm/Support/JSON.h>

#include "smemlint/report/formats.h"
#include "smemlint/report/names.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

constexpr int kVersion = 1;

class JsonWriter {
 public:
  JsonWriter(const ReportContext& context, llvm::raw_ostream& out)
      : context_(context), json_(out, /*IndentSize=*/2) {}

  void write(const Report& report) {
    json_.object([&] {
      json_.attribute("version", kVersion);
      list("findings", report.findings);
      list("kernels", report.kernels);
      list("skipped", skipsOf(report));
      list("errors", report.errors);
      list("compile_errors", report.compileErrors);
      list("missing_headers", report.missingHeaders);
      list("notices", report.notices);
      json_.attributeArray("inferred", [&] {
        for (const std::string& setting : report.inferred) json_.value(validUtf8(setting));
      });
    });
  }

 private:
  template <typename Item>
  void list(llvm::StringRef key, const std::vector<Item>& items) {
    json_.attributeArray(key, [&] {
      for (const Item& item : items) json_.object([&] { members(item); });
    });
  }

  template <typename Item>
  void object(llvm::StringRef key, const Item& item) {
    json_.attributeObject(key, [&] { members(item); });
  }

  void text(llvm::StringRef key, std::string_view value) { json_.attribute(key, validUtf8(value)); }
  void file(const std::string& path) { text("file", displayPath(path, context_.directory)); }

  void members(const Location& where) {
    file(where.file);
    json_.attribute("line", where.line);
    json_.attribute("column", where.column);
    json_.attribute("end_line", where.endLine);
    json_.attribute("end_column", where.endColumn);
  }

  void members(const LocatedMessage& remark) {
    if (remark.where.valid())
      members(remark.where);
    else if (!remark.where.file.empty())
      file(remark.where.file);
    text("message", remark.message);
    if (remark.inLibrary) json_.attribute("in_library", true);
  }

  void members(const Edit& edit) {
    members(edit.range);
    text("text", edit.text);
  }

  void members(const Fix& fix) {
    text("description", fix.description);
    json_.attribute("safe", fix.safe);
    list("edits", fix.edits);
  }

  void members(const Finding::Doubt& doubt) {
    text("name", doubt.name);
    text("message", doubt.message);
  }

  void members(const Finding& finding) {
    text("rule", finding.rule);
    text("severity", nameOf(finding.severity));
    members(finding.where);
    text("message", finding.message);
    text("help", finding.help);
    text("kernel", finding.kernel);
    if (!finding.doubts.empty()) object("doubt", finding.doubts.front());
    list("doubts", finding.doubts);
    list("related", finding.related);
    list("flow", finding.flow);
    list("fixes", finding.fixes);
  }

  void members(const SharedRegion& region) {
    text("name", region.name);
    text("function", region.function);
    file(region.where.file);
    json_.attribute("line", region.where.line);
    json_.attribute("offset", region.offset);
    json_.attribute("bytes", region.bytes);
    json_.attribute("padding", region.padding);
  }

  void members(const DisjointLifetimeGroup& overlay) {
    json_.attribute("variables", llvm::json::Array(overlay.variables));
    json_.attribute("saving", overlay.saving);
  }

  void members(const DynamicUsage& dynamic) {
    json_.attribute("bytes", dynamic.bytes);
    text("basis", nameOf(dynamic.basis));
    list("parts", dynamic.parts);
  }

  void members(const Occupancy& occupancy) {
    json_.attribute("block_threads", occupancy.blockThreads);
    json_.attribute("block_assumed", occupancy.blockAssumed);
    json_.attribute("blocks", occupancy.blocks);
    json_.attribute("blocks_by_shared", occupancy.blocksByShared);
    json_.attribute("blocks_by_threads", occupancy.blocksByThreads);
    json_.attribute("bytes_to_shed", occupancy.bytesToShed);
  }

  void members(const SharedFootprint& usage) {
    text("architecture", usage.architecture);
    list("variables", usage.variables);
    list("overlays", usage.overlays);
    if (usage.dynamic) object("dynamic", *usage.dynamic);
    object("occupancy", usage.occupancy);
  }

  void members(const KernelResult& kernel) {
    text("name", kernel.name);
    text("kind", kernel.deviceFunction ? "function" : "kernel");
    file(kernel.where.file);
    json_.attribute("line", kernel.where.line);
    json_.attribute("uses_shared", kernel.usesShared);
    json_.attribute("static_shared_bytes", kernel.staticSharedBytes);
    text("verdict", nameOf(kernel.verdict()));
    text("reason", kernel.reason);
    list("assumptions", kernel.assumptions());
    list("unreached", kernel.unreached());
    if (kernel.usage) object("usage", *kernel.usage);
  }

  void members(const SkippedKernel& skip) {
    members(LocatedMessage{skip.where, skip.message});
    json_.attribute("fails_run", skip.failsRun);
  }

  void members(const triage::FileError& error) {
    file(error.file);
    text("message", error.message);
  }

  const ReportContext& context_;
  llvm::json::OStream json_;
};

}  // namespace

void writeJson(const Report& report, const ReportContext& context, llvm::raw_ostream& out) {
  JsonWriter(context, out).write(report);
  out << '\n';
}

}  // namespace smemlint::report
