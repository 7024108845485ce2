#include "smemlint/project/compile_database.h"

#include "harness/catch.h"
#include "harness/workspace.h"

namespace smemlint::project {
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
  CHECK(parse("[]").flagsFor("/p/a.cu").empty());
}

TEST_CASE("a file with no entry borrows the flags of the nearest") {
  const CompileDatabase database = parse(R"([
    {"directory": "/p", "file": "src/a/deep/x.cu", "command": "nvcc -DDEEP"},
    {"directory": "/p", "file": "src/y.cu", "command": "nvcc -DY"},
    {"directory": "/p", "file": "src/z.cu", "command": "nvcc -DZ"},
    {"directory": "/p", "file": "top.cu", "command": "nvcc -DTOP"}])");
  CHECK(database.flagsFor("/p/src/new.cu")[0].flags == Strings{"-DY"});
  CHECK(database.flagsFor("/p/src/z.cuh")[0].flags == Strings{"-DZ"});
  CHECK(database.flagsFor("/p/src/a/new.cu")[0].flags == Strings{"-DDEEP"});
  CHECK(database.flagsFor("/p/srcs/new.cu")[0].flags == Strings{"-DTOP"});
}

TEST_CASE("a database with no CUDA entry lends only folders and macros") {
  const CompileDatabase database = parse(
      R"([{"directory": "/p", "file": "a.cpp", "command": "c++ -Igen -std=c++23 -include pch.h -DX"}])");
  CHECK(database.flagsFor("/p/k.cu")[0].flags == Strings{"-I/p/gen", "-DX"});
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
}  // namespace smemlint::project
