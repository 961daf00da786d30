#include "launcher/rendezvous.h"

#include "base/control.h"
#include "launcher/require.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdio.h>

enum { NO_RANK = -1 };

typedef enum { MEMBER_STARTING, MEMBER_WORKING, MEMBER_GATHERING, MEMBER_LEFT } MemberState;

typedef struct {
    Rendezvous *rendezvous;
    MemberState state;
    bool exited;
    struct event *readable;
    struct evbuffer *inbox;
    struct evbuffer *offer; /* the GATHER frame, while MEMBER_GATHERING */
    /* Only writes, and ignores errors: a dead rank is noticed when it is reaped. */
    struct bufferevent *outbox;
} Member;

struct Rendezvous {
    struct event_base *loop;
    RendezvousBroken broken;
    void *context;
    int gathering;
    struct timeval join_time;
    struct event *join_deadline;
    int rank_count;
    Member members[];
};

static int rank_of(const Member *member)
{
    return (int)(member - member->rendezvous->members);
}

static bool is_joined(const Member *member)
{
    return member->state == MEMBER_WORKING || member->state == MEMBER_GATHERING;
}

/* Members need a rank that never left for its messages, and one that did only for an all-gather. A job in
 * which nobody joins, such as `whimrun -n 2 hostname`, needs no one. */
static void check_for_deserters(const Rendezvous *rendezvous)
{
    int deserter = NO_RANK;
    bool anyone_waits = false;
    for (int rank = 0; rank < rendezvous->rank_count; rank++) {
        const Member *member = &rendezvous->members[rank];
        if (!member->exited)
            anyone_waits |= is_joined(member);
        else if (member->state != MEMBER_LEFT || rendezvous->gathering)
            deserter = rank;
    }
    if (deserter != NO_RANK && anyone_waits)
        rendezvous->broken(rendezvous->context, deserter,
                           "exited with status 0 while other ranks still waited for it");
}

static void on_join_deadline(evutil_socket_t, short, void *argument)
{
    enum { MOST_NAMED = 16 };
    const Rendezvous *rendezvous = argument;
    char others[256] = "", offence[512];
    int first = NO_RANK, missing = 0;
    for (int rank = 0, length = 0; rank < rendezvous->rank_count; rank++) {
        if (is_joined(&rendezvous->members[rank]))
            continue;
        if (++missing == 1)
            first = rank;
        else if (missing <= MOST_NAMED)
            length += sprintf(others + length, missing == 2 ? "; also missing: %d" : ", %d", rank);
    }
    if (!missing || !rendezvous->gathering)
        return;
    snprintf(offence, sizeof offence,
             "did not call whim_run within %d s of the first rank (--join-timeout)%s%s",
             (int)rendezvous->join_time.tv_sec, others, missing > MOST_NAMED ? " and more" : "");
    rendezvous->broken(rendezvous->context, first, offence);
}

static void finish_gather(Rendezvous *rendezvous)
{
    evtimer_del(rendezvous->join_deadline);
    struct evbuffer *offers = require(evbuffer_new());
    for (int rank = 0; rank < rendezvous->rank_count; rank++)
        require_success(evbuffer_add_buffer(offers, rendezvous->members[rank].offer));
    /* Shared by reference, because copies would grow with the square of the ranks. */
    for (int rank = 0; rank < rendezvous->rank_count; rank++) {
        Member *member = &rendezvous->members[rank];
        require_success(evbuffer_add_buffer_reference(bufferevent_get_output(member->outbox), offers));
        member->state = MEMBER_WORKING;
    }
    evbuffer_free(offers);
    rendezvous->gathering = 0;
}

static bool is_in_turn(const Member *member, const ControlHeader *header)
{
    if (header->version != CONTROL_VERSION)
        return false;
    if (header->kind == CONTROL_GATHER)
        return member->state == MEMBER_WORKING && header->size <= CONTROL_LARGEST_PAYLOAD;
    if (header->kind == CONTROL_JOIN)
        return !is_joined(member) && header->size == 0;
    return header->kind == CONTROL_LEAVE && member->state == MEMBER_WORKING && header->size == 0;
}

