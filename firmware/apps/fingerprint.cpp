// Prints the number that `cochlet info commands` does, if this board computes what the host does.
#include <cochlet/fingerprint.hpp>

#include "app_model.hpp"
#include "support/console.hpp"

cochlet::StaticSpotter<app_model> spotter{cochlet::integer_front_end};

int main() {
  firmware::print_value("fingerprint", cochlet::fingerprint(spotter));
  return 0;
}
