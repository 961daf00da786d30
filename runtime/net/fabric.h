/* A process's share of the network: the UCX context and a port for each worker. */
#ifndef WHIM_NET_FABRIC_H
#define WHIM_NET_FABRIC_H

#include "net/handshake.h"
#include "net/port.h"

typedef struct Fabric Fabric;

/* Both are collective, and run while no worker does. */
Fabric *fabric_open(Bootstrap *bootstrap, Transport transport, const Agreement *agreement);
void fabric_close(Fabric *fabric, Bootstrap *bootstrap);

Port *fabric_port(const Fabric *fabric, int worker);
/* A BootstrapProgress for when the workers have stopped. */
bool fabric_progress(void *fabric);

#endif
