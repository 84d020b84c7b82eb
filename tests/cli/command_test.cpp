#include <support/catch.hpp>
#include <support/program.hpp>

using namespace cochlet::test;

TEST_CASE("help and the version go to standard output") {
  const Outcome help = run({"--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, ContainsSubstring("spot"));
  CHECK_THAT(run({"spot", "--help"}).out, ContainsSubstring("--threshold"));
  CHECK(run({"--version"}).out.starts_with("cochlet "));
}

TEST_CASE("with no command the program lists them and exits with 2") {
  const Outcome outcome = run({});
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, ContainsSubstring("spot"));
}

TEST_CASE("wrong usage names the argument and exits with 2") {
  const auto check = [](const std::vector<std::string>& arguments, const std::string& culprit) {
    const Outcome outcome = run(arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.err.starts_with("cochlet: "));
    CHECK_THAT(outcome.err, ContainsSubstring(culprit));
  };
  check({"spto"}, "spto");
  check({"spot"}, "AUDIO");
  check({"spot", "--loud", "a.wav"}, "--loud");
  check({"spot", "--threshold", "1.5", "a.wav"}, "from 0 to 1");
  check({"spot", "--threshold", "nan", "a.wav"}, "from 0 to 1");
  check({"spot", "--format", "xml", "a.wav"}, "table, json, labels");
}
