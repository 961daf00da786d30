/* Numbers as lines of text of one width, so that a value's place in a file follows from its index. */
#ifndef GRAVITY_IO_DECIMAL_H
#define GRAVITY_IO_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

enum { DECIMAL_LINE_SIZE = 16 };

/* Like "% .8e\n" without the final NUL, and many times faster. The nine digits read back as the same float.
 * The value must be finite. */
void decimal_line(float value, char line[DECIMAL_LINE_SIZE]);

/* The size of a line that holds any number up to `largest`. */
size_t whole_line_size(uint64_t largest);
/* Pads on the left with blanks. */
void whole_line(uint64_t value, char *line, size_t size);

#endif
