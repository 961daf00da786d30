/* Carries many byte streams, and messages, over a remote shell's two pipes. Both ends are alike. Each
 * channel has its own window, so one that nobody reads holds back no other, nor the heartbeat. */
#ifndef WHIM_LAUNCHER_TUNNEL_H
#define WHIM_LAUNCHER_TUNNEL_H

#include <event2/event.h>

typedef struct Tunnel Tunnel;

typedef enum { TUNNEL_CLOSED, TUNNEL_SILENT, TUNNEL_GARBLED } TunnelFault;

typedef struct {
    /* Returns whether the message made sense. `bytes` lasts for the call. */
    bool (*message)(void *context, int kind, int subject, const char *bytes, size_t size);
    /* The tunnel has hung up. TUNNEL_SILENT comes when the timeout is over, even after a hang-up. */
    void (*fault)(void *context, TunnelFault fault);
    void (*channel_closed)(void *context);
    void *context;
} TunnelHandlers;

/* Takes over both descriptors. */
Tunnel *tunnel_create(struct event_base *loop, int in_fd, int out_fd, int channel_count, int timeout_seconds,
                      TunnelHandlers handlers);
void tunnel_destroy(Tunnel *tunnel);

/* Takes over a non-blocking descriptor. What arrives on the channel is written to it, and if `is_source`
 * what it yields is sent. The end of a source closes the channel on both sides. */
void tunnel_attach(Tunnel *tunnel, int channel, int fd, bool is_source);
/* Sends what the source holds now, whatever the window. */
void tunnel_drain(Tunnel *tunnel, int channel);
/* `kind` is not negative. Does nothing after a hang-up. */
void tunnel_send(Tunnel *tunnel, int kind, int subject, const void *bytes, size_t size);
/* Closes the pipes. Each channel closes once it has written what had arrived. */
void tunnel_hang_up(Tunnel *tunnel);

bool tunnel_channel_is_open(const Tunnel *tunnel, int channel);

#endif
