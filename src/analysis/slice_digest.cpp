#include "slice_digest.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include "smemlint/ir/dependence.h"
#include "smemlint/support/cache_entry.h"
#include "smemlint/support/records.h"

namespace smemlint::analysis {
namespace {

using ir::Op;

/// It writes whole records and blanks what cannot matter, so that a new member counts until it is named here.
class Digester : public records::BasicWriter<Digester> {
 public:
  Digester(const ir::Program& program, const ir::PointsTo& pointsTo)
      : program_(program),
        pointsTo_(pointsTo),
        written_(pointsTo.writtenBuffers()),
        polls_(pollingLoads(program, pointsTo)) {}

  void writeOwn(const std::string* name) { write(names_.try_emplace(*name, names_.size()).first->second); }
  void writeOwn(const Location* where) {
    spell(where->file);
    write(std::tuple(where->line, where->column, where->endLine, where->endColumn));
  }

  void writeSlice(ir::Code code) {
    for (const ir::Instr& instr : code) {
      registers_.push_back(instr.result);
      llvm::copy_if(instr.args, std::back_inserter(registers_),
                    [&](ir::Value arg) { return !program_.values[arg].constant; });
    }
    llvm::sort(registers_);
    for (ir::SharedObject object : program_.shared) {
      object.order = 0;
      write(object);
    }
    write(program_.params.size());
    for (ir::Instr& instr : code) writeInstr(std::move(instr));
  }

 private:
  /// For a name from which a run makes up a value, or that it shows.
  void spell(std::string_view text) { write(text); }

  void writeInstr(ir::Instr instr) {
    if (isAccess(instr.op)) writeTargets(instr);
    if (instr.op == Op::Param) writeParam(program_.params[instr.index]);
    if (instr.op == Op::View) writeView(program_.views[instr.index]);
    if (instr.op == Op::Unknown) spell(program_.strings[instr.index]);
    if (instr.op == Op::Opaque) spell(program_.strings[std::exchange(instr.index, 0)]);
    if (has(instr.op, ir::kNamesScope))
      instr.index = scopes_.try_emplace(instr.index, scopes_.size()).first->second;
    write(std::tuple(instr.op, instr.type, instr.mode, +ir::mode(instr.ordering), +ir::mode(instr.reach),
                     instr.index, instr.args.size()));
    writeSite(instr.site);
    writeValue(instr.result);
    for (const ir::Value arg : instr.args) writeValue(arg);
  }

  /// The prover takes registers in the order of their numbers.
  void writeValue(ir::Value value) {
    write(program_.values[value]);
    if (!program_.values[value].constant) write(llvm::lower_bound(registers_, value) - registers_.begin());
  }

  void writeSite(ir::SiteId id) {
    const auto [entry, isNew] = sites_.try_emplace(id, sites_.size());
    write(entry->second);
    if (!isNew) return;
    ir::Site site = program_.sites[id];
    spell(site.text);
    site.frame = site.statement = 0;
    write(std::pair(site, polls_.contains(id)));
  }

  void writeParam(const ir::Param& param) {
    spell(param.name);
    write(std::pair(param.enumerator, param.countsArguments));
  }

  void writeView(ir::View view) {
    const ir::Frame& frame = program_.frames[std::exchange(view.frame, 0)];
    write(std::tuple(view, frame.call, frame.library));
  }

  void writeTargets(const ir::Instr& access) {
    const ir::Value address = access.args[0];
    write(std::tuple(pointsTo_.sharedObjects(address), pointsTo_.touchesGlobal(access),
                     written_.intersects(pointsTo_.buffers(address))));
    const auto variables = pointsTo_.variables(pointsTo_.of(address));
    write(variables);
    for (const std::uint32_t index : variables) {
      if (!variables_.insert(index).second) continue;
      spell(program_.variables[index].symbol);
      write(program_.variables[index]);
    }
  }

  const ir::Program& program_;
  const ir::PointsTo& pointsTo_;
  ir::PointsTo::Targets written_;
  std::set<ir::SiteId> polls_;
  std::vector<ir::Value> registers_;
  llvm::StringMap<std::uint32_t> names_;
  llvm::DenseMap<std::uint32_t, std::uint32_t> scopes_;
  llvm::DenseMap<ir::SiteId, std::uint32_t> sites_;
  llvm::DenseSet<std::uint32_t> variables_;
};

}  // namespace

std::string digestOfSlice(const ir::Program& program, const ir::Slicer& slicer, ir::Detail detail) {
  Digester digester(program, slicer.pointsTo());
  digester.writeSlice(slicer.kernel(detail));
  return digestOf(digester.bytes);
}

}  // namespace smemlint::analysis
