#include <host/files.hpp>

#include "each_recording.hpp"
#include "output.hpp"
#include "spotter_options.hpp"

namespace cochlet::cli {
namespace {

struct SpotOptions {
  SpotterOptions spotter;
  DetectionFormat format;
  AudioArguments audio;
};

/// A word that damage cuts off is still reported, before the damage is.
template <class Callback>
void spot_stream(Spotter& spotter, host::AudioReader& reader, const Callback& on_detection) {
  try {
    for (auto block = reader.read(); !block.empty(); block = reader.read()) {
      spotter.push(block, on_detection);
    }
  } catch (const host::FileError&) {
    spotter.flush(on_detection);
    throw;
  }
  spotter.flush(on_detection);
}

void spot(const SpotOptions& options) {
  const train::SpotterSetup setup = options.spotter.load();
  const Recordings recordings(options.audio);
  const DetectionFormat& format = options.format;
  const bool with_files = recordings.size() > 1 || format.name == "json";
  if (format.name == "labels" && recordings.size() > 1) {
    throw UsageError("labels do not say which file they are for: give one, or use --format json");
  }
  print_now(format.heading(*setup.model, with_files));
  recordings.for_each([&](const std::string& name, host::AudioReader& reader, const auto& print) {
    train::HostSpotter spotter(setup);
    spot_stream(spotter, reader, [&](const Detection& detection) {
      print(format.line(*setup.model, with_files ? name : "", detection));
    });
  });
}

}  // namespace

void add_spot(Command& program) {
  Command command = program.subcommand("spot", "Find keywords in recordings or a pipe");
  auto& options = command.keep<SpotOptions>();
  options.spotter.add_to(command);
  options.format.add_to(command);
  options.audio.add_to(command);
  command.on_run([&options] { spot(options); });
}

}  // namespace cochlet::cli
