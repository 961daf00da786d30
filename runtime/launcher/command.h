/* What whimrun and whimtest share as commands. */
#ifndef WHIM_LAUNCHER_COMMAND_H
#define WHIM_LAUNCHER_COMMAND_H

enum { USAGE_STATUS = 2 };

/* These exit with USAGE_STATUS. */
[[noreturn]] void point_to_help(void);
[[noreturn, gnu::format(printf, 1, 2)]] void refuse(const char *format, ...);

/* Opens /dev/null with `flags` for each closed standard stream, whose number the next file would take. */
void fill_standard_streams(int flags);

#endif
