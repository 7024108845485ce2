#include "header_cache.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace smemlint::parse {
namespace {

using llvm::StringRef;

/// One of the user's flags that precompiled headers can do without.
struct Dispensable {
  std::string subject;  ///< A folder, or the name of a macro.
  bool isFolder = false;
  unsigned arguments = 1;
};

std::optional<Dispensable> dispensable(llvm::ArrayRef<std::string> flags, const ParseOptions& options) {
  const StringRef flag = flags.front();
  if (flag == "-iquote") return Dispensable{flags[1], true, 2};
  if (flag.starts_with("-I")) return Dispensable{flag.drop_front(2).str(), true};
  if ((flag.starts_with("-D") || flag.starts_with("-U")) && llvm::is_contained(options.flags, flag))
    return Dispensable{flag.slice(2, flag.find_first_of("=(")).str()};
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
  const Link& prelude = obtain({});
  if (!heedFlags(prelude.fresh.terms)) return false;
  generated_.prelude = prelude.bytes;
  if (prelude.bytes.empty() || libraries_.empty()) return true;

  for (const std::string& name : libraries_)
    generated_.opening += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
  const Link& opening = obtain(records::bytesOf(prelude.entry.digest(), generated_.opening));
  if (!heedFlags(opening.fresh.terms)) return false;
  generated_.libraries = opening.bytes;
  return true;
}

const CachedHeaders::Link& CachedHeaders::obtain(const std::string& key) {
  Link& link = links_.emplace_back(CacheEntry(options_.cacheFolder, CacheEntry::Shelf::Headers,
                                              records::bytesOf(key, settings(), command_.environment)));
  auto [bytes, terms] = unpack<PchValidity>(link.entry.load().value_or(""));
  if (terms && stillHold(terms->dependencies)) {
    link.fresh.terms = std::move(*terms);
    link.bytes = bytes;
  } else if (link.entry.isWritable()) {
    // One with no bytes records that these headers cannot be precompiled.
    link.fresh = precompile(options_, settings(), generated_);
    link.entry.store(pack(link.fresh.bytes, link.fresh.terms));
    link.bytes = link.fresh.bytes;
  }
  if (options_.dependencies != nullptr) options_.dependencies->add(link.fresh.terms.dependencies);
  return link;
}

/// Returns whether all that count were heeded already.
bool CachedHeaders::heedFlags(const PchValidity& terms) {
  const std::size_t known = heeded_.size();
  for (llvm::ArrayRef rest = command_.settings; !rest.empty(); rest = rest.drop_front()) {
    const std::optional<Dispensable> flag = dispensable(rest, options_);
    if (flag && (flag->isFolder ? hidesAny(flag->subject, terms.lookedFor) : terms.mentions(flag->subject)))
      heeded_.insert(flag->subject);
  }
  return heeded_.size() == known;
}

bool CachedHeaders::hidesAny(const std::string& folder, const std::vector<std::string>& names) const {
  FileDependencies unused;
  FileDependencies& dependencies = options_.dependencies != nullptr ? *options_.dependencies : unused;
  const auto has = [&](StringRef name) {
    return !dependencies.ask(FileDependencies::Question::Kind, folder + '/' + name.str()).empty();
  };
  return llvm::any_of(names, [&](StringRef name) {
    return !name.starts_with("/") && has(name.split('/').first) && has(name);
  });
}

std::vector<std::string> CachedHeaders::settings() const {
  std::vector<std::string> kept;
  for (llvm::ArrayRef rest = command_.settings; !rest.empty();) {
    const std::optional<Dispensable> flag = dispensable(rest, options_);
    const unsigned count = flag ? flag->arguments : 1;
    if (!flag || heeded_.contains(flag->subject)) llvm::append_range(kept, rest.take_front(count));
    rest = rest.drop_front(count);
  }
  return kept;
}

}  // namespace smemlint::parse
