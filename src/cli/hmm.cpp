#include "hmm/commands.hpp"

namespace cochlet::cli {

void add_hmm(Command& program) {
  Command command =
      program.subcommand("hmm", "Use hidden Markov models on any table of numbers or symbols");
  add_hmm_inference(command);
  add_hmm_learning(command);
  add_hmm_sample(command);
}

}  // namespace cochlet::cli
