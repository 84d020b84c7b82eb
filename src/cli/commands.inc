// Every command, in the order of the help. COMMAND(x) is add_x(Command& program), in x.cpp.
COMMAND(spot)
COMMAND(classify)
COMMAND(eval)
COMMAND(info)
COMMAND(export)
COMMAND(listen)
COMMAND(devices)
