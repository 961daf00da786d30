#include "image/plane.h"

#include "io/memory.h"
#include "math/portable.h"

#include <math.h>
#include <png.h>

enum { COLOURS = 256 };

/* From night through violet and amber to white, growing lighter all the way. */
static const double stops[][3] = {{3, 4, 14},     {22, 24, 72},    {72, 42, 128},  {156, 62, 132},
                                  {228, 108, 92}, {252, 186, 104}, {255, 252, 238}};

static void mix_palette(png_byte palette[COLOURS][3])
{
    constexpr int last_stop = sizeof stops / sizeof *stops - 1;
    for (int colour = 0; colour < COLOURS; colour++) {
        double place = (double)colour * last_stop / (COLOURS - 1);
        int stop = LESSER((int)place, last_stop - 1);
        for (int channel = 0; channel < 3; channel++)
            palette[colour][channel] = (png_byte)lround(
                stops[stop][channel] + (place - stop) * (stops[stop + 1][channel] - stops[stop][channel]));
    }
}

Scale plane_scale(Plane plane, double decades)
{
    float low = INFINITY;
    float high = 0;
    for (size_t i = 0; i < plane.side * plane.side; i++) {
        low = LESSER(low, plane.values[i]);
        high = GREATER(high, plane.values[i]);
    }
    return (Scale){fmax(low, high * pow(10, -decades)), high};
}

typedef struct {
    Plane plane;
    float per_low, per_doubling;
    png_byte *pixels;
} Painting;

static void paint_row(void *context, size_t row)
{
    const Painting *painting = context;
    size_t side = painting->plane.side;
    for (size_t i = row * side; i < (row + 1) * side; i++) {
        float ratio = painting->plane.values[i] * painting->per_low;
        float colour = ratio > 1 ? log2f(ratio) * painting->per_doubling : 0;
        painting->pixels[i] = (png_byte)LESSER(colour, COLOURS - 1);
    }
}

bool plane_save_png(Plane plane, Scale scale, const char *path, Failure *failure)
{
    Painting painting = {plane, .pixels = allocate(plane.side * plane.side, 1)};
    if (scale.high > scale.low) {
        painting.per_low = (float)(1 / scale.low);
        painting.per_doubling = (float)(COLOURS / log2(scale.high / scale.low));
        whim_parallel_for(plane.side, paint_row, &painting);
    }
    png_byte palette[COLOURS][3];
    mix_palette(palette);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)plane.side,
                       .height = (png_uint_32)plane.side,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = COLOURS};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *bytes = allocate(size, 1);
    bool ok = png_image_write_to_memory(&image, bytes, &size, false, painting.pixels, 0, palette)
                  ? file_save(path, bytes, size, failure)
                  : FAIL(failure, "%s: %s", path, image.message);
    free(bytes);
    free(painting.pixels);
    return ok;
}
