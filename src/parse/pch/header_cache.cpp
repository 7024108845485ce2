#include "header_cache.h"

#include <fmt/format.h>

namespace smemlint::parse {
namespace {

using llvm::StringRef;

/// A user's -I, -iquote, -D or -U flag, which is left out when it cannot affect the precompiled headers.
struct OmissibleFlag {
  std::string subject;  ///< A folder, or the name of a macro.
  bool isFolder = false;
  unsigned arguments = 1;
};

std::optional<OmissibleFlag> optionalFlag(llvm::ArrayRef<std::string> flags, const ParseOptions& options) {
  const StringRef flag = flags.front();
  if (flag == "-iquote") return OmissibleFlag{flags[1], true, 2};
  if (flag.starts_with("-I")) return OmissibleFlag{flag.drop_front(2).str(), true};
  if ((flag.starts_with("-D") || flag.starts_with("-U")) && llvm::is_contained(options.flags, flag))
    return OmissibleFlag{flag.slice(2, flag.find_first_of("=(")).str()};
  return std::nullopt;
}

}  // namespace

CachedHeaders::CachedHeaders(const ParseOptions& options, const CommandLine& command,
                             const std::set<std::string>& libraries)
    : options_(options), command_(command), libraries_(libraries) {
  while (!options.cacheFolder.empty() && !tryToChain()) continue;
}

bool CachedHeaders::tryToChain() {
  generated_ = {};
  const CachedPch& prelude = obtain({});
  if (!heedFlags(prelude.fresh.validity)) return false;
  generated_.prelude = prelude.bytes;
  if (prelude.bytes.empty() || libraries_.empty()) return true;

  for (const std::string& name : libraries_)
    generated_.opening += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
  const CachedPch& opening = obtain(records::bytesOf(prelude.entry.digest(), generated_.opening));
  if (!heedFlags(opening.fresh.validity)) return false;
  generated_.libraries = opening.bytes;
  return true;
}

const CachedHeaders::CachedPch& CachedHeaders::obtain(const std::string& key) {
  CachedPch& link = links_.emplace_back(CacheEntry(options_.cacheFolder, CacheEntry::Category::Headers,
                                                   records::bytesOf(key, settings(), command_.environment)));
  auto [bytes, validity] = unpack<PchDependencies>(link.entry.load().value_or(""));
  if (validity && stillHold(validity->dependencies)) {
    link.fresh.validity = std::move(*validity);
    link.bytes = bytes;
  } else if (link.entry.isWritable()) {
    // An entry with no bytes records that these headers cannot be precompiled.
    link.fresh = precompile(options_, settings(), generated_);
    link.entry.store(pack(link.fresh.bytes, link.fresh.validity));
    link.bytes = link.fresh.bytes;
  }
  if (options_.dependencies != nullptr) options_.dependencies->add(link.fresh.validity.dependencies);
  return link;
}

/// Adds the flags that affect the headers to `heeded_`. Returns true if none is new.
bool CachedHeaders::heedFlags(const PchDependencies& validity) {
  const std::size_t known = heeded_.size();
  for (llvm::ArrayRef rest = command_.settings; !rest.empty(); rest = rest.drop_front()) {
    const std::optional<OmissibleFlag> flag = optionalFlag(rest, options_);
    if (flag &&
        (flag->isFolder ? hidesAny(flag->subject, validity.lookedFor) : validity.mentions(flag->subject)))
      heeded_.insert(flag->subject);
  }
  return heeded_.size() == known;
}

bool CachedHeaders::hidesAny(const std::string& folder, const std::vector<std::string>& names) const {
  FileDependencies unused;
  FileDependencies& dependencies = options_.dependencies != nullptr ? *options_.dependencies : unused;
  const auto has = [&](StringRef name) {
    return !dependencies.ask(FileDependencies::Query::Kind, folder + '/' + name.str()).empty();
  };
  return llvm::any_of(names, [&](StringRef name) {
    return !name.starts_with("/") && has(name.split('/').first) && has(name);
  });
}

std::vector<std::string> CachedHeaders::settings() const {
  std::vector<std::string> kept;
  for (llvm::ArrayRef rest = command_.settings; !rest.empty();) {
    const std::optional<OmissibleFlag> flag = optionalFlag(rest, options_);
    const unsigned count = flag ? flag->arguments : 1;
    if (!flag || heeded_.contains(flag->subject)) llvm::append_range(kept, rest.take_front(count));
    rest = rest.drop_front(count);
  }
  return kept;
}

}  // namespace smemlint::parse
