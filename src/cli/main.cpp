#include "command.hpp"

namespace cochlet::cli {

#define COMMAND(name) void add_##name(Command& program);
#include "commands.inc"
#undef COMMAND

static void add_commands(Command& program) {
#define COMMAND(name) add_##name(program);
#include "commands.inc"
#undef COMMAND
}

}  // namespace cochlet::cli

int main(int argc, char** argv) {
  return cochlet::cli::Command::main(argc, argv, cochlet::cli::add_commands);
}
