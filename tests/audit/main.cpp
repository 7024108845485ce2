#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "audit.h"
#include "smemlint/project/compiler_flags.h"
#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

int main(int argc, char** argv) {
  using namespace smemlint;
  constexpr int kFailure = 2;
  ParseOptions options{.directory = canonicalPath("."), .cacheFolder = SMEMLINT_BUILD_DIR "/cache"};
  audit::Settings settings;
  std::vector<std::string> arguments;
  CLI::App app("Check smemlint's lowering of a file against Clang's code generator.");
  app.add_option("FILE", options.file)->required()->check(CLI::ExistingFile);
  app.add_option("FLAGS", arguments, "nvcc's, after --");
  app.add_option("--instantiations", settings.instantiations, "The most to audit of one template")
      ->capture_default_str();
  try {
    app.parse(argc, argv);
    const project::CompilerFlags flags = project::translateFlags(arguments, options.directory);
    options.file = canonicalPath(options.file);
    options.flags = flags.flags;
    options.toolchain = flags.toolchain;
    options.cudaPath = flags.cudaPath;
    if (!flags.arch.empty()) options.arch = flags.arch;
    const audit::Report report = audit::auditFile(options, settings);
    fmt::print("{}", print(report));
    return report.unaccounted.empty() ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kFailure;
  } catch (const InputError& error) {
    fmt::print(stderr, "smemlint_audit: error: {}\n", error.what());
    return kFailure;
  }
}
