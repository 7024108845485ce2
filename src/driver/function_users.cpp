#include "function_users.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "smemlint/ir/limits.h"
#include "smemlint/support/text.h"

namespace smemlint::driver {
namespace {

/// Whether a source is plain C or C++. A build may give such a file to nvcc, but then it has CUDA's syntax.
bool isForHostCompiler(const std::string& file, const Texts& unsaved) {
  if (project::isCudaFile(file)) return false;
  const std::string text = currentText(file, unsaved).value_or("");
  return !llvm::StringRef(text).contains("<<<") && !hasWord(text, "__global__");
}

}  // namespace

std::vector<FunctionUsers::Source>& FunctionUsers::sourcesUnder(const std::string& root) {
  const auto [sources, isNew] = sources_.try_emplace(root);
  if (!isNew) return sources->second;
  const auto isCode = [](const std::string& file) {
    return project::isCudaFile(file) || project::isHeader(file) ||
           llvm::is_contained({".c", ".cc", ".cpp", ".cxx"}, llvm::sys::path::extension(file));
  };
  for (const Input& input : project_->search().find(root, {.wants = isCode, .entersRepositories = false})) {
    // Opening a named pipe would block.
    if (!llvm::sys::fs::is_regular_file(input.file)) continue;
    if (std::optional<std::string> text = currentText(input.file, project_->options().unsaved))
      sources->second.push_back({input.file, std::move(*text)});
  }
  return sources->second;
}

FunctionUsers::Users FunctionUsers::usersOf(const std::string& name, bool isKernel, const std::string& file,
                                            const std::set<std::string>& own) {
  std::vector<const Source*> mentioning;
  std::vector<std::string> namesakes;
  bool isInHeader = false;
  for (Source& source : sourcesUnder(rootOf(file, project_->options().directory))) {
    if (!llvm::StringRef(source.text).contains(name)) continue;
    if (!source.names) source.names = project::FunctionNames::in(source.text);
    isInHeader |= project::isHeader(source.file) && source.names->declared.contains(name);
    if (own.contains(canonicalPath(source.file))) continue;
    if (source.names->defined.contains(name))
      namesakes.push_back(source.file);
    else if ((source.names->called.contains(name) || source.names->values.contains(name)) &&
             !project_->options().settingsFor(source.file).excluded)
      mentioning.push_back(&source);
  }
  Users users;
  for (const Source* source : mentioning) {
    // With no declaration, the name means something else.
    if (!isInHeader && !source->names->declared.contains(name)) continue;
    // Two programs in one repository may have namesakes. A user belongs to the nearest.
    if (llvm::any_of(namesakes, [&](const std::string& other) {
          return distanceBetween(source->file, other) < distanceBetween(source->file, file);
        }))
      continue;
    users.takeAddress |= source->names->values.contains(name);
    if (!isKernel && !source->names->called.contains(name)) continue;
    if (project::isHeader(source->file))
      llvm::append_range(users.files,
                         project_->includersOf(canonicalPath(source->file), /*orAnything=*/false));
    else
      users.files.push_back(source->file);
  }
  std::erase_if(users.files, [&](const std::string& user) { return own.contains(canonicalPath(user)); });
  std::ranges::sort(users.files, {},
                    [&](const std::string& user) { return std::pair(distanceBetween(file, user), user); });
  users.files.erase(llvm::unique(users.files), users.files.end());
  return users;
}

void FunctionUsers::addTo(AnalysisRequest& request, const FileResult& first) {
  ParseOptions& parse = request.parse;
  std::set<std::string> own(first.includedFiles.begin(), first.includedFiles.end());
  own.insert(canonicalPath(parse.file));
  std::map<std::string, std::set<std::string>> namesUsedBy;
  std::map<std::string, bool> wanted;
  for (const std::string& name : first.wantedLaunchers) wanted[name] = false;
  for (const std::string& name : first.wantedKernels) wanted[name] = true;
  for (const auto& [name, isKernel] : wanted) {
    const Users users = usersOf(name, isKernel, parse.file, own);
    if (users.files.size() > limits::kUsersPerFunction || (!isKernel && users.takeAddress))
      parse.usedTooWidely.insert(name);
    for (const std::string& user : llvm::ArrayRef(users.files).take_front(limits::kUsersPerFunction))
      namesUsedBy[user].insert(name);
  }
  for (auto& [user, names] : namesUsedBy) {
    const ParseOptions& theirs = project_->jobFor(user).parse();
    Toolchain toolchain = theirs.toolchain;
    if (isForHostCompiler(user, project_->options().unsaved))
      toolchain.hostMacros.insert({{"__CUDACC__", ""}, {"__NVCC__", ""}});
    parse.otherSources.push_back(
        {user, theirs.flags, theirs.generated, std::move(toolchain), std::move(names)});
  }
}

}  // namespace smemlint::driver
