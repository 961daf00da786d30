/* The protocol between whimrun and a rank. It runs over a stream socket that the rank inherits, so both
 * ends are on one host and no port is open.
 *
 *     rank:     JOIN, any number of GATHERs, LEAVE; again, if the rank is a script of several programs
 *     whimrun:  once every rank has sent its nth GATHER, sends all of them to each rank, in rank order
 *
 * A rank that exits between JOIN and LEAVE has deserted the others, whatever its status. */
#ifndef WHIM_BASE_CONTROL_H
#define WHIM_BASE_CONTROL_H

#include <stdint.h>

/* The environment that whimrun gives each rank. */
#define CONTROL_FD_VARIABLE "WHIM_CONTROL_FD"
#define RANK_VARIABLE "WHIM_RANK"
#define RANK_COUNT_VARIABLE "WHIM_RANKS"
#define THREADS_VARIABLE "WHIM_THREADS"
#define TRANSPORT_VARIABLE "WHIM_TRANSPORT" /* auto, shm or tcp */
#define CHAOS_VARIABLE "WHIM_CHAOS"         /* a decimal 64-bit seed; unset means no chaos */

enum { CONTROL_VERSION = 1, CONTROL_LARGEST_PAYLOAD = 1 << 26 };

typedef enum { CONTROL_JOIN = 1, CONTROL_GATHER, CONTROL_LEAVE } ControlKind;

/* Followed by `size` bytes of payload. */
typedef struct {
    uint16_t version;
    uint16_t kind;
    uint32_t size;
} ControlHeader;

#endif
