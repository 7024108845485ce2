#define CATCH_CONFIG_RUNNER
#include "harness/catch.h"
#include "harness/workspace.h"

int main(int argc, char** argv) {
  smemlint::test::chooseCudaHeaders();
  return Catch::Session().run(argc, argv);
}
