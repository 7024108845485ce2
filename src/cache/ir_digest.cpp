#include "smemlint/cache/ir_digest.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "smemlint/support/cache_entry.h"

namespace smemlint::cache {
namespace {

class IrDigestWriter : public records::BasicWriter<IrDigestWriter> {
 public:
  void writeOwn(const Location* where) {
    if (file_ == nullptr || file_->first != where->file) file_ = &*ranks_.try_emplace(where->file).first;
    for (const std::uint32_t line : {where->line, where->endLine}) uses_.push_back(&file_->second[line]);
    write(std::pair(where->column, where->endColumn));
  }

  void writeOwn(const ir::Ledger* ledger) { write(ledger->entries()); }

  /// Their positions in the text count only by their order.
  void writeOwn(const std::vector<ir::SharedObject>* objects) {
    write(objects->size());
    for (ir::SharedObject object : *objects) {
      object.order =
          llvm::count_if(*objects, [&](const ir::SharedObject& other) { return other.order < object.order; });
      write(object);
    }
  }

  IrDigest finish(const Checkout& checkout) {
    IrDigest digest;
    for (auto& [file, lines] : ranks_) {
      write(std::tuple(checkout.withoutRoot(file), lines.size(), lines.contains(0)));
      for (auto& [line, rank] : lines) {
        rank = digest.lines.size();
        digest.lines.emplace_back(file, line);
      }
    }
    for (const std::uint32_t* rank : uses_) write(*rank);
    digest.hash = smemlint::digestOf(bytes);
    return digest;
  }

 private:
  using Ranks = std::map<std::string, std::map<std::uint32_t, std::uint32_t>>;

  Ranks ranks_;
  Ranks::value_type* file_ = nullptr;  ///< That of the last place.
  std::vector<const std::uint32_t*> uses_;
};

IrDigest digestOfAny(const auto& code, const Checkout& checkout) {
  IrDigestWriter digester;
  digester.write(code);
  return digester.finish(checkout);
}

}  // namespace

IrDigest digestOf(const ir::Kernel& kernel, const Checkout& checkout) {
  return digestOfAny(kernel, checkout);
}
IrDigest digestOf(const ir::HostProgram& host, const Checkout& checkout) {
  return digestOfAny(host, checkout);
}

}  // namespace smemlint::cache