/* Returns whether there was a whole frame to take. */
static bool take_frame(Member *member)
{
    Rendezvous *rendezvous = member->rendezvous;
    ControlHeader header;
    if (evbuffer_copyout(member->inbox, &header, sizeof header) != sizeof header)
        return false;
    if (!is_in_turn(member, &header)) {
        event_del(member->readable);
        rendezvous->broken(rendezvous->context, rank_of(member),
                           "broke the start-up protocol; was it built with another version of Whimbrel?");
        return false;
    }
    size_t size = sizeof header + header.size;
    if (evbuffer_get_length(member->inbox) < size)
        return false;

    if (header.kind == CONTROL_GATHER) {
        evbuffer_remove_buffer(member->inbox, member->offer, size);
        member->state = MEMBER_GATHERING;
        if (++rendezvous->gathering == rendezvous->rank_count)
            finish_gather(rendezvous);
    } else {
        evbuffer_drain(member->inbox, size);
        member->state = header.kind == CONTROL_JOIN ? MEMBER_WORKING : MEMBER_LEFT;
        if (header.kind == CONTROL_JOIN && !evtimer_pending(rendezvous->join_deadline, NULL))
            require_success(evtimer_add(rendezvous->join_deadline, &rendezvous->join_time));
    }
    return true;
}

/* Returns whether anything came. */
static bool receive(Member *member)
{
    if (!event_pending(member->readable, EV_READ, NULL))
        return false;
    int size = evbuffer_read(member->inbox, event_get_fd(member->readable), -1);
    if (size == 0 || (size < 0 && errno != EAGAIN))
        event_del(member->readable);
    while (take_frame(member))
        continue;
    return size > 0;
}

static void on_readable(evutil_socket_t, short, void *argument)
{
    Member *member = argument;
    receive(member);
    check_for_deserters(member->rendezvous);
}

Rendezvous *rendezvous_create(struct event_base *loop, int rank_count, int join_seconds,
                              RendezvousBroken broken, void *context)
{
    Rendezvous *rendezvous = require(calloc(1, sizeof *rendezvous + (size_t)rank_count * sizeof(Member)));
    rendezvous->loop = loop;
    rendezvous->broken = broken;
    rendezvous->context = context;
    rendezvous->join_time.tv_sec = join_seconds;
    rendezvous->join_deadline = require(evtimer_new(loop, on_join_deadline, rendezvous));
    rendezvous->rank_count = rank_count;
    return rendezvous;
}

void rendezvous_destroy(Rendezvous *rendezvous)
{
    for (int rank = 0; rank < rendezvous->rank_count; rank++) {
        Member *member = &rendezvous->members[rank];
        event_free(member->readable);
        evbuffer_free(member->inbox);
        evbuffer_free(member->offer);
        bufferevent_free(member->outbox);
    }
    event_free(rendezvous->join_deadline);
    free(rendezvous);
}

void rendezvous_add_rank(Rendezvous *rendezvous, int rank, int fd)
{
    Member *member = &rendezvous->members[rank];
    *member = (Member){
        .rendezvous = rendezvous,
        .readable = require(event_new(rendezvous->loop, fd, EV_READ | EV_PERSIST, on_readable, member)),
        .inbox = require(evbuffer_new()),
        .offer = require(evbuffer_new()),
        .outbox = require(bufferevent_socket_new(rendezvous->loop, fd, BEV_OPT_CLOSE_ON_FREE)),
    };
    require_success(event_add(member->readable, NULL));
}

bool rendezvous_has_left(Rendezvous *rendezvous, int rank)
{
    Member *member = &rendezvous->members[rank];
    while (receive(member))
        continue;
    return member->state == MEMBER_LEFT;
}

void rendezvous_note_exit(Rendezvous *rendezvous, int rank)
{
    /* The others may have left too, unheard as yet; then nobody waits. */
    if (!rendezvous_has_left(rendezvous, rank))
        for (int other = 0; other < rendezvous->rank_count; other++)
            rendezvous_has_left(rendezvous, other);
    rendezvous->members[rank].exited = true;
    check_for_deserters(rendezvous);
}
