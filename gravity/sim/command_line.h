/* whimgrav's arguments for a simulation. */
#ifndef GRAVITY_SIM_COMMAND_LINE_H
#define GRAVITY_SIM_COMMAND_LINE_H

#include "engine/engine.h"
#include "sim/params.h"

typedef struct {
    int argc;
    char **argv;
    bool wants_help, wants_parameters, wants_version;
    DeviceChoice device;
    bool wants_restart;
    const char *restart_path; /* nullptr for the checkpoints of achOutName */
    const char *param_path;   /* nullptr if there is none */
} CommandLine;

/* Sets the parameters that the arguments give, but does not read the parameter file. */
bool command_line_parse(CommandLine *command, int argc, char **argv, Params *params, Failure *failure);
void print_help(void);
/* For scripts: a line for each, with tabs between its name, option, status, default and meaning. */
void print_parameters(void);

#endif
