/* Names the transports that UCX has chosen, for the report of a stall. */
#ifndef WHIM_NET_TRANSPORTS_H
#define WHIM_NET_TRANSPORTS_H

#include "net/port.h"

typedef struct {
    char text[256];
} TransportNames;

/* Such as ", over tcp/eth0 and rc_mlx5/mlx5_0:1"; empty if the port has no way to the rank yet. */
TransportNames transports_to(const Port *port, int rank);

#endif
