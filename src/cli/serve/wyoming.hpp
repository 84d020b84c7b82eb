#pragma once

#include "catalogue.hpp"
#include "server.hpp"

namespace cochlet::cli::wyoming {

/// A Wyoming wake-word service for one client. If `verbose`, it reports each detection.
std::unique_ptr<Conversation> wake_service(const Catalogue& catalogue, std::string client,
                                           bool verbose);

}  // namespace cochlet::cli::wyoming
