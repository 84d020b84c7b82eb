#include <fmt/format.h>

#include <host/audio_file.hpp>
#include <host/files.hpp>

#include "hmm/commands.hpp"
#include "plot/trace.hpp"
#include "spotter_options.hpp"

namespace cochlet::cli {
namespace {

constexpr double kMostSeconds = 1e9;

struct PlotOptions {
  SpotterOptions spotter;
  std::filesystem::path input;
  std::filesystem::path output;
  double from = 0;
  std::optional<double> to;
};

void plot_recording(const PlotOptions& options) {
  const auto frame_at = [](double seconds) { return seconds * kSampleRate / kHopSamples; };
  Trace trace(options.spotter.load(), static_cast<std::size_t>(frame_at(options.from)),
              static_cast<std::size_t>(std::ceil(frame_at(options.to.value_or(kMostSeconds)))));
  host::AudioReader reader(options.input);
  std::exception_ptr damage;
  try {
    while (!trace.is_complete()) {
      const std::span<const std::int16_t> block = reader.read();
      if (block.empty()) break;
      trace.push(block);
    }
  } catch (const host::FileError&) {
    damage = std::current_exception();
  }
  trace.flush();

  if (trace.steps() > 0) {
    const std::filesystem::path model = options.spotter.model;
    draw_trace(trace, options.input == "-" ? "standard input" : options.input.filename().string(),
               model.filename().string())
        .save(options.output);
  }
  if (damage) std::rethrow_exception(damage);
  if (trace.steps() == 0) {
    throw host::FileError(options.input,
                          fmt::format("nothing to plot from {} s on: it is {:.2f} s long",
                                      options.from, train::to_seconds(trace.samples_heard())));
  }
}

void plot(const PlotOptions& options) {
  if (options.to && *options.to <= options.from) throw UsageError("--to must be after --from");
  std::error_code ignored;
  if (std::filesystem::equivalent(options.input, options.output, ignored)) {
    throw UsageError(options.output.string() + ": the plot would replace its own input");
  }
  if (is_hmm_file(options.input)) return plot_hmm(options.input, {}, options.output);
  if (is_hmm_file(options.spotter.model)) {
    return plot_hmm(options.spotter.model, options.input, options.output, options.from, options.to);
  }
  plot_recording(options);
}

}  // namespace

void add_plot(Command& program) {
  Command command = program.subcommand("plot", "Draw why a word was found or missed, as SVG");
  auto& options = command.keep<PlotOptions>();
  options.spotter.add_to(command);
  command.option("-o,--output", "SVG", &options.output, "The file to write").required();
  command.option("--from", "S", &options.from, "Begin at this second").range(0, kMostSeconds);
  command.option("--to", "S", &options.to, "End at this second").range(0, kMostSeconds);
  command.option("audio", "AUDIO", &options.input, "A recording, or - for standard input")
      .required();
  command.footer(
      "For a hidden Markov model, `plot MODEL.json` draws its states, and `plot -m MODEL.json "
      "CSV`\n"
      "its trellis too. --from and --to then count frames.");
  command.on_run([&options] { plot(options); });
}

}  // namespace cochlet::cli
