#include "smemlint/driver/compile_database.h"

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::driver {
namespace {

using test::Strings;

CompileDatabase parse(std::string_view json) {
  return CompileDatabase::parse(json, "/p/compile_commands.json");
}

TEST_CASE("a database keeps the CUDA compiler's commands for each file") {
  const CompileDatabase database = parse(R"([
    {"directory": "/p/build", "file": "../a.cu", "arguments": ["gcc", "-E", "-x", "c++", "../a.cu"]},
    {"directory": "/p/build", "file": "/p/a.cu", "command": "nvcc \"-DS=\\\"a b\\\"\" -c ../a.cu"},
    {"directory": "/p/build", "file": "/p/a.cu", "arguments": ["gcc", "-E"]},
    {"directory": "lib", "file": "b.cpp", "command": "nvcc -x cu -c b.cpp"},
    {"directory": "/p", "file": "host.cpp", "command": "g++ -c host.cpp"}])");
  REQUIRE(database.commands().size() == 2);
  REQUIRE(database.commands().at("/p/a.cu").size() == 1);
  CHECK(database.commands().at("/p/a.cu")[0].arguments == Strings{"nvcc", R"(-DS="a b")", "-c", "../a.cu"});
  CHECK(database.commands().at("/p/lib/b.cpp")[0].directory == "/p/lib");
  CHECK(database.commandsFor("/p/lib/deep/new.cuh")[0].file == "/p/lib/b.cpp");
  CHECK(parse("[]").commandsFor("/p/a.cu").empty());
}

TEST_CASE("a broken database is named with the cause") {
  CHECK_THROWS_WITH(parse("[{"), contains("/p/compile_commands.json is not a compilation database"));
  CHECK_THROWS_WITH(parse("{}"), contains("expected array"));
  CHECK_THROWS_WITH(parse(R"([{"directory": "/", "file": "a.cu"}])"), contains("entries[0].command"));
  CHECK_THROWS_WITH(parse(R"([{"directory": "/", "file": "a.cu", "arguments": [1]}])"),
                    contains("expected string"));
}

TEST_CASE("the search for a database stays inside the repository") {
  const test::Workspace workspace;
  workspace.write("build/compile_commands.json",
                  R"([{"directory": "/", "file": "a.cu", "command": "nvcc"}])");
  workspace.write("src/compile_commands.json", "[]");
  workspace.write("other/.git/HEAD", "");
  CHECK(DatabaseFinder().find(workspace.path("src/deep/a.cu")) != nullptr);
  CHECK(DatabaseFinder().find(workspace.path("other/a.cu")) == nullptr);
}

}  // namespace
}  // namespace smemlint::driver
