/* Finds the programs that whimtest starts. */
#ifndef WHIM_HARNESS_PROGRAMS_H
#define WHIM_HARNESS_PROGRAMS_H

#include "launcher/command.h"

/* Absolute paths, which last as long as the process. whimrun is the one beside whimtest. */
const char *whimtest_path(void);
const char *whimrun_path(void);

/* Says why and exits, with a shell's status, unless execvp would find an executable file. */
void program_require(const char *name);
/* Never returns. Safe after fork. */
[[noreturn]] void program_become(char *const *command);

#endif
