#include "checkpoint/catalogue.h"

#include <stdlib.h>

static const char *const kinds[WHIM_TABLE_COUNT] = {
    [WHIM_TABLE_TYPES] = "the type ", [WHIM_TABLE_METHODS] = "the method ", [WHIM_TABLE_MAPS] = "the map "};
static const char version_mark[] = ", version ", holding_mark[] = ", holding messages of ";

/* WHIM_DRIVER_VERSION defines a type of this name. */
static const char driver_name[] = "WhimDriver";

static int version_of(const WhimEntry *type)
{
    return type ? ((const WhimType *)type)->version : 0;
}

char *catalogue_write(const bool *is_holding)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int table = 0; out && table < WHIM_TABLE_COUNT; table++) {
        for (uint32_t label = 0; kinds[table] && label < registry_labels[table].count; label++) {
            const WhimEntry *entry = registry_labelled(table, label);
            fprintf(out, "%s%s", kinds[table], registry_label_name(table, label));
            if (table == WHIM_TABLE_TYPES)
                fprintf(out, "%s%d", version_mark, version_of(entry));
            if (table == WHIM_TABLE_METHODS && entry && is_holding[entry->number])
                fprintf(out, "%s%zu bytes", holding_mark, entry->size);
            fputc('\n', out);
        }
    }
    if (!out || ferror(out) || fclose(out) != 0)
        whim_abort("out of memory for a checkpoint's manifest");
    return text;
}

static long number_after(const char *line, const char *mark)
{
    const char *found = strstr(line, mark);
    return found ? strtol(found + strlen(mark), NULL, 10) : 0;
}

/* Anything else after the name is ignored: format 1 gave a type's size there. */
static Listing read_listing(WhimTableId table, char *line)
{
    Listing listing = {.name = line,
                       .version = (int)number_after(line, version_mark),
                       .held_size = (size_t)number_after(line, holding_mark)};
    line[strcspn(line, " ,")] = '\0';
    listing.entry = registry_named(table, line);
    return listing;
}

Catalogue catalogue_read(const char *text)
{
    Catalogue catalogue = {.text = memory_copy_text(text)};
    size_t rooms[WHIM_TABLE_COUNT] = {};
    for (char *rest = catalogue.text, *line; (line = strsep(&rest, "\n"));) {
        int table = 0;
        while (table < WHIM_TABLE_COUNT &&
               !(kinds[table] && strncmp(line, kinds[table], strlen(kinds[table])) == 0))
            table++;
        if (table == WHIM_TABLE_COUNT)
            continue;
        size_t label = catalogue.counts[table]++;
        catalogue.listings[table] =
            memory_reserve(catalogue.listings[table], &rooms[table], label + 1, sizeof(Listing));
        catalogue.listings[table][label] = read_listing(table, line + strlen(kinds[table]));
    }
    return catalogue;
}

void catalogue_close(Catalogue *catalogue)
{
    for (int table = 0; table < WHIM_TABLE_COUNT; table++)
        free(catalogue->listings[table]);
    free(catalogue->text);
}

static bool require_entry(WhimTableId table, const Listing *listing, const char *path, Status *status)
{
    return listing->entry ||
           status_fail(status, "%s needs %s%s, which this program lacks; WHIM_RENAMED gives a new name", path,
                       kinds[table], listing->name);
}

static bool require_version(const Listing *type, const char *subject, const char *path, Status *status)
{
    return type->version <= version_of(type->entry) ||
           status_fail(status, "%s holds version %d of %s, but this program reads only up to version %d",
                       path, type->version, subject, version_of(type->entry));
}

static bool require_inbox(const Listing *inbox, const char *path, Status *status)
{
    return require_entry(WHIM_TABLE_METHODS, inbox, path, status) &&
           (inbox->entry->size == inbox->held_size ||
            status_fail(status, "%s has the inbox %s in use, with arguments of %zu bytes instead of %zu",
                        path, inbox->name, inbox->held_size, inbox->entry->size));
}

int catalogue_driver_version(const Catalogue *catalogue)
{
    for (size_t label = 0; label < catalogue->counts[WHIM_TABLE_TYPES]; label++)
        if (strcmp(catalogue->listings[WHIM_TABLE_TYPES][label].name, driver_name) == 0)
            return catalogue->listings[WHIM_TABLE_TYPES][label].version;
    return 0;
}

int catalogue_own_driver_version(void)
{
    return version_of(registry_named(WHIM_TABLE_TYPES, driver_name));
}

bool catalogue_fits(const Catalogue *catalogue, const char *path, Status *status)
{
    Listing driver = {.entry = registry_named(WHIM_TABLE_TYPES, driver_name),
                      .version = catalogue_driver_version(catalogue)};
    if (!require_version(&driver, "the driver's state", path, status))
        return false;
    for (size_t label = 0; label < catalogue->counts[WHIM_TABLE_METHODS]; label++) {
        const Listing *method = &catalogue->listings[WHIM_TABLE_METHODS][label];
        if (method->held_size && !require_inbox(method, path, status))
            return false;
    }
    return true;
}

bool catalogue_fits_collection(const Catalogue *catalogue, const Blueprint *saved, bool has_state,
                               const char *path, Status *status)
{
    uint64_t id = saved->collection.id;
    const Listing *listing = &catalogue->listings[WHIM_TABLE_TYPES][saved->type];
    if (!require_entry(WHIM_TABLE_TYPES, listing, path, status))
        return false;
    if (placement_has_map(id) &&
        !require_entry(WHIM_TABLE_MAPS, &catalogue->listings[WHIM_TABLE_MAPS][placement_map_label(id)], path,
                       status))
        return false;
    const WhimType *type = (const WhimType *)listing->entry;
    bool is_read = has_state && !type->restarts_zeroed;
    if (!type->pack && (is_read || placement_is_movable(id)))
        return status_fail(status, "%s needs a pack function for the type %s", path, listing->name);
    return !is_read || require_version(listing, listing->name, path, status);
}

void catalogue_adopt(const char *text)
{
    Catalogue catalogue = catalogue_read(text);
    for (int table = 0; table < WHIM_TABLE_COUNT; table++) {
        Label *labels = memory_zeroed(catalogue.counts[table], sizeof *labels);
        for (size_t label = 0; label < catalogue.counts[table]; label++) {
            const Listing *listing = &catalogue.listings[table][label];
            labels[label] = (Label){listing->entry, listing->entry ? NULL : memory_copy_text(listing->name)};
        }
        registry_relabel(table, labels, (uint32_t)catalogue.counts[table]);
        free(labels);
    }
    catalogue_close(&catalogue);
}
