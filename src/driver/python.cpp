#include "python.h"

#include <fmt/format.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include "builds.h"
#include "smemlint/driver/compiler_flags.h"
#include "smemlint/support/files.h"
#include "smemlint/support/programs.h"
#include "smemlint/support/sources.h"

namespace smemlint::driver {
namespace {

namespace json = llvm::json;
using analysis::FileResult;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
// NOLINTNEXTLINE(*-avoid-c-arrays): the size comes from the file.
constexpr char kFinder[] = {
#embed "find_programs.py"
    , 0};
#pragma clang diagnostic pop

// The finder's output, which its own comments describe.
struct Unknown {
  int line = 0;
  std::string name;
};

struct Launch {
  std::vector<int> block;
  std::optional<int> sharedBytes;
};

struct Program {
  std::string text;
  std::vector<std::vector<int>> origins;
  std::vector<Unknown> unknowns;
  std::vector<std::string> flags;
  std::vector<std::string> instances;
  std::map<std::string, Launch> launches;
};

bool fromJSON(const json::Value& value, Unknown& unknown, json::Path where) {
  json::ObjectMapper object(value, where);
  return object && object.map("line", unknown.line) && object.map("name", unknown.name);
}

bool fromJSON(const json::Value& value, Launch& launch, json::Path where) {
  json::ObjectMapper object(value, where);
  return object && object.map("block", launch.block) && object.map("shared_bytes", launch.sharedBytes);
}

bool fromJSON(const json::Value& value, Program& program, json::Path where) {
  json::ObjectMapper object(value, where);
  return object && object.map("text", program.text) && object.map("origins", program.origins) &&
         object.map("unknowns", program.unknowns) && object.map("flags", program.flags) &&
         object.map("instances", program.instances) && object.map("launches", program.launches);
}

/// What the user has said wins over what the file shows.
analysis::Request requestFor(const Program& program, analysis::Request request) {
  frontend::Options& parse = request.parse;
  parse.overlays[canonicalPath(parse.file)] = program.text;
  for (const std::vector<int>& origin : program.origins)
    parse.origins.emplace_back(origin[0], origin[1], origin[2]);
  parse.embedded = true;
  const CompilerFlags own = translateFlags(program.flags, llvm::sys::path::parent_path(parse.file).str());
  parse.flags.insert(parse.flags.begin(), own.flags.begin(), own.flags.end());
  if (!own.arch.empty() && parse.arch == frontend::Options().arch)
    std::tie(parse.arch, parse.gpu) = std::tie(own.arch, own.gpu);
  llvm::append_range(parse.instances, program.instances);
  for (const auto& [kernel, launch] : program.launches) {
    const std::vector<std::uint32_t> block(launch.block.begin(), launch.block.end());
    request.launches.try_emplace(kernel, StatedLaunch{.block = Dim3{block[0], block[1], block[2]},
                                                      .dynamicBytes = launch.sharedBytes});
  }
  return request;
}

/// The text that is missing could be any code at all.
void enterUnknowns(const Program& program, const std::string& file, FileResult& result) {
  for (const Unknown& unknown : program.unknowns) {
    const auto line = static_cast<std::uint32_t>(unknown.line);
    const Remark gap{{file, line, 1, line, 1},
                     fmt::format("it depends on '{}', which is known only at run time", unknown.name)};
    result.errorsBearOnKernels = true;
    for (Finding& finding : result.findings) {
      if (program.text.find("#if") == std::string::npos || finding.severity == Severity::Note) continue;
      finding.severity = Severity::Note;
      finding.related.push_back(
          {gap.where, fmt::format("'{}' is known only at run time, and may decide an #if", unknown.name)});
      finding.fixes.clear();
    }
    for (analysis::KernelResult& kernel : result.kernels) {
      kernel.assumptions.push_back(gap);
      if (kernel.verdict == analysis::Verdict::Proved) kernel.verdict = analysis::Verdict::Checked;
      kernel.reason = gap.message;
    }
  }
}

}  // namespace

FileResult analyzePython(const analysis::Request& request, const Analyzer& analyze) {
  const std::string file = canonicalPath(request.parse.file);
  const std::string source = currentText(file, request.parse.overlays).value_or("");
  // Isolated, so that no module of the user's is imported.
  const ProgramOutcome found = runProgram(
      {llvm::sys::Process::GetEnv("SMEMLINT_PYTHON").value_or("python3"), "-I", "-S", "-c", kFinder}, source);
  if (!found.succeeded) return {.failure = "cannot read it as Python: " + found.complaint};
  auto programs = json::parse<std::vector<Program>>(found.output);
  if (!programs) return {.failure = "cannot read it as Python: " + toString(programs.takeError())};

  FileResult all{.hasDeviceCode = false};
  for (const Program& program : *programs) {
    FileResult result = analyze(requestFor(program, request));
    enterUnknowns(program, request.parse.file, result);
    std::erase_if(result.digests, [&](const auto& digest) { return canonicalPath(digest.first) == file; });
    // The file does not ask for the header that load_inline implies.
    std::erase_if(result.missingHeaders, [](const Remark& header) { return header.where.file.empty(); });
    addResult(all, result);
  }
  all.digests.emplace_back(file, llvm::xxh3_64bits(source));
  return all;
}

}  // namespace smemlint::driver
