#include "launcher/hostfile.h"

#include "launcher/options.h"
#include "launcher/require.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

static const char blanks[] = " \t\r\n", byte_order_mark[] = "\xEF\xBB\xBF";

typedef struct {
    const char *name;
    int place; /* among the file's entries */
} Mention;

typedef struct {
    const char *path;
    int line;
    char *rest;      /* of the line */
    HostEntry group; /* what its hosts inherit */
    bool in_main_group;
    HostFile file;
    int capacity;   /* of the file's entries */
    void *mentions; /* a search tree */
} Reader;

[[noreturn]] static void refuse_line(const Reader *reader, const char *wanted, const char *found)
{
    if (!*found)
        errx(USAGE_STATUS, "%s, line %d: expected %s", reader->path, reader->line, wanted);
    errx(USAGE_STATUS, "%s, line %d: expected %s, not '%s'", reader->path, reader->line, wanted, found);
}

/* Returns "" at the end of the line. */
static const char *next_word(Reader *reader, const char *separators)
{
    const char *word = strtok_r(reader->rest, separators, &reader->rest);
    return word ? word : "";
}

static long read_slots(Reader *reader)
{
    const char *word = next_word(reader, "= \t\r\n");
    int slots = options_count(word);
    if (!slots)
        refuse_line(reader, "a number from 1 to 65536", word);
    return slots;
}

/* The command runs up to the next ++option. */
static char *read_shell(Reader *reader)
{
    char *start = reader->rest + strspn(reader->rest, blanks);
    char *end = strstr(start, "++");
    reader->rest = end = end ? end : strchr(start, '\0');
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    if (end == start)
        refuse_line(reader, "a command after ++shell", "");
    return require(strndup(start, (size_t)(end - start)));
}

static void read_settings(Reader *reader, HostEntry *entry)
{
    for (const char *word; *(word = next_word(reader, "= \t\r\n"));) {
        const char *name = word + strspn(word, "+");
        if (strcmp(name, "slots") == 0 || strcmp(name, "cpus") == 0) {
            entry->slots = read_slots(reader);
        } else if (strcmp(name, "shell") == 0) {
            free(entry->shell);
            entry->shell = read_shell(reader);
        } else {
            refuse_line(reader, "slots=N, ++cpus N or ++shell COMMAND", word);
        }
    }
}

static void read_group(Reader *reader)
{
    const char *name = next_word(reader, blanks);
    if (!*name)
        refuse_line(reader, "a group name", name);
    reader->in_main_group = strcmp(name, "main") == 0;
    free(reader->group.shell);
    reader->group = (HostEntry){.slots = 1};
    read_settings(reader, &reader->group);
}

/* A leading dash would be an option to the remote shell, and a single colon is MPICH's NAME:COUNT. */
static bool is_host_name(const char *name)
{
    const char *colon = strchr(name, ':');
    if (!*name || *name == '-' || (colon && colon == strrchr(name, ':')))
        return false;
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr("-._@:%", *name))
            return false;
    return true;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Mention *)left)->name, ((const Mention *)right)->name);
}

static HostEntry *find_or_add(Reader *reader, const char *name)
{
    HostFile *file = &reader->file;
    Mention *const *known = (Mention *const *)tfind(&(Mention){.name = name}, &reader->mentions, by_name);
    if (known)
        return &file->entries[(*known)->place];
    if (file->count == reader->capacity) {
        reader->capacity = 2 * reader->capacity + 1;
        file->entries = require(reallocarray(file->entries, (size_t)reader->capacity, sizeof *file->entries));
    }
    HostEntry *entry = &file->entries[file->count];
    *entry = (HostEntry){.name = require(strdup(name))};
    Mention *first = require(malloc(sizeof *first));
    *first = (Mention){entry->name, file->count++};
    require(tsearch(first, &reader->mentions, by_name));
    return entry;
}

static void read_host(Reader *reader, const char *name)
{
    if (!is_host_name(name))
        refuse_line(reader, "a host name", name);
    HostEntry own = {.slots = reader->group.slots};
    read_settings(reader, &own);
    if (reader->in_main_group) {
        HostEntry *entry = find_or_add(reader, name);
        const char *shell = own.shell ? own.shell : reader->group.shell;
        entry->slots += own.slots;
        if (shell && !entry->shell)
            entry->shell = require(strdup(shell));
    }
    free(own.shell);
}

static void read_line(Reader *reader, char *text, size_t size)
{
    if (strlen(text) != size)
        refuse_line(reader, "ASCII or UTF-8 text", "");
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    /* Otherwise a comment would hide the hosts that follow it. */
    const char *carriage_return = strchr(text, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, blanks)])
        refuse_line(reader, "lines that end in LF or CRLF", "");
    *strchrnul(text, '#') = '\0';
    reader->rest = text;
    const char *word = next_word(reader, blanks);
    if (strcmp(word, "group") == 0)
        read_group(reader);
    else if (strcmp(word, "host") == 0)
        read_host(reader, next_word(reader, blanks));
    else if (*word)
        read_host(reader, word);
}

HostFile hostfile_read(const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        err(USAGE_STATUS, "cannot read %s", path);
    Reader reader = {.path = path, .group.slots = 1, .in_main_group = true};
    char *text = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&text, &capacity, stream)) >= 0;) {
        reader.line++;
        read_line(&reader, text, (size_t)size);
    }
    if (ferror(stream))
        err(USAGE_STATUS, "cannot read %s", path);
    fclose(stream);
    free(text);
    tdestroy(reader.mentions, free);
    free(reader.group.shell);
    if (!reader.file.count)
        errx(USAGE_STATUS, "%s names no host%s", path, reader.in_main_group ? "" : " in group main");
    return reader.file;
}

void hostfile_free(HostFile *file)
{
    for (int host = 0; host < file->count; host++) {
        free(file->entries[host].name);
        free(file->entries[host].shell);
    }
    free(file->entries);
}

void hostfile_share_ranks(HostFile *file, int rank_count)
{
    HostEntry *end = file->entries + file->count;
    long total = 0, so_far = 0;
    for (const HostEntry *entry = file->entries; entry < end; entry++)
        total += entry->slots;
    int given = 0;
    for (HostEntry *entry = file->entries; entry < end && total > 0; given += entry++->rank_count) {
        so_far += entry->slots;
        entry->first_rank = given;
        /* Rounded up, so that the first host has rank 0. */
        entry->rank_count = (int)((so_far * rank_count + total - 1) / total) - given;
    }
}
