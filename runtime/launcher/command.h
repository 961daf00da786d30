/* What whimrun and whimtest share as commands. */
#ifndef WHIM_LAUNCHER_COMMAND_H
#define WHIM_LAUNCHER_COMMAND_H

#include <stdio.h>

/* As a shell gives them. */
enum { USAGE_STATUS = 2, NOT_RUNNABLE_STATUS = 126, NOT_FOUND_STATUS = 127 };

/* These exit with USAGE_STATUS. */
[[noreturn]] void point_to_help(void);
[[noreturn, gnu::format(printf, 1, 2)]] void refuse(const char *format, ...);

/* Opens /dev/null with `flags` for each closed standard stream, whose number the next file would take. */
void fill_standard_streams(int flags);

/* Writes `word` so that any shell reads it back as one word. */
void put_quoted(FILE *stream, const char *word);

#endif
