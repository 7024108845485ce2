#include "smemlint/analysis/twins.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include "slice_digest.h"
#include "smemlint/support/cache_entry.h"
#include "smemlint/support/records.h"

namespace smemlint::analysis {
namespace {

constexpr std::size_t kMaxBytesOfRuns = std::size_t{32} << 20U;
/// A run of fewer steps for each byte that it takes to keep is made again.
constexpr std::size_t kStepsWorthAByte = 2;

class KeyWriter : public records::BasicWriter<KeyWriter> {
 public:
  void writeOwn(const std::shared_ptr<const exec::Bytes>* bytes) { write(**bytes); }
  void writeOwn(const exec::InputTable* inputs) {
    std::uint64_t names = 0;
    for (const llvm::StringRef name : inputs->names().keys()) names += llvm::xxh3_64bits(name);
    write(std::tie(inputs->all(), inputs->comparedConstants, names));
  }
};

/// To a run, the address of a variable of the host is that of one of the kernel's, which the slice need not
/// name.
bool passesVariable(const exec::Launch& launch) {
  return llvm::any_of(launch.arguments, [](exec::Word argument) {
    return ir::decode(argument.bits).space == ir::Space::Variable;
  });
}

}  // namespace

void Twins::setKernel(const ir::Kernel& kernel, const ir::Slicer& slicer) {
  if (kernel.where != family_) *this = {};
  kernel_ = &kernel;
  slicer_ = &slicer;
  family_ = kernel.where;
  digests_.clear();
}

const std::string& Twins::digest(ir::Detail detail) {
  const auto [entry, isNew] = digests_.try_emplace(detail);
  if (isNew) ++kernelsWith_[entry->second = digestOfSlice(kernel_->program, *slicer_, detail)];
  return entry->second;
}

detect::WatchedRun Twins::watch(const exec::ExecutionPlan& plan, exec::RunInputs runInputs,
                                const exec::Launch& launch, const exec::BlockOptions& options) {
  if (!plan.detail || passesVariable(launch) || kernelsWith_[digest(*plan.detail)] == 1)
    return detect::watchBlock(plan, runInputs, launch, options);
  KeyWriter writer;
  writer.write(std::tie(digest(*plan.detail), runInputs.scenario, runInputs.inputs, launch, options));
  const std::string key = digestOf(writer.bytes);
  if (const auto known = runs_.find(key); known != runs_.end()) {
    runInputs.inputs = known->second.inputs;
    return known->second.watched;
  }
  detect::WatchedRun watched = detect::watchBlock(plan, runInputs, launch, options);
  const std::size_t bytes = plan.coverageSize * sizeof(exec::Coverage) + 2 * writer.bytes.size();
  // A hazard names the sites of its own kernel.
  if (watched.seen.hazards.empty() && watched.run.work > kStepsWorthAByte * bytes &&
      bytesOfRuns_ + bytes < kMaxBytesOfRuns) {
    runs_.emplace(key, KnownRun{watched, runInputs.inputs});
    bytesOfRuns_ += bytes;
  }
  return watched;
}

facts::Proof Twins::prove(llvm::ArrayRef<facts::LaunchCase> launches, prove::Options options) {
  options.transcripts = &transcripts_;
  const std::string key = records::bytesOf(digest(ir::Detail::Addresses), launches, options);
  for (const auto& [same, known] : llvm::make_range(proofs_.equal_range(key))) {
    if (!known.proof.tookValues || known.values == digest(ir::Detail::SharedValues)) return known.proof;
  }
  facts::Proof proof = prove::prove(kernel_->program, *slicer_, launches, options);
  proofs_.emplace(key, KnownProof{proof, proof.tookValues ? digest(ir::Detail::SharedValues) : ""});
  return proof;
}

}  // namespace smemlint::analysis
