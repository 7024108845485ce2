#include "project_map.h"

#include <llvm/ADT/STLExtras.h>

#include "smemlint/support/error.h"

namespace smemlint::driver {

ProjectMap::ProjectMap(PlanOptions options)
    : options_(std::move(options)),
      root_(rootOf(options_.directory, options_.directory)),
      scanner_(options_.unsaved) {
  if (options_.database.empty()) return;
  given_ = CompileDatabase::load(absolutePath(options_.database, options_.directory));
  // The database may be from another checkout: rewrite its paths, unless it is the only input and lies
  // outside this one.
  if (!options_.paths.empty()) {
    const std::string first = resolve(options_.paths.front());
    given_->moveTo(rootOf(first, options_.directory));
  } else if (options_.scope != PlanOptions::Scope::Paths || liesUnder(given_->path(), root_)) {
    given_->moveTo(root_);
  }
}

std::vector<const CompileDatabase*> ProjectMap::databases() const {
  return given_ ? std::vector{&*given_} : finder_.found();
}

const CompileDatabase* ProjectMap::databaseFor(const std::string& file) {
  if (project::isPython(file)) return nullptr;
  return given_ ? &*given_ : finder_.find(file);
}

bool ProjectMap::isInDatabase(const std::string& file) {
  const CompileDatabase* database = databaseFor(file);
  return database != nullptr && database->commands().contains(canonicalPath(file));
}

bool ProjectMap::isOnlyIncluded(const std::string& file) {
  const CompileDatabase* database = databaseFor(file);
  return database != nullptr && !database->commands().empty()
             ? !database->commands().contains(canonicalPath(file))
             : project::isHeader(file);
}

std::vector<CompilerFlags> ProjectMap::flagsOfBuild(const std::string& file) {
  const CompileDatabase* database = databaseFor(file);
  return database != nullptr ? database->flagsFor(canonicalPath(file)) : std::vector<CompilerFlags>();
}

std::vector<std::string> ProjectMap::responseFilesOf(const std::string& file) {
  std::vector<std::string> files = options_.settingsFor(file).flags.responseFiles;
  try {
    for (const CompilerFlags& build : flagsOfBuild(file)) llvm::append_range(files, build.responseFiles);
  } catch (const InputError&) {
    // jobFor() reports the error.
    return files;
  }
  return files;
}

const Job& ProjectMap::jobFor(const std::string& file) {
  const auto known = jobs_.find(file);
  return known != jobs_.end() ? known->second : jobs_.emplace(file, makeJob(file)).first->second;
}

Job ProjectMap::makeJob(const std::string& file) {
  const FileSettings settings = options_.settingsFor(file);
  Job job;
  std::vector<CompilerFlags> builds;
  try {
    builds = flagsOfBuild(file);
  } catch (const InputError& error) {
    job.failure = error.what();
  }
  const bool infers = builds.empty() && job.failure.empty() && settings.infers && !project::isPython(file);
  if (builds.empty()) builds.emplace_back();
  std::vector<CompilerFlags> distinct;
  for (CompilerFlags& flags : builds) {
    flags.append(settings.flags);
    flags = project::withFlagsOfEnvironment(flags, options_.directory);
    // Ignore response file names when comparing builds.
    for (std::string& read : std::exchange(flags.responseFiles, {})) responseFiles_.insert(std::move(read));
    if (!llvm::is_contained(distinct, flags)) distinct.push_back(flags);
  }
  if (infers) return inferredJob(file, settings, distinct.front());
  for (const CompilerFlags& flags : distinct) job.builds.push_back(requestFor(file, settings, flags));
  return job;
}

Job ProjectMap::inferredJob(const std::string& file, const FileSettings& settings,
                            const CompilerFlags& given) {
  Job job{.inferred = inferenceFor(file, given.cudaPath).buildsOf(file, given)};
  for (const project::InferredBuild& build : job.inferred) {
    CompilerFlags flags = given;
    flags.append(build.flags());
    AnalysisRequest& request = job.builds.emplace_back(requestFor(file, settings, flags));
    request.triesSwitches = true;
    request.parse.inferredFlags = build.summary();
    request.parse.generated = build.generated;
    if (!build.settings.archs.empty()) request.parse.archSource = ArchSource::BuildFiles;
  }
  return job;
}

project::BuildInference& ProjectMap::inferenceFor(const std::string& file, const std::string& cudaPath) {
  const std::string root = rootOf(file, options_.directory);
  std::optional<project::BuildInference>& inference = inferences_[{root, cudaPath}];
  if (inference) return *inference;
  return inference.emplace(
      root,
      options_.systemFolders ? options_.systemFolders({.cudaPath = cudaPath}) : std::vector<std::string>(),
      options_.unsaved, scanner_, search_);
}

std::set<std::string> ProjectMap::buildFilesRead() {
  std::set<std::string> files;
  for (auto& [key, inference] : inferences_)
    files.insert(inference->buildFiles().filesRead().begin(), inference->buildFiles().filesRead().end());
  return files;
}

AnalysisRequest ProjectMap::requestFor(const std::string& file, const FileSettings& settings,
                                       const CompilerFlags& flags) const {
  AnalysisRequest request = settings.request;
  ParseOptions& parse = request.parse;
  parse.file = file;
  parse.directory = options_.directory;
  parse.overlays = options_.unsaved;
  parse.flags = flags.flags;
  parse.cudaPath = flags.cudaPath;
  if (flags.namesArch()) parse.archSource = ArchSource::User;
  if (!flags.arch.empty()) parse.arch = flags.arch;
  parse.gpu = flags.gpu;
  parse.toolchain = flags.toolchain;
  return request;
}

const project::Includes& ProjectMap::includesOf(const std::string& file) {
  const auto [entry, isNew] = includes_.try_emplace(file);
  project::Includes& includes = entry->second;
  if (!isNew) return includes;
  if (project::isPython(file)) {
    // Python's includes are unknown until it is parsed.
    includes.hasMacroInclude =
        currentText(file, options_.unsaved).value_or("").find("include") != std::string::npos;
    return includes;
  }
  const std::string root = liesUnder(file, root_) ? root_ : rootOf(file, options_.directory);
  for (const AnalysisRequest& build : jobFor(file).builds)
    scanner_.scan(file, build.parse.flags, root, includes);
  return includes;
}

const project::IncluderIndex& ProjectMap::indexOf(const CompileDatabase& database) {
  const auto [entry, isNew] = indexes_.try_emplace(database.path());
  if (!isNew) return entry->second;
  for (const std::string& file : llvm::make_first_range(database.commands())) {
    if (!options_.settingsFor(file).excluded) entry->second.add(file, includesOf(file));
  }
  return entry->second;
}

const project::IncluderIndex& ProjectMap::indexOf(const std::string& root) {
  const auto [entry, isNew] = indexes_.try_emplace(root);
  if (!isNew) return entry->second;
  // Skip nested repositories: they do not include the outer one's headers.
  for (const Input& input : search_.find(root, {.entersRepositories = false})) {
    if (input.failure.empty() && !options_.settingsFor(input.file).excluded)
      entry->second.add(input.file, includesOf(input.file));
  }
  return entry->second;
}

std::set<std::string> ProjectMap::includersOf(const std::string& file, bool orAnything) {
  std::set<std::string> includers;
  const auto addAmong = [&](const project::IncluderIndex& index) {
    includers.merge(index.includersOf(file));
    if (orAnything) includers.insert(index.open().begin(), index.open().end());
  };
  if (const CompileDatabase* database = databaseFor(file)) addAmong(indexOf(*database));
  addAmong(indexOf(rootOf(file, options_.directory)));
  // If the file is in a submodule, also search the outer repository.
  if (const std::string outer = repositoryOf(options_.directory); !outer.empty() && liesUnder(file, outer))
    addAmong(indexOf(outer));
  includers.erase(file);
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
