/* whimgrav's subcommands. Each runs in the driver, with its own name as argv[0]. */
#ifndef GRAVITY_TOOLS_TOOLS_H
#define GRAVITY_TOOLS_TOOLS_H

#include "io/failure.h"

typedef bool ToolMain(int argc, char **argv, Failure *failure);

/* A table of these ends with one that has no name. */
typedef struct {
    const char *name, *purpose;
    ToolMain *main;
} Tool;

extern const Tool tools[];

/* NULL if there is none. */
const Tool *tool_named(const Tool *table, const char *name);
void print_tools(const Tool *table);

ToolMain ic_main, info_main, convert_main, image_main;
ToolMain halos_main;

#endif
