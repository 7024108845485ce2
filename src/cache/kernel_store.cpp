#include "smemlint/cache/kernel_store.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::cache {
namespace {

using Digests = std::vector<const IrDigest*>;

class IrDigestWriter : public records::BasicWriter<IrDigestWriter> {
 public:
  void writeOwn(const Location* where) {
    if (file_ == nullptr || file_->first != where->file) file_ = &*ranks_.try_emplace(where->file).first;
    for (const std::uint32_t line : {where->line, where->endLine}) uses_.push_back(&file_->second[line]);
    write(std::pair(where->column, where->endColumn));
  }

  void writeOwn(const ir::Ledger* ledger) { write(ledger->entries()); }

  /// Hashes the order of the shared declarations, not their offsets, which unrelated edits change.
  void writeOwn(const std::vector<ir::SharedObject>* objects) {
    write(objects->size());
    for (ir::SharedObject object : *objects) {
      object.order =
          llvm::count_if(*objects, [&](const ir::SharedObject& other) { return other.order < object.order; });
      write(object);
    }
  }

  IrDigest finish(const RepositoryRoot& checkout) {
    IrDigest digest;
    for (auto& [file, lines] : ranks_) {
      write(std::tuple(checkout.withoutRoot(file), lines.size(), lines.contains(0)));
      for (auto& [line, rank] : lines) {
        rank = digest.lines.size();
        digest.lines.emplace_back(file, line);
      }
    }
    for (const std::uint32_t* rank : uses_) write(*rank);
    digest.hash = digestOf(bytes);
    return digest;
  }

 private:
  using Ranks = std::map<std::string, std::map<std::uint32_t, std::uint32_t>>;

  Ranks ranks_;
  Ranks::value_type* file_ = nullptr;  ///< The file of the last location written.
  std::vector<const std::uint32_t*> uses_;
};

IrDigest digestIr(const auto& code, const RepositoryRoot& checkout) {
  IrDigestWriter digester;
  digester.write(code);
  return digester.finish(checkout);
}

std::vector<ir::KernelCallers::Lazy*> allOf(ir::KernelCallers& launchers) {
  std::vector<ir::KernelCallers::Lazy*> all;
  for (auto& lazy :
       llvm::concat<ir::KernelCallers::Lazy>(launchers.outermost, launchers.sideEntries, launchers.innermost))
    all.push_back(&lazy);
  return all;
}

/// Replaces line numbers by indices into the digests' `lines`, so they survive edits. False if one is absent.
bool detach(KernelOutcome& outcome, const Digests& digests) {
  bool complete = true;
  const auto positionOf = [&](const IrDigest::Line& line) -> std::uint32_t {
    std::size_t skipped = 1;
    for (const IrDigest* digest : digests) {
      const auto found = std::ranges::lower_bound(digest->lines, line);
      if (found != digest->lines.end() && *found == line) return skipped + (found - digest->lines.begin());
      skipped += digest->lines.size();
    }
    complete = false;
    return 0;
  };
  records::forEach<Location>(outcome, [&](Location& where) {
    if (where == Location()) return;
    where = {{},
             positionOf({where.file, where.line}),
             where.column,
             positionOf({where.file, where.endLine}),
             where.endColumn};
  });
  return complete;
}

void attach(KernelOutcome& outcome, const Digests& digests) {
  const auto lineAt = [&](std::size_t position) -> const IrDigest::Line& {
    const auto* digest = digests.data();
    for (--position; position >= (*digest)->lines.size(); ++digest) position -= (*digest)->lines.size();
    return (*digest)->lines[position];
  };
  records::forEach<Location>(outcome, [&](Location& where) {
    if (where.valid())
      where = {lineAt(where.line).first, lineAt(where.line).second, where.column,
               lineAt(where.endLine).second, where.endColumn};
  });
}

}  // namespace

