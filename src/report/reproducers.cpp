#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <map>

#include "smemlint/report/names.h"
#include "smemlint/report/printer.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/reproducer_mark.h"
#include "smemlint/support/staged_file.h"
#include "smemlint/support/text.h"

namespace smemlint::report {
namespace {

using llvm::StringRef;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
// NOLINTNEXTLINE(*-avoid-c-arrays): the size comes from the file.
constexpr char kHarness[] = {
#embed "harness.cuh"
    , 0};
#pragma clang diagnostic pop

bool isPlain(char c, StringRef others) { return llvm::isAlnum(c) || others.contains(c); }

std::string shellWord(StringRef word) {
  if (llvm::all_of(word, [](char c) { return isPlain(c, "+,-./:=@_"); })) return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

/// Makes a // comment, guarding against a trailing backslash.
std::string comment(StringRef text) {
  return "// " + printable(text) + (text.rtrim().ends_with('\\') ? " .\n" : "\n");
}

/// Makes a path relative where possible, so that the command works in another checkout.
std::string pathOf(StringRef path, const ReportContext& context) {
  const std::string canonical = canonicalPath(path);
  return canonical == context.directory ? "." : displayPath(canonical, context.directory);
}

std::vector<std::string> nvccFlags(const Reproducer& reproducer, const ReportContext& context) {
  std::vector<std::string> flags;
  for (StringRef flag : reproducer.flags) {
    if (flag.starts_with("-D__CUDACC_")) continue;
    if (flag == "-fgpu-rdc") flag = "-rdc=true";
    if (flag == "-idirafter") flag = "-isystem";
    if (flag.starts_with("-f") && !flag.starts_with("-ftemplate-depth")) flags.emplace_back("-Xcompiler");
    const std::string word = flag.consume_front("-std=gnu") ? "-std=c" + flag.str()
                             : flag.consume_front("-I")     ? "-I" + pathOf(flag, context)
                             : flag.starts_with('/')        ? pathOf(flag, context)
                                                            : flag.str();
    // nvcc splits a value at its commas.
    flags.push_back(shellWord(llvm::join(llvm::split(word, ','), "\\,")));
  }
  flags.insert(flags.end(), {"--expt-relaxed-constexpr", "--extended-lambda"});
  return flags;
}

std::string heading(const Finding& finding, const std::string& path, const ReportContext& context) {
  const Reproducer& reproducer = *finding.reproducer;
  std::string shown = displayPath(path, context.directory);
  if (!shown.starts_with('/')) shown.insert(0, "./");
  const std::string program = shellWord(StringRef(shown).drop_back(StringRef(".cu").size()));
  const std::string flags = llvm::join(nvccFlags(reproducer, context), " ");
  std::string text = fmt::format("{}{} on a GPU.\n", kReproducerMark, finding.rule);
  text += comment(fmt::format("  nvcc -arch={} -lineinfo {} {} -o {}", reproducer.architecture, flags,
                              shellWord(shown), program));
  text += comment(reproducer.tool.empty()
                      ? "  " + program
                      : fmt::format("  compute-sanitizer --tool {} {}", reproducer.tool, program));
  for (const StringRef line : llvm::split(reproducer.outcome, '\n')) text += comment(line);
  return text + "//\n" +
         comment(fmt::format("{}:{}: {}", displayPath(finding.where.file, context.directory),
                             finding.where.line, foldTemplateArguments(finding.message))) +
         comment("flags: " + flags);
}

std::string fileName(const Finding& finding, std::map<std::string, unsigned>& uses) {
  std::string stem = llvm::sys::path::stem(finding.where.file).str();
  std::ranges::replace_if(stem, [](char c) { return !isPlain(c, "_"); }, '_');
  const std::string name = fmt::format("{}-{}-{}", stem, finding.where.line, finding.rule);
  const unsigned count = ++uses[name];
  return count == 1 ? name + ".cu" : fmt::format("{}-{}.cu", name, count);
}

void save(const std::string& path, const std::string& text) {
  if (llvm::sys::fs::exists(path) && !StringRef(readTextFile(path)).starts_with(kReproducerMark))
    throw InputError("--reproduce would overwrite {}, which smemlint did not write", path);
  if (const std::error_code error = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)))
    throw InputError("cannot write {}: {}", path, error.message());
  StagedFile(path, text).commit();
}

/// Writes one reproducer, or returns why it cannot.
std::string write(const Finding& finding, const std::string& path, const ReportContext& context) {
  if (!finding.reproducer) return "it comes from no run of the kernel";
  const Reproducer& reproducer = *finding.reproducer;
  if (!reproducer.refusal.empty()) return reproducer.refusal;
  const std::string source =
      std::filesystem::proximate(reproducer.source, std::filesystem::path(path).parent_path()).string();
  if (source.find_first_of("\"\r\n") != std::string::npos) return "an #include cannot name its file";
  save(path, fmt::format("{}\n{}\n#define main smemlint_unused_main\n#include \"{}\"\n#undef main\n{}",
                         heading(finding, path, context), kHarness, source, reproducer.program));
  return {};
}

}  // namespace

void writeReproducers(const Report& report, const ReportContext& context, const std::string& folder,
                      llvm::raw_ostream& log) {
  Printer printer(context, log);
  std::map<std::string, unsigned> uses;
  std::size_t written = 0;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Note) continue;
    if (const std::string refusal = write(finding, absolutePath(fileName(finding, uses), folder), context);
        refusal.empty())
      ++written;
    else
      printer.headline(finding.where, "no reproducer", Severity::Note, refusal);
  }
  log << fmt::format("wrote {} to {}\n", counted(written, "reproducer"),
                     printable(displayPath(folder, context.directory)));
}

}  // namespace smemlint::report
