/* One worker's lines in the report of a stall. Each layer says what it waits for. */
#ifndef WHIM_CORE_STALL_NOTES_H
#define WHIM_CORE_STALL_NOTES_H

#include <stdio.h>

typedef struct StallNotes {
    FILE *out;
    int worker;
    size_t lines; /* of the current kind */
} StallNotes;

/* Adds a line. Only the first few of a kind are written. */
[[gnu::format(printf, 2, 3)]] void stall_note(StallNotes *notes, const char *format, ...);
void stall_notes_end_kind(StallNotes *notes);

#endif
