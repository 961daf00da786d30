#include "harness/text.h"

#include "launcher/command.h"
#include "launcher/require.h"

#include <libxml/chvalid.h>
#include <libxml/xmlstring.h>
#include <stdarg.h>
#include <string.h>

FILE *text_begin(TextBuilder *builder)
{
    builder->stream = require(open_memstream(&builder->text, &builder->size));
    return builder->stream;
}

char *text_end(TextBuilder *builder)
{
    require_success(fclose(builder->stream));
    return builder->text;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require(size < 0 ? NULL : text);
}

/* The length of the printable character that `bytes` start with, or 0. */
static size_t printable_length(const char *bytes, size_t size)
{
    /* libxml2 decodes overlong forms and stray continuation bytes too. U+0080 to U+009F are controls. */
    static const int least_code[] = {[1] = ' ', 0xA0, 0x800, 0x10000};
    const xmlChar *start = (const xmlChar *)bytes;
    int length = size < 4 ? (int)size : 4;
    int code = xmlGetUTF8Char(start, &length);
    bool starts_well = *start < 0x7F || *start >= 0xC0;
    return starts_well && xmlIsCharQ(code) && code >= least_code[length] ? (size_t)length : 0;
}

char *text_from_bytes(const char *bytes, size_t size)
{
    TextBuilder builder;
    FILE *stream = text_begin(&builder);
    for (size_t at = 0; at < size;) {
        size_t length = bytes[at] == '\n' || bytes[at] == '\t' ? 1 : printable_length(bytes + at, size - at);
        if (length)
            fwrite(bytes + at, 1, length, stream);
        else
            fprintf(stream, "\\x%02x", (unsigned char)bytes[at++]);
        at += length;
    }
    return text_end(&builder);
}

static bool is_printable(const char *word)
{
    for (size_t left = strlen(word), length; left > 0; word += length, left -= length) {
        length = printable_length(word, left);
        if (!length)
            return false;
    }
    return true;
}

/* Octal, because shells disagree on where a hexadecimal escape ends. */
static void put_dollar_quoted(FILE *stream, const char *word)
{
    fputs("$'", stream);
    for (; *word; word++)
        if (printable_length(word, 1) && !strchr("'\\", *word))
            fputc(*word, stream);
        else
            fprintf(stream, "\\%03o", (unsigned char)*word);
    fputc('\'', stream);
}

void text_put_shell_word(FILE *stream, const char *word)
{
    if (is_printable(word))
        put_quoted(stream, word);
    else
        put_dollar_quoted(stream, word);
}
