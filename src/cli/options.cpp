#include "smemlint/cli/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "smemlint/cli/config.h"
#include "smemlint/project/inputs.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"
#include "smemlint/support/text.h"

namespace smemlint::cli {
namespace {

constexpr const char* kDescription =
    "Finds races, divergent barriers and other shared-memory bugs in CUDA code.";

constexpr const char* kExamples = R"(
Examples:
  smemlint .                                  check a project
  smemlint kernel.cu                          check one file
  smemlint src -- -Iinclude -arch=sm_80       check a folder, with nvcc or Clang flags
  smemlint -p build                           check every CUDA file of a build
  smemlint --changed=origin/main              check what a branch has changed
  smemlint --fix src                          repair what can be repaired safely
  smemlint --format=sarif -o lint.sarif src   write a report for code scanning
  smemlint --write-baseline known.json src    accept what is there today
  smemlint --explain shared-race              read about a rule

Exit status: 0 if there is no error or warning, 1 if there is one, 2 if something could not be checked.
)";

/// Option values that are validated after parsing.
struct RawOptions {
  std::vector<std::string> includes;
  std::vector<std::string> defines;
  std::string standardInputName;
  std::string standard;
  std::string arch;
  std::string cudaPath;
  std::string blockDim;
  std::string shard = "1/1";
  std::string format = "text";
  std::string color = "auto";
  std::string cacheFolder;
  bool noCache = false;
};

const std::map<std::string, Format>& formats() {
  static const std::map<std::string, Format> byName{{"text", Format::Text},     {"json", Format::Json},
                                                    {"sarif", Format::Sarif},   {"github", Format::Github},
                                                    {"gitlab", Format::Gitlab}, {"html", Format::Html}};
  return byName;
}

CLI::Option* addValue(CLI::App& app, const char* name, const char* valueName, auto& target,
                      const char* help) {
  return app.add_option(name, target, help)->option_text(valueName)->take_last();
}

/// Adds a repeatable option with one value per use, so that it does not swallow paths.
CLI::Option* addList(CLI::App& app, const char* name, const char* valueName, std::vector<std::string>& target,
                     const char* help) {
  return app.add_option(name, target, help)->option_text(valueName)->allow_extra_args(false);
}

CLI::Option* addFlag(CLI::App& app, const char* name, bool& target, const char* help) {
  return app.add_flag(name, target, help)->option_text(" ");
}

void addInputOptions(CLI::App& app, Options& options, RawOptions& raw) {
  app.add_option("PATH", options.paths, "Files, folders to search for kernels, or - for standard input")
      ->option_text("... [-- FLAGS]");
  app.option_defaults()->group("Inputs");
  app.add_flag("--changed", options.changed,
               "Only the files that differ from HEAD, or from =REV, and what that does to others")
      ->take_last();
  addFlag(app, "--hook", options.hook, "The paths, and what the other changes of a commit do to the project");
  addList(app, "--exclude", "PATTERN", options.exclude, "Leave out these files or folders")->each(checkGlob);
  addValue(app, "--stdin-filename", "PATH", raw.standardInputName, "Read standard input as if it lay there");
  app.add_flag("--lsp", options.lsp, "Run as a language server");
}

void addCompilerOptions(CLI::App& app, Options& options, RawOptions& raw) {
  app.option_defaults()->group("Compiler flags");
  addValue(app, "-p", "BUILD_DIR", options.database,
           "Take flags from its compile_commands.json; with no path, check all its CUDA files");
  addList(app, "-I", "DIR", raw.includes, "Search a folder for headers");
  addList(app, "-D", "NAME[=VALUE]", raw.defines, "Define a macro");
  addValue(app, "--std", "c++NN", raw.standard, "The C++ standard");
  addValue(app, "--arch", "sm_XX", raw.arch,
           "The one GPU architecture to check (default: each that changes a kernel)");
  addValue(app, "--cuda-path", "DIR", raw.cudaPath, "The CUDA toolkit whose headers to use");
  addFlag(app, "--no-infer", options.noInference, "Work out no flags from the repository's files");
  addFlag(app, "--init", options.init, "Write the flags that were worked out to a new .smemlint.yaml")
      ->excludes("--no-infer", "-p");
}

void addRuleOptions(CLI::App& app, Options& options, RawOptions& raw) {
  app.option_defaults()->group("What to check");
  addList(app, "--enable", "RULES", options.rules.enable,
          "Turn on rules: comma-separated ids, 'performance' or 'all'")
      ->delimiter(',');
  addList(app, "--disable", "RULES", options.rules.disable, "Turn off rules")->delimiter(',');
  addValue(app, "--block-dim", "X[,Y[,Z]]", raw.blockDim,
           "The block shape of kernels whose launch does not settle it");
  auto* config =
      addValue(app, "--config", "FILE", options.config, "Use it in place of the nearest .smemlint.yaml");
  addFlag(app, "--no-config", options.noConfig, "Read no .smemlint.yaml")->excludes(config);
  app.add_flag("--list-rules", options.listRules, "List the rules");
  addValue(app, "--explain", "RULE", options.explain, "Print the page of a rule");
}

void addReportOptions(CLI::App& app, Options& options, RawOptions& raw) {
  app.option_defaults()->group("Report");
  auto* format =
      addValue(app, "--format", "FORMAT", raw.format, "text (default), json, sarif, html, github or gitlab")
          ->check(CLI::IsMember(formats()));
  addValue(app, "-o,--output", "FILE", options.output,
           "Write the report there, and still print the text form");
  addValue(app, "--color", "WHEN", raw.color, "auto (default), always or never")
      ->check(CLI::IsMember({"auto", "always", "never"}));
  app.add_flag("--usage", options.usage, "Show each kernel's shared memory and its blocks per SM");
  addValue(app, "--reproduce", "DIR", options.reproduce,
           "Write a program for each error and warning, to run on a GPU")
      ->check([](const std::string& folder) { return folder.empty() ? "it needs a folder" : ""; });
  app.add_flag("-q,--quiet", options.quiet, "Print only the findings, and what else fails the run");
  addFlag(app, "--statistics", options.statistics,
          "Count the findings by rule and severity, in place of showing them")
      ->excludes(format);
  addFlag(app, "--kernels", options.kernels,
          "List each kernel's verdict, its reason and its unreached lines, in place of the findings")
      ->excludes(format);
  app.add_option_function<std::string>(
         "--fail-on", [&](const std::string& text) { options.failOn = failingSeverity(text); },
         "The least severity that gives status 1: warning (default) or error")
      ->option_text("SEVERITY")
      ->take_last();
  auto* strict =
      app.add_flag("--strict", options.strict,
                   "Status 1 for a skipped kernel or template, or a compile error that bears on one");
  app.add_flag_callback(
         "--no-strict", [&] { options.strict = false; }, "Let a skipped kernel pass")
      ->excludes(strict)
      ->option_text(" ");
  auto* baseline =
      addValue(app, "--baseline", "FILE", options.baseline, "Report only findings that are not in it");
  addFlag(app, "--no-baseline", options.noBaseline, "Ignore the baseline of the configuration")
      ->excludes(baseline);
  addValue(app, "--write-baseline", "FILE", options.writeBaseline,
           "Record the present errors and warnings in it")
      ->excludes(baseline);
  addFlag(app, "--baseline-notes", options.baselineNotes, "Record the notes too")->needs("--write-baseline");
  addFlag(app, "--dump-ir", options.dumpIr, "Print the intermediate form of each kernel and its launches")
      ->excludes(format);
  addFlag(app, "--dump-scenarios", options.dumpScenarios, "Print the launches and inputs that were run")
      ->excludes(format);
  app.add_flag("--dump-command", options.dumpCommand,
               "Print the Clang command of each file before the findings");
}

void addFixOptions(CLI::App& app, Options& options) {
  app.option_defaults()->group("Fixes");
  auto* fix = addFlag(app, "--fix", options.fix, "Apply the safe fixes, and report what remains")
                  ->excludes("--write-baseline", "--reproduce");
  addFlag(app, "--diff", options.diff, "Print what --fix would change, in place of the report")
      ->excludes(fix, "--write-baseline", "--format", "--output", "--dump-ir", "--dump-scenarios",
                 "--dump-command", "--reproduce", "--statistics", "--kernels");
  app.add_flag("--unsafe-fixes", options.unsafeFixes, "Also use the fixes that need a review");
}

void addRunOptions(CLI::App& app, Options& options, RawOptions& raw) {
  constexpr unsigned kLargest = 1U << 30U;
  app.option_defaults()->group("Running");
  options.workers.parallel = llvm::hardware_concurrency().compute_thread_count();
  addValue(app, "-j,--jobs", "N", options.workers.parallel,
           "Files to check at once (default: one for each core)")
      ->check(CLI::Range(1U, 512U));
  addValue(app, "--shard", "I/N", raw.shard, "Check the I-th of N slices of the files");
  addValue(app, "--time-limit", "SECONDS", options.workers.timeLimitSeconds, "For each file (default: 300)")
      ->check(CLI::Range(0.001, double{kLargest}));
  addValue(app, "--memory-limit", "MIB", options.workers.memoryLimitMib, "For each file (default: 8192)")
      ->check(CLI::Range(1U, kLargest));
  addValue(app, "--max-call-depth", "N", options.limits.callDepth, "For each kernel (default: 200)")
      ->check(CLI::Range(1U, kLargest));
  addValue(app, "--max-ir-size", "N", options.limits.instructions,
           "Instructions of a kernel with its calls inlined (default: 3000000)")
      ->check(CLI::Range(1U, kLargest));
  addValue(app, "--cache-dir", "DIR", raw.cacheFolder,
           "For results and precompiled headers (default: ~/.cache/smemlint)")
      ->envname("SMEMLINT_CACHE_DIR");
  app.add_flag("--no-cache", raw.noCache, "Neither read nor write the cache");
}

std::string cacheFolder(const RawOptions& raw, const std::string& directory) {
  if (raw.noCache) return {};
  if (!raw.cacheFolder.empty()) return absolutePath(raw.cacheFolder, directory);
  llvm::SmallString<128> caches;
  return llvm::sys::path::cache_directory(caches)
             ? absolutePath("smemlint", absolutePath(caches.str(), directory))
             : "";
}

project::CompilerFlags compilerFlags(const RawOptions& raw, const std::string& directory) {
  std::vector<std::string> arguments;
  for (const std::string& folder : raw.includes) arguments.insert(arguments.end(), {"-I", folder});
  for (const std::string& macro : raw.defines) arguments.insert(arguments.end(), {"-D", macro});
  if (!raw.standard.empty()) {
    if (!raw.standard.starts_with("c++") && !raw.standard.starts_with("gnu++")) {
      throw InputError("'{}' is not a C++ standard; write it like c++17", raw.standard);
    }
    arguments.push_back("-std=" + raw.standard);
  }
  if (!raw.cudaPath.empty()) {
    if (!llvm::sys::fs::is_directory(absolutePath(raw.cudaPath, directory)))
      throw InputError("the CUDA toolkit '{}' is not a directory", raw.cudaPath);
    arguments.push_back("--cuda-path=" + raw.cudaPath);
  }
  project::CompilerFlags flags = project::translateFlags(arguments, directory);
  if (!raw.arch.empty()) flags.append(archFlags(raw.arch));
  return flags;
}

[[noreturn]] void rejectUnknown(const CLI::App& app, const std::string& argument) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  const std::string name = argument.substr(0, argument.find('='));
  const std::string hint = suggestion(name, std::vector<std::string_view>(names.begin(), names.end()));
  throw InputError("unknown option '{}'{}", name, hint.empty() ? "; compiler flags go after '--'" : hint);
}

