/* whimgrav's arguments for a simulation. */
#ifndef GRAVITY_SIM_COMMAND_LINE_H
#define GRAVITY_SIM_COMMAND_LINE_H

#include "engine/engine.h"
#include "sim/params.h"

typedef struct {
    int argc;
    char **argv;
    bool wants_help, wants_version;
    DeviceChoice device;
    const char *param_path; /* NULL if there is none */
} CommandLine;

/* Sets the parameters that the arguments give, but does not read the parameter file. */
bool command_line_parse(CommandLine *command, int argc, char **argv, Params *params, Failure *failure);
void print_help(void);

#endif
