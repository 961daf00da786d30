/* Lists the inboxes of this process, for the report of a stall. */
#ifndef WHIM_INBOX_ROSTER_H
#define WHIM_INBOX_ROSTER_H

#include "inbox/join.h"

void roster_add(Inboxes *inboxes);
void roster_remove(Inboxes *inboxes);

#endif
