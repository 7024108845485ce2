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
  for (const Input& input : search_.find(root, {.entersRepositories = false})) {
    if (input.failure.empty()) entry->second.push_back(input.file);
  }
  return entry->second;
}

std::set<std::string> ProjectMap::includersOf(const std::string& file) {
  std::set<std::string> includers;
  const auto addAmong = [&](const auto& candidates) {
    llvm::copy_if(candidates, std::inserter(includers, includers.end()), [&](const std::string& other) {
      return other != file && !options_.settingsFor(other).excluded && includesOf(other).mayHold(file);
    });
  };
  if (const CompileDatabase* database = databaseFor(file))
    addAmong(llvm::make_first_range(database->commands()));
  addAmong(sourcesUnder(rootOf(file, options_.directory)));
  // It may lie in a submodule of the project.
  if (const std::string outer = repositoryOf(options_.directory); !outer.empty() && liesUnder(file, outer))
    addAmong(sourcesUnder(outer));
  return outermost(includers);
}

std::set<std::string> ProjectMap::outermost(const std::set<std::string>& files) {
  std::set<std::string> kept = files;
  for (const std::string& file : files) {
    const auto includesIt = [&](const std::string& other) {
      return other != file && includesOf(other).files.contains(file);
    };
    if (isOnlyIncluded(file) && llvm::any_of(kept, includesIt)) kept.erase(file);
  }
  return kept;
}

}  // namespace smemlint::driver
