#include "core/stall_notes.h"

#include "base/layout.h"

#include <stdarg.h>

enum { MOST_LINES_OF_A_KIND = 8 };

static void begin_line(const StallNotes *notes)
{
    fprintf(notes->out, "whimbrel: rank %d worker %d: ", layout.rank, notes->worker);
}

void stall_note(StallNotes *notes, const char *format, ...)
{
    if (++notes->lines > MOST_LINES_OF_A_KIND)
        return;
    begin_line(notes);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(notes->out, format, arguments);
    va_end(arguments);
    fputc('\n', notes->out);
}

void stall_notes_end_kind(StallNotes *notes)
{
    if (notes->lines > MOST_LINES_OF_A_KIND) {
        begin_line(notes);
        fprintf(notes->out, "and %zu more like that\n", notes->lines - MOST_LINES_OF_A_KIND);
    }
    notes->lines = 0;
}
