#include "net/loan.h"

#include "base/buffer.h"

#include <sys/param.h>

/* For less, the receiver's answer takes longer than the copy, which is made while the question travels. */
enum { SMALLEST_AWAITED = 64 << 10 };
/* A wait in vain costs about half of what the copy does. */
enum { BYTES_PER_NANOSECOND_OF_PATIENCE = 32 };
constexpr Nanoseconds MOST_PATIENCE = 200 * MICROSECOND;

static void *start_reading(void *, const void *packet, size_t)
{
    return (void *)packet;
}

static size_t size_of(void *packet)
{
    return packet_data_size(packet);
}

static size_t read_piece(void *state, size_t offset, void *to, size_t room)
{
    Packet *packet = state;
    Loan *loan = packet->loan;
    size_t end = offset + MIN(room, packet_data_size(packet) - offset);
    size_t lent_from = loan ? MIN(MAX(loan->start, offset), end) : end;
    if (lent_from > offset)
        memcpy(to, (const char *)packet_data(packet) + offset, lent_from - offset);
    if (lent_from < end) {
        memcpy((char *)to + (lent_from - offset), (const char *)loan->data + (lent_from - loan->start),
               end - lent_from);
        loan->taken += end - lent_from;
    }
    return end - offset;
}

static void finish_reading(void *)
{
}

ucp_datatype_t loan_datatype_create(void)
{
    static const ucp_generic_dt_ops_t reader = {
        .start_pack = start_reading, .packed_size = size_of, .pack = read_piece, .finish = finish_reading};
    ucp_datatype_t datatype;
    ucx_require(ucp_dt_create_generic(&reader, NULL, &datatype), "create a datatype");
    return datatype;
}

/* Returns whether UCX took more, or finished, in time. */
static bool await_taking(Port *port, const Loan *loan, Nanoseconds patience)
{
    Nanoseconds deadline = clock_now() + patience;
    for (size_t taken = loan->taken; loan->taken == taken && !loan->over; ucp_worker_progress(port->ucp))
        if (clock_now() > deadline)
            return false;
    return true;
}

void loan_end(Port *port, Loan *loan, Packet *packet)
{
    if (loan->over)
        return;
    if (!packet->buffer_size) {
        memcpy(packet->bytes + loan->start, loan->data, packet->size - loan->start);
        packet->loan = NULL;
        return;
    }
    Nanoseconds patience =
        MIN((Nanoseconds)packet->buffer_size / BYTES_PER_NANOSECOND_OF_PATIENCE, MOST_PATIENCE);
    port->pool = NULL;
    port->arrivals = &port->early_arrivals;
    while (!loan->over) {
        if (packet->buffer_size < SMALLEST_AWAITED || !await_taking(port, loan, patience)) {
            packet->buffer = buffer_copy_of(loan->data, packet->buffer_size);
            packet->loan = NULL;
            return;
        }
    }
}
