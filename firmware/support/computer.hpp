// The computer at the other end of the emulator or the debugger, or the one that runs the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace computer {

/// Word `index` of the command line, whose first is the program's name, or "" past its end.
const char* argument(std::size_t index);

/// Ends the program if the file cannot be opened.
int open_to_read(const char* path);
int open_to_write(const char* path);
/// Returns the number of bytes read, which is short only at the file's end.
std::size_t read(int file, std::span<std::byte> bytes);
void write(int file, std::span<const std::byte> bytes);

}  // namespace computer
