/* whimrun LAYOUT tests/bench/feature NAME N exercises one feature. Without arguments it lists them. */
#include "features.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int drive(int argc, char **argv)
{
    const Feature *tables[] = {message_features, collective_features, element_features, event_features};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        for (const Feature *feature = tables[i]; feature->name; feature++) {
            if (argc == 1) {
                printf("%s\t%lld\t%d\t%s\n", feature->name, (long long)feature->usual_size,
                       feature->memory == FLAT, feature->job);
            } else if (argc == 3 && strcmp(argv[1], feature->name) == 0) {
                int64_t n = strtoll(argv[2], nullptr, 10);
                WHIM_ASSERTF(n > 0, "'%s' is no size", argv[2]);
                feature->run(n);
                return 0;
            }
        }
    }
    if (argc > 1)
        whim_abort("give a feature and a size, or nothing for a list of the features");
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
