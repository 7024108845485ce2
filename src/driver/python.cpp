#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include "builds.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/programs.h"
#include "smemlint/support/sources.h"

namespace smemlint::driver {
namespace {

namespace json = llvm::json;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
// NOLINTBEGIN(*-avoid-c-arrays): the sizes come from the files.
constexpr char kText[] = {
#embed "python/placed_text.py"
    , 0};
constexpr char kNotebooks[] = {
#embed "python/notebooks.py"
    , 0};
constexpr char kBindings[] = {
#embed "python/bindings.py"
    , 0};
constexpr char kValues[] = {
#embed "python/values.py"
    , 0};
constexpr char kCompilers[] = {
#embed "python/compilers.py"
    , 0};
constexpr char kLaunches[] = {
#embed "python/launches.py"
    , 0};
constexpr char kFinder[] = {
#embed "python/find_programs.py"
    , 0};
// NOLINTEND(*-avoid-c-arrays)
#pragma clang diagnostic pop

/// Loads each (name, source) argument pair as a module, and runs the last.
constexpr const char* kLoader = R"(
import sys, types
for name, text in zip(sys.argv[2::2], sys.argv[3::2]):
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(text, name + ".py", "exec"), vars(module))
module.main(sys.argv[1])
)";

/// The command that runs find_programs.py, isolated from the user's modules.
std::vector<std::string> finderCommand(llvm::StringRef file) {
  std::vector<std::string> command{llvm::sys::Process::GetEnv("SMEMLINT_PYTHON").value_or("python3"),
                                   "-I",
                                   "-S",
                                   "-c",
                                   kLoader,
                                   llvm::sys::path::extension(file).str()};
  for (const auto& [name, text] :
       std::initializer_list<std::pair<const char*, const char*>>{{"placed_text", kText},
                                                                  {"notebooks", kNotebooks},
                                                                  {"bindings", kBindings},
                                                                  {"values", kValues},
                                                                  {"compilers", kCompilers},
                                                                  {"launches", kLaunches},
                                                                  {"find_programs", kFinder}})
    command.insert(command.end(), {name, text});
  return command;
}

// The finder's output, which find_programs.py describes.
struct UnparsedConstruct {
  int line = 0;
  std::string message;
  std::string kernel;
  std::string about;

  [[nodiscard]] bool isInCode() const { return about != "launch"; }
};

struct Launch {
  int line = 0;
  std::string kernel;
  std::vector<int> block;
  std::optional<int> sharedBytes;
};

struct EmbeddedProgram {
  std::string text;
  std::vector<std::vector<int>> origins;
  std::vector<std::string> flags;
  std::vector<std::string> instances;
  std::vector<Launch> launches;
  std::vector<UnparsedConstruct> gaps;
  std::vector<std::string> testedMacros;
  bool nvrtc = false;
};

bool fromJSON(const json::Value& value, UnparsedConstruct& gap, json::Path where) {
  json::ObjectMapper object(value, where);
  return object && object.map("line", gap.line) && object.map("message", gap.message) &&
         object.map("kernel", gap.kernel) && object.map("about", gap.about);
}

bool fromJSON(const json::Value& value, Launch& launch, json::Path where) {
  json::ObjectMapper object(value, where);
  return object && object.map("line", launch.line) && object.map("kernel", launch.kernel) &&
         object.map("block", launch.block) && object.map("shared_bytes", launch.sharedBytes);
}

bool fromJSON(const json::Value& value, EmbeddedProgram& program, json::Path where) {
  json::ObjectMapper object(value, where);
  return object && object.map("text", program.text) && object.map("origins", program.origins) &&
         object.map("flags", program.flags) && object.map("instances", program.instances) &&
         object.map("launches", program.launches) && object.map("gaps", program.gaps) &&
         object.map("tested_macros", program.testedMacros) && object.map("nvrtc", program.nvrtc);
}

Location lineIn(const std::string& file, int number) {
  const auto line = static_cast<std::uint32_t>(number);
  return {file, line, 1, line, 1};
}

