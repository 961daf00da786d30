#include "net/transports.h"

#include "base/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>

static void add_name(TransportNames *names, const char *name)
{
    size_t length = strlen(names->text);
    if (!strstr(names->text, name))
        snprintf(names->text + length, sizeof names->text - length, "%s%s", length ? " and " : ", over ",
                 name);
}

/* Before version 1.14 UCX has no query for this, only lines such as "#  lane[0]:  2:posix/memory.0 md[2]
 * ...". */
static void add_lanes(TransportNames *names, ucp_ep_h endpoint)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    ucp_ep_print_info(endpoint, out);
    if (fclose(out) != 0)
        return;
    for (const char *lane = text; (lane = strstr(lane, "lane[")); lane++) {
        char name[64];
        if (sscanf(lane, "lane[%*[0-9]]: %*[0-9]:%63s", name) != 1)
            continue;
        char *path_number = strrchr(name, '.');
        if (path_number)
            *path_number = '\0';
        add_name(names, name);
    }
    free(text);
}

TransportNames transports_to(const Port *port, int rank)
{
    TransportNames names = {""};
    for (Place place = {rank, 0}; place.worker < layout.worker_count && !*names.text; place.worker++) {
        ucp_ep_h endpoint = port_endpoint(port, place_number(place));
        if (endpoint)
            add_lanes(&names, endpoint);
    }
    return names;
}
