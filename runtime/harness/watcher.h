/* whimrun removes what a rank leaves running, but says nothing. To make it a failure, each rank runs under
 * a watcher: whimtest WATCHER_OPTION FD PROGRAM ARGUMENT... */
#ifndef WHIM_HARNESS_WATCHER_H
#define WHIM_HARNESS_WATCHER_H

#define WATCHER_OPTION "--watch-rank"

/* Takes the words from FD on. Runs the program, writes a line to FD for each process that outlives it, and
 * ends the way it did. */
int watcher_main(char **words);

#endif
