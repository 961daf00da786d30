#include "harness/junit.h"

#include "harness/text.h"
#include "launcher/require.h"

#include <libxml/tree.h>

struct Junit {
    const char *path, *program;
    FILE *file;
    xmlDoc *document;
    xmlNode *suite;
    double seconds;
};

static xmlNode *add_element(xmlNode *parent, const char *name, const char *text)
{
    return require(xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST text));
}

static void set_attribute(xmlNode *element, const char *name, const char *value)
{
    require(xmlNewProp(element, BAD_CAST name, BAD_CAST value));
}

static void set_number(xmlNode *element, const char *name, double number, int decimals)
{
    char *text = text_format("%.*f", decimals, number);
    set_attribute(element, name, text);
    free(text);
}

static xmlNode *add_case(Junit *junit, const char *name, double seconds)
{
    xmlNode *element = add_element(junit->suite, "testcase", NULL);
    set_attribute(element, "classname", junit->program);
    set_attribute(element, "name", name);
    set_number(element, "time", seconds, 3);
    junit->seconds += seconds;
    return element;
}

Junit *junit_begin(const char *path, const char *program)
{
    FILE *file = fopen(path, "we");
    if (!file)
        err(USAGE_STATUS, "cannot write %s", path);
    Junit *junit = require(malloc(sizeof *junit));
    *junit = (Junit){path, program, file, .document = require(xmlNewDoc(BAD_CAST "1.0"))};
    xmlNode *root = require(xmlNewNode(NULL, BAD_CAST "testsuites"));
    xmlDocSetRootElement(junit->document, root);
    junit->suite = add_element(root, "testsuite", NULL);
    set_attribute(junit->suite, "name", program);
    return junit;
}

void junit_add(Junit *junit, const Result *result)
{
    xmlNode *element = add_case(junit, result->name, result->seconds);
    if (result->verdict != PASSED)
        set_attribute(
            add_element(element, result->verdict == FAILED ? "failure" : "skipped", result->details),
            "message", result->reason);
    if (result->out)
        add_element(element, "system-out", result->out);
    if (result->err)
        add_element(element, "system-err", result->err);
}

/* Through memory, because libxml2 would report a full disk in words of its own. */
static bool save(const Junit *junit)
{
    xmlChar *bytes;
    int size;
    xmlDocDumpFormatMemoryEnc(junit->document, &bytes, &size, "UTF-8", 1);
    bool written = fwrite(require(bytes), (size_t)size, 1, junit->file) == 1;
    written &= fclose(junit->file) == 0;
    if (!written)
        warn("cannot write %s", junit->path);
    xmlFree(bytes);
    return written;
}

bool junit_end(Junit *junit, const size_t tally[VERDICT_COUNT], const char *why_stopped)
{
    /* Otherwise an interrupted suite would read as one that passed. */
    size_t errors = why_stopped != NULL;
    if (why_stopped)
        set_attribute(add_element(add_case(junit, "remaining runs", 0), "error", NULL), "message",
                      why_stopped);
    set_number(junit->suite, "tests", tally[PASSED] + tally[FAILED] + tally[SKIPPED] + errors, 0);
    set_number(junit->suite, "failures", tally[FAILED], 0);
    set_number(junit->suite, "errors", errors, 0);
    set_number(junit->suite, "skipped", tally[SKIPPED], 0);
    set_number(junit->suite, "time", junit->seconds, 3);
    bool saved = save(junit);
    xmlFreeDoc(junit->document);
    free(junit);
    return saved;
}
