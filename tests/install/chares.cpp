/* The macros of the public headers, from C++. With an argument, a method throws. */
#include "doubler.h"

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>
#include <whimbrel/test.h>

static constexpr int64_t CELLS = 6;

static std::atomic<int> alive;

struct Cell {
    int born_with = 7;
    std::vector<std::string> words;
    size_t count = 0;
    double *block = nullptr;
    WhimCallback done = {};

    Cell()
    {
        alive.fetch_add(1, std::memory_order_relaxed);
    }

    ~Cell()
    {
        alive.fetch_sub(1, std::memory_order_relaxed);
    }
};

static void cell_pack(WhimPacker *packer, void *object)
{
    auto *cell = static_cast<Cell *>(object);
    whim_pack(packer, cell->words);
    whim_pack(packer, cell->done);
    whim_pack(packer, cell->count);
    whim_pack_array(packer, cell->block, cell->count);
}

WHIM_CHARE(Cell, .pack = cell_pack, .destroy = [](void *self) { free(static_cast<Cell *>(self)->block); });
WHIM_RENAMED(OldCell, Cell);
WHIM_DRIVER_VERSION(2);

WHIM_MAP(backwards)
{
    return static_cast<int>((element->size - 1 - element->index) % element->worker_count);
}

/* Not commutative. */
struct Digits {
    int64_t value, scale;
};

WHIM_REDUCER(join_digits, Digits)
{
    *into = {into->value * from->scale + from->value, into->scale * from->scale};
}

static std::string word_of(int64_t index)
{
    return std::string(20 * index, 'x');
}

struct Word {
    int side;
};

WHIM_INBOX(Cell, cell_hear, Word, .tag = 3, .key = args->side)
{
    for (int64_t i = 0; i < count; i++)
        self->words.emplace_back(static_cast<const char *>(whim_data(args[i])), whim_data_size(args[i]));
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, self->done);
}

WHIM_METHOD(Cell, cell_start, WhimCallback)
{
    self->done = *args;
    self->count = 1;
    self->block = static_cast<double *>(malloc(sizeof(double)));
    self->block[0] = 0.5;
    std::string word = word_of(whim_index(self));
    Word right = {1};
    whim_send(whim_neighbour(self, 1, 0, 0), cell_hear, Word{0}, .data = word.data(), .size = word.size());
    whim_send_bundled(whim_neighbour(self, -1, 0, 0), cell_hear, &right, .priority = -1);
    whim_expect(self, cell_hear, 3, 2);
}

WHIM_METHOD(Cell, cell_check, WhimCallback)
{
    int64_t index = whim_index(self);
    WHIM_ASSERT(self->born_with == 7 && self->count == 1 && self->block[0] == 0.5);
    WHIM_ASSERT(self->words == std::vector<std::string>{word_of((index + CELLS - 1) % CELLS), ""});
    Digits digit = {index + 1, 10};
    whim_contribute(self, &join_digits, &digit, 1, *args);
}

/* Asks the chare that is written in C. */
struct Asker {
    std::vector<WhimCallback> waiting;
};
WHIM_CHARE(Asker);

WHIM_METHOD(Asker, asker_hear, WhimReply)
{
    whim_reply(self->waiting.at(args->tag), whim_data(args), whim_data_size(args));
    whim_end(self);
}

WHIM_METHOD(Asker, asker_begin, WhimCallback)
{
    WHIM_ASSERT(self->waiting.empty());
    self->waiting.push_back(*args);
    whim_spawn(doubler_double, Question{21, whim_callback(whim_self(self), asker_hear, 0)});
}

WHIM_METHOD(Asker, asker_throw, WhimNothing) /* NOLINT(bugprone-exception-escape) */
{
    throw std::runtime_error("thrown by a method");
}

template <typename Result, typename Action> static Result result_of(Action action)
{
    WhimFuture *future = whim_future();
    action(whim_fulfil(future));
    const void *result = whim_wait(future);
    return whim_future_size(future) ? *static_cast<const Result *>(result) : Result();
}

static int drive(int argc, char **)
{
    if (argc > 1) {
        try {
            result_of<int>([](WhimCallback) { whim_spawn(asker_throw, WHIM_NOTHING); });
        } catch (const std::exception &) {
            return 0;
        }
    }
    WhimCollection cells = whim_grid_with(Cell, CELLS, 1, 1, .map = &backwards).all;
    result_of<int>([&](WhimCallback done) { whim_broadcast(cells, cell_start, done); });
    for (int64_t i = 0; i < CELLS; i++)
        result_of<int>([&](WhimCallback done) { whim_migrate(whim_at(cells, i), 0, 0, done); });
    auto digits = result_of<Digits>([&](WhimCallback done) { whim_broadcast(cells, cell_check, &done); });
    WHIM_ASSERT(digits.value == 123456);
    for (int i = 0; i < 2; i++) /* the second takes over the first one's memory */
        WHIM_ASSERT(result_of<int>([](WhimCallback done) { whim_spawn(asker_begin, done); }) == 42);
    WHIM_ASSERT(whim_local_count(whim_array_with(Cell, 100, .sparse = true)) == 0);
    return 0;
}

int main(int argc, char **argv)
{
    int status = whim_run(argc, argv, drive);
    return alive.load(std::memory_order_relaxed) == 0 ? status : 1;
}

/* What must not compile. */
struct Lookalike {
    int side;
};
struct Derived : Word {
};
template <typename Args>
constexpr bool is_sent = requires(WhimChare to, Args args) { whim_send(to, cell_hear, args); };
static_assert(is_sent<Word> && is_sent<Word *> && is_sent<const Word *>);
static_assert(!is_sent<Lookalike> && !is_sent<Lookalike *> && !is_sent<Derived> && !is_sent<Derived *>);
static_assert(!is_sent<int> && !is_sent<void *> && !is_sent<std::nullptr_t>);
template <typename Self> constexpr bool expects = requires(Self self) { whim_expect(self, cell_hear, 0, 1); };
static_assert(expects<Cell *> && !expects<Asker *> && !expects<void *>);