void chooseStandardInput(Options& options, const RawOptions& raw, const std::string& directory) {
  if (std::erase(options.paths, "-") == 0 && raw.standardInputName.empty()) return;
  if (!options.paths.empty() || !options.changed.empty() || options.hook || options.lsp ||
      !options.reproduce.empty())
    throw InputError("standard input cannot be combined with paths, --changed, --hook, --lsp or --reproduce");
  options.standardInput = inCanonicalFolder(
      absolutePath(raw.standardInputName.empty() ? "<stdin>" : raw.standardInputName, directory));
  options.paths = {options.standardInput};
}

void validate(const Options& options) {
  if (options.lsp && (!options.paths.empty() || !options.changed.empty() || options.hook || options.fix ||
                      options.diff || !options.writeBaseline.empty()))
    throw InputError(
        "--lsp checks what the editor opens, and takes no path, --changed, --hook, --fix, --diff or "
        "--write-baseline");
  if (options.paths.empty() && options.database.empty() && options.changed.empty() && !options.hook &&
      !options.lsp && !options.init && !options.listRules && options.explain.empty()) {
    throw InputError("nothing to check; name a file or a folder, or a build with -p (--help tells more)");
  }
  if (llvm::is_contained(options.paths, ""))
    throw InputError("a path is empty; has the command that was to give it failed?");
  if (options.unsafeFixes && !options.fix && !options.diff)
    throw InputError("--unsafe-fixes needs --fix or --diff");
  if (project::isCudaSource(options.output) || options.output.ends_with(".cuh"))
    throw InputError("-o would overwrite the source file '{}' with the report", options.output);
}

}  // namespace