std::vector<EmbeddedKernelUse> usesOf(const EmbeddedProgram& program, const std::string& file) {
  std::vector<EmbeddedKernelUse> uses;
  for (const Launch& launch : program.launches) {
    const std::vector<std::uint32_t> block(launch.block.begin(), launch.block.end());
    uses.push_back(
        {.kernel = launch.kernel,
         .launches = {{lineIn(file, launch.line),
                       block.empty() ? std::nullopt : std::optional(Dim3{block[0], block[1], block[2]}),
                       launch.sharedBytes}}});
  }
  for (const UnparsedConstruct& gap : program.gaps) {
    const auto kind = gap.isInCode() ? ir::LedgerKind::RoughModel : ir::LedgerKind::UnfollowedLaunch;
    uses.push_back({.kernel = gap.kernel, .ledger = {{kind, lineIn(file, gap.line), gap.message}}});
  }
  return uses;
}

/// Builds a program's request. The user's flags override those in the Python file.
AnalysisRequest requestFor(const EmbeddedProgram& program, AnalysisRequest request) {
  ParseOptions& parse = request.parse;
  parse.overlays[canonicalPath(parse.file)] = program.text;
  for (const std::vector<int>& origin : program.origins)
    parse.origins.emplace_back(origin[0], origin[1], origin[2]);
  parse.embedded = parse.freesMemory = true;
  const project::CompilerFlags own =
      project::translateFlags(program.flags, llvm::sys::path::parent_path(parse.file).str());
  parse.flags.insert(parse.flags.begin(), own.flags.begin(), own.flags.end());
  Toolchain& toolchain = parse.toolchain;
  if (!own.arch.empty() && parse.archSource == ArchSource::None) {
    std::tie(parse.arch, parse.gpu, toolchain.otherArchs) =
        std::tie(own.arch, own.gpu, own.toolchain.otherArchs);
    parse.archSource = ArchSource::User;
  }
  toolchain.compiler = program.nvrtc ? CudaCompiler::Nvrtc : CudaCompiler::Nvcc;
  toolchain.hostMacros.insert(own.toolchain.hostMacros.begin(), own.toolchain.hostMacros.end());
  llvm::append_range(toolchain.unreadFlags, own.toolchain.unreadFlags);
  llvm::append_range(parse.instances, program.instances);
  request.outerUses = usesOf(program, parse.file);
  return request;
}

/// Returns a remark if the CUDA text tests a macro that no flag sets, but that a part of the text or options
/// computed at run time may define.
std::optional<LocatedMessage> unknownMacro(const EmbeddedProgram& program, const ParseOptions& parse) {
  const auto isUnset = [&](const std::string& macro) {
    return llvm::none_of(parse.flags, [&](llvm::StringRef flag) {
      return (flag.consume_front("-D") || flag.consume_front("-U")) && flag.split('=').first == macro;
    });
  };
  const auto gap = llvm::find_if(program.gaps, std::mem_fn(&UnparsedConstruct::isInCode));
  const auto macro = llvm::find_if(program.testedMacros, isUnset);
  if (gap == program.gaps.end() || macro == program.testedMacros.end()) return std::nullopt;
  return LocatedMessage{lineIn(parse.file, gap->line),
                        fmt::format("{}, and that may define {}", gap->message, *macro)};
}

}  // namespace

FileResult analyzePython(const AnalysisRequest& request, const Analyzer& analyze) {
  const std::string file = canonicalPath(request.parse.file);
  const std::string source = currentText(file, request.parse.overlays).value_or("");
  const ProgramOutcome found = runProgram(finderCommand(request.parse.file), source);
  if (!found.succeeded) return {.failure = "cannot read it as Python: " + found.complaint};
  auto programs = json::parse<std::vector<EmbeddedProgram>>(found.output);
  if (!programs) return {.failure = "cannot read it as Python: " + toString(programs.takeError())};

  FileResult all{.hasDeviceCode = false};
  for (const EmbeddedProgram& program : *programs) {
    AnalysisRequest own;
    try {
      own = requestFor(program, request);
    } catch (const InputError& error) {
      return {.failure = error.what()};
    }
    own.unknownMacro = unknownMacro(program, own.parse);
    FileResult result = analyze(own);
    result.errorsBearOnKernels |=
        own.unknownMacro ||
        llvm::any_of(program.gaps, [](const UnparsedConstruct& gap) { return gap.about == "text"; });
    std::erase_if(result.digests, [&](const auto& digest) { return canonicalPath(digest.first) == file; });
    // Do not report the header that PyTorch's load_inline() adds as missing.
    std::erase_if(result.missingHeaders,
                  [](const LocatedMessage& header) { return header.where.file.empty(); });
    addResult(all, result);
  }
  all.digests.emplace_back(file, llvm::xxh3_64bits(source));
  return all;
}

}  // namespace smemlint::driver
