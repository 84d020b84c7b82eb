#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace cochlet::cli {
namespace {

enum ExitStatus { kDone = 0, kFailed = 1, kWrongUsage = 2 };

/// Stricter than CLI11, which reads "010" as eight, "nan" as a number and "-1" as a large count.
template <class Value>
bool assign(const std::string& text, Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() && std::isfinite(value);
  } else {
    value = text;
    return true;
  }
}
template <class Value>
bool assign(const std::string& text, std::optional<Value>& value) {
  return assign(text, value.emplace());
}
template <class Value>
bool assign(const std::string& text, std::vector<Value>& values) {
  return assign(text, values.emplace_back());
}

template <class Value>
std::string default_text(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) return fmt::to_string(value);
  if constexpr (std::is_convertible_v<Value, std::string>) return value;
  return {};
}

/// The command that the arguments got as far as choosing, and its full name.
std::pair<const CLI::App*, std::string> chosen(const CLI::App& program) {
  const CLI::App* app = &program;
  std::string name = app->get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    name += " " + app->get_name();
  }
  return {app, name};
}

int explain(const CLI::App& program, const CLI::ParseError& error) {
  if (error.get_exit_code() == 0) return program.exit(error);  // --help or --version.
  const auto [app, name] = chosen(program);
  const std::vector<std::string> unknown = app->remaining();
  if (!unknown.empty()) {
    const bool is_command = app->get_require_subcommand_min() > 0 && unknown[0][0] != '-';
    report(fmt::format("unknown {} {:?}. See '{} --help'", is_command ? "command" : "argument",
                       unknown[0], name));
  } else if (app->get_require_subcommand_min() > 0) {
    fmt::print(stderr, "{}", program.help());
  } else {
    report(fmt::format("{}. See '{} --help'", error.what(), name));
  }
  return kWrongUsage;
}

}  // namespace

void report(std::string_view message) {
  std::fflush(stdout);
  fmt::print(stderr, "cochlet: {}\n", message);
}

Option& Option::required() {
  option_->required()->default_str("");
  return *this;
}

Option& Option::choices(const std::vector<std::string>& names) {
  option_->type_name(fmt::format("{}", fmt::join(names, "|")));
  option_->check([names](const std::string& text) {
    if (std::ranges::count(names, text) > 0) return std::string{};
    return fmt::format("{:?} is not one of {}", text, fmt::join(names, ", "));
  });
  return *this;
}

Option& Option::range(double least, double most) {
  option_->check([=](const std::string& text) {
    double value = 0;
    if (assign(text, value) && value >= least && value <= most) return std::string{};
    return fmt::format("{:?} is not a number from {} to {}", text, least, most);
  });
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(1);
  CLI::App* command = app_->add_subcommand(name, summary);
  command->require_subcommand(0, 0)->footer("");
  return {command, kept_};
}

Option Command::option(const std::string& names, const std::string& value_name, Target target,
                       const std::string& help) {
  const auto store = [target](const CLI::results_t& texts) {
    return std::ranges::all_of(texts, [target](const std::string& text) {
      return std::visit([&text](auto* value) { return assign(text, *value); }, target);
    });
  };
  CLI::Option* option = app_->add_option(names, CLI::callback_t{store}, help);
  option->type_name(value_name);
  option->default_str(std::visit([](auto* value) { return default_text(*value); }, target));
  if (std::holds_alternative<std::vector<std::string>*>(target) ||
      std::holds_alternative<std::vector<std::filesystem::path>*>(target)) {
    // Each use of a named option takes one value, and leaves the positional arguments alone.
    option->expected(1, -1)->allow_extra_args(option->get_positional())->take_all();
  }
  return Option{option};
}

void Command::flag(const std::string& names, bool* target, const std::string& help) {
  app_->add_flag_callback(
      names, [target] { *target = true; }, help);
}

void Command::footer(const std::string& text) { app_->footer(text); }

void Command::on_run(std::function<void()> action) { app_->callback(std::move(action)); }

int Command::main(int argc, const char* const* argv, void (*declare)(Command& program)) {
  Kept kept;
  CLI::App app{"Cochlet finds spoken keywords, here and on microcontrollers.", "cochlet"};
  try {
    app.set_version_flag("--version", "cochlet " COCHLET_VERSION);
    app.get_formatter()->column_width(34);
    app.get_formatter()->label("REQUIRED", "(required)");
    Command program{&app, &kept};
    declare(program);
    app.parse(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return kDone;
    report(fmt::format("standard output: {}", std::strerror(errno)));
  } catch (const CLI::ParseError& error) {
    return explain(app, error);
  } catch (const UsageError& error) {
    report(error.what());
    return kWrongUsage;
  } catch (const ReportedFailure&) {
    return kFailed;
  } catch (const std::exception& error) {
    report(error.what());
  }
  return kFailed;
}

}  // namespace cochlet::cli