Options parseOptions(std::span<const std::string> arguments, const std::string& directory) {
  Options options;
  RawOptions raw;
  CLI::App app(kDescription, "smemlint");
  app.allow_extras();
  app.set_version_flag("--version", "smemlint " SMEMLINT_VERSION);
  addInputOptions(app, options, raw);
  addCompilerOptions(app, options, raw);
  addRuleOptions(app, options, raw);
  addReportOptions(app, options, raw);
  addFixOptions(app, options);
  addRunOptions(app, options, raw);

  const auto dashes = std::ranges::find(arguments, "--");
  // CLI11 would read `--changed=` as a bare `--changed`.
  if (std::find(arguments.begin(), dashes, "--changed=") != dashes)
    throw InputError("the revision of --changed is empty; has the command that was to give it failed?");
  try {
    // CLI11 takes its arguments last first.
    app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    // Append the examples here, since CLI11 would rewrap them as a footer.
    return {.reply = app.help() + kExamples};
  } catch (const CLI::CallForVersion&) {
    return {.reply = app.version() + '\n'};
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  if (!app.remaining().empty()) rejectUnknown(app, app.remaining().front());

  options.flags = project::translateFlags({dashes, arguments.end()}, directory);
  options.flags.append(compilerFlags(raw, directory));
  if (!raw.blockDim.empty()) options.blockDim = parseBlockDim(raw.blockDim);
  options.shard = parseShard(raw.shard);
  options.cacheFolder = cacheFolder(raw, directory);
  options.format = formats().at(raw.format);
  if (raw.color != "auto") options.color = raw.color == "always";
  if (options.output == "-") options.output.clear();
  // CLI11 stores "true" for a bare flag.
  if (options.changed == "true") options.changed = "HEAD";
  chooseStandardInput(options, raw, directory);
  validate(options);
  return options;
}

}  // namespace smemlint::cli