KernelStore::KernelStore(const AnalysisRequest& request)
    : request_(request),
      checkout_(request.parse),
      entry_(request.parse.cacheFolder, CacheEntry::Category::Results,
             checkout_.pack(std::string("kernels"), request.parse.file, request.parse.flags,
                            request.parse.arch)) {
  if (request.parse.cacheFolder.empty()) return;
  for (StoredOutcome& record : checkout_.unpack<std::vector<StoredOutcome>>(entry_.load().value_or(""))
                                   .value_or(std::vector<StoredOutcome>()))
    earlier_.emplace(record.key, std::move(record));
}

std::string KernelStore::digestOfLines(const Digests& digests) const {
  std::string all;
  for (const IrDigest* digest : digests) all += checkout_.pack(digest->lines);
  return digestOf(all);
}

const IrDigest& KernelStore::digestOfHost(const ir::HostProgram& host) {
  const auto [entry, isNew] = hosts_.try_emplace(&host);
  if (isNew) entry->second = digestIr(host, checkout_);
  return entry->second;
}

KernelOutcome KernelStore::obtain(const ir::Kernel& kernel, const ir::KernelCallers& launchers,
                                  const std::string& task, bool proves,
                                  llvm::function_ref<KernelOutcome(const ir::KernelCallers&)> analyze) {
  if (request_.parse.cacheFolder.empty()) return analyze(launchers);
  ++kernels_;
  const IrDigest own = digestIr(kernel, checkout_);
  const std::string key = digestOf(records::bytesOf(
      own.hash, task, request_.rules, request_.usage, request_.pictures, launchers.outermost.size(),
      launchers.sideEntries.size(), launchers.innermost.size(), launchers.giveDynamicBytes));
  ir::KernelCallers watched = launchers;
  const std::vector<ir::KernelCallers::Lazy*> lazies = allOf(watched);
  for (auto [entry, end] = earlier_.equal_range(key); entry != end; ++entry) {
    const StoredOutcome& record = entry->second;
    Digests digests{&own};
    const auto isSame = [&](const auto& host) {
      return digests.emplace_back(&digestOfHost((*lazies[host.first])()))->hash == host.second;
    };
    if ((proves && !record.proves) || !llvm::all_of(record.hosts, isSame)) continue;
    const bool staysPut = !record.onlyAt.empty();
    // Reproducers depend on more than the IR, so they are never cached.
    if (staysPut && (request_.reproducers || record.onlyAt != digestOfLines(digests))) continue;
    KernelOutcome outcome = current_.emplace_back(std::move(earlier_.extract(entry).mapped())).outcome;
    if (!staysPut) attach(outcome, digests);
    return outcome;
  }

  std::map<std::uint32_t, const ir::HostProgram*> used;
  for (const auto [index, lazy] : llvm::enumerate(lazies))
    *lazy = [&used, index, lower = *lazy]() -> const ir::HostProgram& { return *(used[index] = &lower()); };
  KernelOutcome outcome = analyze(watched);
  if (request_.reproducers && !outcome.findings.empty()) return outcome;
  StoredOutcome record{.key = key, .proves = proves, .outcome = outcome};
  Digests digests{&own};
  for (const auto& [index, host] : used)
    record.hosts.emplace_back(index, digests.emplace_back(&digestOfHost(*host))->hash);
  if (!outcome.findings.empty()) record.onlyAt = digestOfLines(digests);
  if (!record.onlyAt.empty() || detach(record.outcome, digests)) current_.push_back(std::move(record));
  hasNews_ = true;
  return outcome;
}

void KernelStore::save() {
  if (!hasNews_) return;
  // Keep some unused records, for skipped kernels and for edits that are undone.
  constexpr std::size_t kSpareRecords = 1024;
  for (auto& [key, record] : earlier_) {
    if (current_.size() < 2 * kernels_ + kSpareRecords) current_.push_back(std::move(record));
  }
  entry_.store(checkout_.pack(current_));
}

}  // namespace smemlint::cache
