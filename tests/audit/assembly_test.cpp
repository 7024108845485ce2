#include "assembly.h"

#include "harness/catch.h"

namespace smemlint::test {
namespace {

using enum audit::Effect;
using Effects = std::vector<audit::Effect>;

/// Only operand 1 points to shared memory.
Effects effects(llvm::StringRef text) {
  return audit::assemblyEffects(text, [](unsigned operand) { return operand == 1; });
}

TEST_CASE("the audit reads the effects of inline PTX", "[audit]") {
  CHECK(effects("ld.shared::cta.u32 $0, [$2+4];") == Effects{Read});
  CHECK(effects("ld.global.u32 $0, [$1];").empty());
  CHECK(effects("st.u32 [$1], $0; st.u32 [$10], $1;") == Effects{Write});
  CHECK(effects("{ .reg .u64 a; mov.u64 a, $1; red.add.u32 [a], 1; }") == Effects{Atomic});
  CHECK(effects("cvta.to.shared.u64 $0, $1; fence.proxy.async.shared::cta;").empty());
  CHECK(effects("cp.async.bulk.global.shared::cta.bulk_group [$0], [$2], 16;") == Effects{Read});
  CHECK(effects("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {$0}, $2, $3;") == Effects{Read});
  CHECK(effects("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [$0], 32;") == Effects{Use});
}

TEST_CASE("the audit finds PTX behind labels, predicates and comments", "[audit]") {
  CHECK(effects("{\n.reg .pred p;\nWAIT${:uid}:\nmbarrier.try_wait.shared.b64 p, [$0], $2;\n}") ==
        Effects{Sync});
  CHECK(effects("$( @!p st.shared.u32 [$0], 1; $)") == Effects{Write});
  CHECK(effects("// first; bar.sync 0;\n/* bar.sync 1; */ bar.sync 2;") == Effects{Sync});
  CHECK(audit::alwaysStops("trap;"));
  CHECK(!audit::alwaysStops("@p exit;"));
}

}  // namespace
}  // namespace smemlint::test
