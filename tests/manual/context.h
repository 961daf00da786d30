/* What the manual's excerpts of C take for granted. test_manual.py puts it in front of each. */
#include <stdio.h>
#include <whimbrel.h>

enum { FACE_BYTES = 800 };

typedef struct {
    size_t count;
    WhimPoint *points;
} Mesh;

typedef struct {
    int64_t step, last_step;
    double *cells, *faces[6], damping;
    void *pinned;
    Mesh mesh;
    WhimStream *stream;
    WhimTimerId reminder;
} Block;

typedef struct {
    double value;
} Tile;

typedef struct {
    int64_t step;
} Edge;

typedef struct {
    int64_t step;
    WhimCallback done;
} Advance;

typedef struct {
    int distance;
} Visit;

typedef struct {
    int n;
    WhimCallback parent;
} Question;

typedef struct {
    WhimCollection blocks;
    int64_t step;
} Progress;

typedef struct Call Call;
typedef struct Node Node;
typedef struct Vertex Vertex;

WHIM_DECLARE_CHARE(Row);
WHIM_DECLARE_CHARE(Tile);
WHIM_DECLARE_METHOD(Block, block_advance, Advance);
WHIM_DECLARE_METHOD(Block, block_counted, WhimReply);
WHIM_DECLARE_METHOD(Block, block_edge, Edge);
WHIM_DECLARE_METHOD(Block, block_remind, WhimReply);
WHIM_DECLARE_METHOD(Call, call_add, WhimReply);
WHIM_DECLARE_METHOD(Call, call_begin, Question);
WHIM_DECLARE_METHOD(Node, node_advance, Advance);
WHIM_DECLARE_METHOD(Node, node_build, WhimPoint);
WHIM_DECLARE_METHOD(Vertex, vertex_visit, Visit);

extern Advance advance;
extern Block *self;
extern Edge edge;
extern Progress progress;
extern WhimCallback done;
extern WhimChare neighbour;
extern WhimCollection blocks, vertices;
extern WhimGrid tiles;
extern WhimPoint box;
extern double cells[100];
extern int n, rank, worker;
extern int64_t key, step;
extern size_t size;

WhimPackFunction progress_pack;
WhimChare beyond(Block *block, int side);
void launch_count_steps(WhimStream *stream, const int64_t *numbers, int64_t *results, size_t count);
void launch_cut_edge(WhimStream *stream, double *to, const double *from);
void launch_relax(WhimStream *stream, double *to, const double *from);
void rebuild_index(Mesh *mesh);
void relax(Block *block);
void run_100_steps(Progress *state);
void take_face(Block *block, int side, const double *face);
