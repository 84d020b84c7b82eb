#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <host/files.hpp>
#include <host/text.hpp>
#include <set>

#include "c_source.hpp"
#include "hmm/commands.hpp"
#include "spotter_options.hpp"

namespace cochlet::cli {
namespace {

struct ExportOptions {
  ModelArgument model;
  std::vector<std::string> additions;
  std::filesystem::path output;
};

// The header is the same for C and C++, whatever its extension.
constexpr std::string_view kHeader = R"(// A Cochlet model, written by `cochlet export`.
//
//   C++: cochlet::StaticSpotter<{name}> spotter;
//   C:   open {name} with {macro}_SPOTTER_BYTES of memory; see <cochlet/cochlet.h>.
#pragma once

#include <stdint.h>
{keywords}
#define {macro}_KEYWORDS {count}
#define {macro}_SPOTTER_BYTES COCHLET_SPOTTER_BYTES({count}, {states}, {history})

#if defined(__cplusplus) && __cplusplus >= 201703L
alignas(4) inline constexpr
#elif defined(__cplusplus)
alignas(4) static const
#else
_Alignas(4) static const
#endif
uint8_t {name}[{size}] = {{
{bytes}}};
)";

std::string upper_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string keyword_constants(const Model& model, const std::string& prefix) {
  if (model.keyword_count() == 0) return {};
  std::string text = "\n// The values of a detection's keyword.\nenum {\n";
  std::set<std::string> taken = {"", "KEYWORDS", "SPOTTER_BYTES"};
  for (std::size_t index = 0; index < model.keyword_count(); ++index) {
    const std::string_view name = model.keyword(index).name();
    std::string part = upper_case(identifier_part(name));
    while (!taken.insert(part).second)
      part += fmt::format("{}_{}", part.empty() ? "KEYWORD" : "", index);
    text += fmt::format("  {}_{} = {},  // {}\n", prefix, part, index, string_literal(name));
  }
  return text + "};\n";
}

std::string header_for(const Model& model, const std::string& name) {
  constexpr std::size_t kBytesInLine = 16;
  std::string lines;
  for (Bytes rest = model.bytes(); !rest.empty();) {
    const Bytes line = rest.first(std::min(kBytesInLine, rest.size()));
    lines += fmt::format("  {:#04x},\n", fmt::join(line, ", "));
    rest = rest.subspan(line.size());
  }
  const Capacity capacity = model.capacity();
  const std::string macro = upper_case(name);
  using fmt::arg;
  return fmt::format(kHeader, arg("name", name), arg("macro", macro),
                     arg("keywords", keyword_constants(model, macro)),
                     arg("count", capacity.keywords), arg("states", capacity.states),
                     arg("history", capacity.history_bytes), arg("size", model.bytes().size()),
                     arg("bytes", lines));
}

/// `addition` is MODEL:WORD.
train::ModelFile with_addition(const train::ModelFile& model, const std::string& addition) {
  const std::size_t colon = addition.rfind(':');
  if (colon == std::string::npos) {
    throw UsageError(fmt::format("--add takes MODEL:WORD, such as wake:alexa, not {:?}", addition));
  }
  const std::string name = addition.substr(0, colon);
  const train::ModelFile source = train::ModelFile::load(name);
  const Keyword& keyword =
      source->keyword(find_keywords(*source, std::array{addition.substr(colon + 1)}).front());
  if (keyword.features_id != model->features_id()) {
    throw host::FileError(name, describe(Status::kOtherFeatures));
  }
  if (train::find_keyword(*model, keyword.name())) {
    throw UsageError(
        fmt::format("the model already has {:?}: leave that one out with -k", keyword.name()));
  }
  std::vector<Bytes> records;
  for (std::size_t index = 0; index < model->keyword_count(); ++index) {
    records.push_back(model->keyword(index).bytes());
  }
  records.push_back(keyword.bytes());
  return model.with_keywords(records);
}

void export_model(const ExportOptions& options) {
  const std::string extension = host::lower_case(options.output.extension());
  if (!std::set<std::string>{".h", ".hh", ".hpp", ".hxx", ".cochlet"}.contains(extension)) {
    throw UsageError(
        fmt::format("{}: the output must end in .hpp, .h or .cochlet", options.output.string()));
  }
  if (std::error_code error;
      std::filesystem::equivalent(options.model.name(), options.output, error)) {
    throw UsageError(fmt::format("{}: this would replace the model that it is made from",
                                 options.output.string()));
  }
  if (is_hmm_file(options.model.name())) return export_hmm(options.model.name(), options.output);
  train::ModelFile model = options.model.load_stripped();
  for (const std::string& addition : options.additions) model = with_addition(model, addition);
  if (extension == ".cochlet") {
    model.save(options.output);
  } else {
    host::write_atomically(options.output,
                           header_for(*model, identifier(options.output.stem().string())));
  }
}

}  // namespace

void add_export(Command& program) {
  Command command =
      program.subcommand("export", "Write a model as a C or C++ header, for firmware");
  auto& options = command.keep<ExportOptions>();
  options.model.add_to(command);
  command.option("--add", "MODEL:WORD", &options.additions,
                 "Append a keyword from another model on the same features; may be repeated");
  command
      .option("-o,--output", "FILE", &options.output,
              "NAME.hpp or NAME.h, which defines NAME; or a .cochlet file")
      .required();
  command.on_run([&options] { export_model(options); });
}

}  // namespace cochlet::cli
