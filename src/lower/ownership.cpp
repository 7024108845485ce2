#include "ownership.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

#include "smemlint/parse/source_map.h"
#include "smemlint/support/files.h"

namespace smemlint::lower {
namespace {

using namespace parse;
namespace path = llvm::sys::path;

constexpr std::array kVendorFolders{"third_party", "third-party", "thirdparty",   "3rdparty",
                                    "3rd_party",   "external",    "extern",       "vendor",
                                    "deps",        "_deps",       "site-packages"};

/// Libraries recognised by namespace, since no folder separates them from the examples in their repository.
constexpr std::array kLibraryNamespaces{"cute", "cutlass", "kittens"};

std::string folderOf(const SourceManager& sources, FileID file) {
  const auto entry = sources.getFileEntryRefForID(file);
  return entry ? path::parent_path(canonicalPath(absolutePath(sources, *entry))).str() : "";
}

StringRef outermostNamespace(const Decl& declaration) {
  StringRef name;
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) name = space->getName();
  }
  return name;
}

}  // namespace

LibraryDetector::LibraryDetector(const ASTContext& context)
    : sources_(context.getSourceManager()), mainFolder_(folderOf(sources_, sources_.getMainFileID())) {}

const LibraryDetector::HeaderLocation& LibraryDetector::header(FileID file) {
  const auto [entry, added] = headers_.try_emplace(file);
  HeaderLocation& header = entry->second;
  if (!added) return header;
  const std::string folder = folderOf(sources_, file);
  const auto [own, ofMain] =
      std::mismatch(path::begin(folder), path::end(folder), path::begin(mainFolder_), path::end(mainFolder_));
  for (const StringRef name : llvm::make_range(own, path::end(folder)))
    header.folders.push_back(name.lower());
  header.belowMainFile = ofMain == path::end(mainFolder_);
  const std::string repository = repositoryOf(folder);
  header.foreign =
      (!repository.empty() && repository != repositoryOf(mainFolder_)) ||
      llvm::any_of(header.folders, [](StringRef name) { return llvm::is_contained(kVendorFolders, name); });
  return header;
}

bool LibraryDetector::isInLibrary(SourceLocation where) {
  const HeaderLocation& file = header(sources_.getFileID(where));
  return file.foreign || llvm::any_of(file.folders, [](StringRef name) {
           return llvm::is_contained(kLibraryNamespaces, name);
         });
}

bool LibraryDetector::isInLibrary(const Decl& declaration) {
  const SourceLocation location = sources_.getExpansionLoc(declaration.getLocation());
  if (location.isInvalid() || sources_.isInSystemHeader(location)) return true;
  const HeaderLocation& where = header(sources_.getFileID(location));
  if (where.foreign) return true;
  const StringRef space = outermostNamespace(declaration);
  // Code in a library's namespace is still the user's if it is under the main file's folder, outside any
  // folder named after the library.
  return llvm::is_contained(kLibraryNamespaces, space) &&
         (!where.belowMainFile ||
          llvm::any_of(where.folders, [&](StringRef name) { return name.ends_with(space); }));
}

}  // namespace smemlint::lower
