/* Spells runs as commands for a shell. The caller frees results. */
#ifndef WHIM_HARNESS_COMMANDS_H
#define WHIM_HARNESS_COMMANDS_H

#include "harness/options.h"

/* The program with its arguments. */
char *command_of_program(const Options *options);
/* whimrun's options for a run, which also name it. */
char *command_of_setting(const Setting *setting);

/* A whimtest command that repeats a run from any directory. With a `reference`, the command runs that first
 * and compares outputs. */
char *command_to_rerun(const Options *options, const Setting *setting, const Setting *reference);

#endif
