#include "tools/tools.h"

#include <stdio.h>
#include <string.h>

const Tool tools[] = {
    {"ic", "writes initial conditions", ic_main},
    {"halos", "finds friends-of-friends halos and their mass function", halos_main},
    {"info", "describes a snapshot, and checks every particle", info_main},
    {"convert", "rewrites a snapshot in another format", convert_main},
    {"image", "draws the projected density as a PNG", image_main},
    {NULL, NULL, NULL},
};

const Tool *tool_named(const Tool *table, const char *name)
{
    for (const Tool *tool = table; tool->name; tool++)
        if (strcmp(tool->name, name) == 0)
            return tool;
    return NULL;
}

void print_tools(const Tool *table)
{
    for (const Tool *tool = table; tool->name; tool++)
        printf("  %-10s %s\n", tool->name, tool->purpose);
}
