#include "project_map.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include "smemlint/support/error.h"
#include "smemlint/support/files.h"

namespace smemlint::driver {

ProjectMap::ProjectMap(const PlanOptions& options) : options_(options), scanner_(options.unsaved) {
  if (!options.database.empty())
    given_ = CompileDatabase::load(absolutePath(options.database, options.directory));
}

std::string ProjectMap::rootOf(const std::string& file) const {
  if (std::string repository = repositoryOf(file); !repository.empty()) return repository;
  return liesUnder(file, options_.directory) ? options_.directory : llvm::sys::path::parent_path(file).str();
}

const CompileDatabase* ProjectMap::databaseFor(const std::string& file) {
  // The build knows nothing of kernels in strings.
  if (isPython(file)) return nullptr;
  return given_ ? &*given_ : finder_.find(file);
}

bool ProjectMap::isOnlyIncluded(const std::string& file) {
  const CompileDatabase* database = databaseFor(file);
  return database != nullptr && !database->commands().empty()
             ? !database->commands().contains(canonicalPath(file))
             : isHeader(file);
}

Job ProjectMap::jobFor(const std::string& file) {
  const FileSettings settings = options_.settingsFor(file);
  Job job;
  std::vector<CompilerFlags> builds;
  try {
    if (const CompileDatabase* database = databaseFor(file)) builds = database->flagsFor(canonicalPath(file));
  } catch (const InputError& error) {
    job.failure = error.what();
  }
  if (builds.empty()) builds.emplace_back();
  std::vector<CompilerFlags> distinct;
  for (CompilerFlags& flags : builds) {
    flags.append(settings.flags);
    if (!llvm::is_contained(distinct, flags)) distinct.push_back(flags);
  }
  for (const CompilerFlags& flags : distinct) job.builds.push_back(requestFor(file, settings, flags));
  return job;
}

analysis::Request ProjectMap::requestFor(const std::string& file, const FileSettings& settings,
                                         const CompilerFlags& flags) const {
  analysis::Request request = settings.request;
  frontend::Options& parse = request.parse;
  parse.file = file;
  parse.directory = options_.directory;
  parse.overlays = options_.unsaved;
  parse.flags = flags.flags;
  parse.cudaPath = flags.cudaPath;
  if (!flags.arch.empty()) parse.arch = flags.arch;
  parse.gpu = flags.gpu;
  return request;
}

const Includes& ProjectMap::includesOf(const std::string& file) {
  const auto [entry, isNew] = includes_.try_emplace(file);
  if (!isNew || isPython(file)) return entry->second;
  for (const analysis::Request& build : jobFor(file).builds) {
    Includes includes = scanner_.scan(file, build.parse.flags);
    entry->second.files.merge(includes.files);
    entry->second.unfound.merge(includes.unfound);
  }
  return entry->second;
}

const std::vector<std::string>& ProjectMap::sourcesUnder(const std::string& root) {
  const auto [entry, isNew] = sources_.try_emplace(root);
  if (!isNew) return entry->second;
  // A repository within this one does not include its headers.
  for (const Input& input : search_.find(root, {.wants = isCudaSource, .entersRepositories = false})) {
    if (input.failure.empty()) entry->second.push_back(input.file);
  }
  return entry->second;
}

std::vector<std::string> ProjectMap::includersOf(const std::string& file) {
  const auto among = [&](const auto& sources) {
    std::vector<std::string> sure;
    std::vector<std::string> lacking;
    for (const std::string& source : sources) {
      if (source == file || options_.settingsFor(source).excluded) continue;
      if (includesOf(source).files.contains(file))
        sure.push_back(source);
      else if (includesOf(source).lacks(file))
        lacking.push_back(source);
    }
    // The parse of those will say that a header is missing, which is better than silence.
    return sure.empty() ? lacking : sure;
  };
  std::vector<std::string> includers;
  if (const CompileDatabase* database = databaseFor(file))
    includers = among(llvm::make_first_range(database->commands()));
  return includers.empty() ? among(sourcesUnder(rootOf(file))) : includers;
}

}  // namespace smemlint::driver
