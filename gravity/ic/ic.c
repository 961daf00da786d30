/* whimgrav ic: hands over to one kind of initial conditions. */
#include "ic/generator.h"

#include <stdio.h>
#include <string.h>

static const Tool kinds[] = {
    {"plummer", "a star cluster in equilibrium", plummer_main},
    {"uniform", "random points in a sphere or a cube", uniform_main},
    {"merger", "two disc galaxies about to collide", merger_main},
    {"zeldovich", "a periodic box of the early universe", zeldovich_main},
    {"collapse", "a cold sphere of gas about to fall in", collapse_main},
    {"tube", "a shock tube", tube_main},
    {"blast", "a point explosion in cold gas", blast_main},
    {},
};

bool ic_main(int argc, char **argv, Failure *failure)
{
    const char *word = argc > 1 ? argv[1] : "";
    const Tool *kind = tool_named(kinds, word);
    if (kind)
        return kind->main(argc - 1, argv + 1, failure);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        printf("Usage: whimgrav ic KIND -o FILE [OPTION ...]\n\n"
               "Writes initial conditions. Each kind has its own --help.\n\n");
        print_tools(kinds);
        return true;
    }
    failure_set(failure, "the word after ic is '%s', but must be one of:", word);
    for (kind = kinds; kind->name; kind++)
        failure_append(failure, " %s", kind->name);
    return false;
}
