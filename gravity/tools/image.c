/* whimgrav image: draws a snapshot's projected density. */
#include "image/plane.h"
#include "tools/options.h"
#include "tools/tools.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    View view;
    const char *path;
    uint64_t side;
    double neighbours, decades, high;
} Picture;

static bool finish_picture(const Picture *picture, Plane masses, Failure *failure)
{
    const View *view = &picture->view;
    double density_unit = view->largest_mass * pow((double)picture->side / view->width, 2);
    Scale scale = plane_scale(masses, picture->decades);
    if (scale.high == 0)
        return FAIL(failure, "%s: has no mass within this --centre, --width and --depth", view->source->path);
    if (picture->high > 0) {
        scale.high = picture->high / density_unit;
        scale.low = scale.high * pow(10, -picture->decades);
    }
    if (!plane_save_png(masses, scale, picture->path, failure))
        return false;
    printf("Wrote %s: width %.6g about %.6g,%.6g,%.6g; surface density %.4g to %.4g\n", picture->path,
           view->width, view->centre[0], view->centre[1], view->centre[2], scale.low * density_unit,
           scale.high * density_unit);
    return true;
}

static bool draw(Picture *picture, Failure *failure)
{
    View *view = &picture->view;
    if (!view_complete(view, failure))
        return false;
    if (view->largest_mass == 0)
        return FAIL(failure, "%s: has no mass to show", view->source->path);
    if (!isnormal((double)picture->side / view->width))
        return FAIL(failure, "a width of %g cannot be drawn; give another --width", view->width);
    Plane masses = plane_create(picture->side);
    Plane counts = plane_create(picture->side);
    bool ok = plane_project(view, masses, counts, failure);
    if (ok && picture->neighbours > 0)
        plane_smooth(masses, counts, picture->neighbours);
    ok = ok && finish_picture(picture, masses, failure);
    free(masses.values);
    free(counts.values);
    return ok;
}

bool image_main(int argc, char **argv, Failure *failure)
{
    SnapshotSource source;
    Picture picture = {.view = {&source, .centre = {NAN, NAN, NAN}, .depth = INFINITY},
                       .side = 1024,
                       .neighbours = 16,
                       .decades = 4};
    View *view = &picture.view;
    int family = FAMILY_COUNT;
    int axis = 2;
    bool overwrites = false;
    const Option options[] = {
        {"-o", "FILE", "the picture to write (default SNAPSHOT.png)", .text = &picture.path},
        {"--size", "PIXELS", "along each side (default 1024)", .count = &picture.side, .least = 2,
         .most = 8192},
        {"--family", "gas|dark|star|all", "the particles to show (default all)", .choice = &family},
        {"--axis", "x|y|z", "the line of sight (default z)", .choice = &axis},
        {"--centre", "X,Y,Z", "the middle of the view (default: of the particles)", .point = view->centre},
        {"--width", "LENGTH", "of the view (default: the box, or the bulk of the particles)",
         .number = &view->width, .above_least = true, .most = INFINITY},
        {"--depth", "LENGTH", "show only a slab this thick", .number = &view->depth, .above_least = true,
         .most = INFINITY},
        {"--smooth", "N", "spread each mass over about N neighbours; 0 for none (default 16)",
         .number = &picture.neighbours, .most = 1e6},
        {"--peak", "DENSITY", "the surface density that is white (default: the highest)",
         .number = &picture.high, .above_least = true, .most = INFINITY},
        {"--decades", "D", "the most that the colours span (default 4)", .number = &picture.decades,
         .least = 0.01, .most = 20},
        {"--overwrite", nullptr, "replace the picture if it exists", .flag = &overwrites},
        {},
    };
    const Usage usage = {"image",
                         "SNAPSHOT [OPTION ...]",
                         "Draws the projected density as a PNG, in colours that follow its logarithm.\n",
                         .options = options,
                         .least_operands = 1,
                         .most_operands = 1};
    Arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments, failure))
        return false;
    if (arguments.helped)
        return true;
    if (!snapshot_open(&source, arguments.operands[0], failure))
        return false;
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s.png", source.path);
    picture.path = picture.path ? picture.path : path;
    view->ids = family < FAMILY_COUNT ? family_span(&source.header, (Family)family)
                                      : (Span){0, snapshot_count(&source.header)};
    if (view->ids.count == 0)
        return FAIL(failure, "%s: has no %s%sparticles", source.path,
                    family < FAMILY_COUNT ? family_names[family] : "", family < FAMILY_COUNT ? " " : "");
    /* From the side, z is up. */
    view->axes[0] = axis == 0;
    view->axes[1] = axis == 2 ? 1 : 2;
    view->axes[2] = axis;
    return check_output(picture.path, source.path, overwrites, failure) &&
           draft_probe(picture.path, failure) && draw(&picture, failure);
}
