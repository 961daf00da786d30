/* The parameter table, parameter files and the command line. */
#include "sim_suites.h"

#include "sim/command_line.h"
#include "sim/param_file.h"

#include <stdlib.h>

static Params *params;
static Failure failure;

static void create_params(void)
{
    params = params_create();
}

static void destroy_params(void)
{
    params_destroy(params);
}

static bool parse(const char *text)
{
    char *copy = strdup(text);
    bool ok = param_file_parse(params, "a.param", copy, strlen(text), &failure);
    free(copy);
    return ok;
}

START_TEST(names_and_options_are_unique)
{
    for (const ParamSpec *spec = param_table; spec < param_table + param_table_size; spec++) {
        ck_assert_ptr_eq(param_named(spec->name), spec);
        ck_assert(!spec->option || param_with_option(spec->option) == spec);
        ck_assert(spec->support < PARAM_PINNED || spec->fallback);
    }
}

static const char *const same_files[] = {
    "nSteps = 100\nachOutName = my run\nbDoublePos = 1\ndDelta = 0.5\n",
    "nSteps=100\r\nachOutName=my run\r\n\r\nbDoublePos=1\r\ndDelta=.5",
    "nSteps = 100\rachOutName = my run\rbDoublePos = 1\rdDelta = 0.5\r",
    "\xEF\xBB\xBFnSteps = 1e2\nachOutName = \"my run\"\nbDoublePos = true\ndDelta = 5E-1\n",
    "  # a = b\n\tNSTEPS\t= 100.0 # c\n achoutname = 'my run' # d\nbdoublepos = On\nddelta = \"+0.5\"  \n",
    "nSteps\u00a0= 100\nachOutName =\u00a0my run\u00a0\n\u00a0bDoublePos = yes\ndDelta = 0.5\n",
    "nSteps = 100; # a\nachOutName = \u201cmy run\u201d\nbDoublePos = 1 // b\ndDelta = 0.5 /* c */\n",
    "nSteps = 3\nnSteps = 100\nachOutName = my run   # the last one wins\nbDoublePos = 2\ndDelta = 0.5\n",
};

START_TEST(spellings_agree)
{
    ck_assert_msg(parse(same_files[_i]), "%s", failure.text);
    ck_assert_double_eq(params_number(params, "nSteps"), 100);
    ck_assert_str_eq(params_get(params, "achOutName")->text, "my run");
    ck_assert_double_eq(params_number(params, "bDoublePos"), 1);
    ck_assert_double_eq(params_number(params, "dDelta"), 0.5);
    ck_assert(params_given(params, "dDelta") && !params_given(params, "dEta"));
}

static const struct {
    const char *text, *message;
} bad_files[] = {
    {"\r\n# two\r\nnStep = 3\r\n", "a.param:3: unknown parameter 'nStep'; did you mean nSteps?"},
    {"theta = 0.5", "did you mean dTheta?"},
    {"dp = 1", "did you mean bDoublePos?"},
    {"dDelta = 1/3", "dDelta is '1/3'"},
    {"dDelta = 0,5", "dDelta is '0,5', but must be a number"},
    {"dDelta = -1", "0 or more"},
    {"dDelta = nan", "dDelta is 'nan'"},
    {"dHubble0 = 1e999", "dHubble0 is '1e999'"},
    {"nSteps = 1.5", "whole number"},
    {"nSteps = 1 000", "whole number"},
    {"nSteps =", "nSteps is ''"},
    {"achInFile = # none", "a file name"},
    {"bDoGas = maybe", "true or false"},
    {"nSteps 5 # = 6", "expected 'name = value'"},
    {"achInFile = \"a", "closing quote"},
    {"achInFile = \"a\" b", "after its closing quote"},
    {"\xFF\xFEn", "UTF-16"},
};

START_TEST(bad_files_are_explained)
{
    ck_assert(!parse(bad_files[_i].text));
    ASSERT_HOLDS(failure.text, bad_files[_i].message);
}

START_TEST(only_near_misses_get_a_suggestion)
{
    ck_assert_str_eq(param_resembling("iOutIntreval")->name, "iOutInterval");
    ck_assert_ptr_null(param_resembling("resolution"));
}

START_TEST(all_pinned_parameters_are_named_together)
{
    ck_assert(parse("bPeriodic = 0\nbDoGravity = true\nbKDK = 0\n") &&
              params_check_pinned(params, PARAM_PINNED, &failure));
    ck_assert(parse("bDoSelfGravity = 0\nbStarForm = 1\n") &&
              !params_check_pinned(params, PARAM_PINNED, &failure));
    ASSERT_HOLDS(failure.text, "bDoSelfGravity = 0 (runs without self-gravity), bStarForm = 1");
}

START_TEST(the_command_line_overrides_the_file)
{
    char *argv[] = {"whimgrav", "-n", "7",        "+dp",          "-epsacc",
                    "-Lambda",  "-1", "dEta=0.5", "--device=gpu", "runs/x=1.param"};
    CommandLine command;
    ck_assert_msg(command_line_parse(&command, LENGTH(argv), argv, params, &failure), "%s", failure.text);
    ck_assert_int_eq(command.device, DEVICE_GPU);
    ck_assert_str_eq(command.param_path, "runs/x=1.param");
    ck_assert(parse("nSteps = 1\ndEta = 1\nbEpsAccStep = 1\ndDelta = 2\n"));
    ck_assert_double_eq(params_number(params, "nSteps"), 7);
    ck_assert_double_eq(params_number(params, "dEta"), 0.5);
    ck_assert_double_eq(params_number(params, "dDelta"), 2);
    ck_assert(params_flag(params, "bDoublePos") && !params_flag(params, "bEpsAccStep"));
}

static const struct {
    char *words[3];
    const char *message;
} bad_commands[] = {
    {{"a.param", "+dp", "-n"}, "-n needs a value"},
    {{"-dp", "1", "a.param"}, "+flag or -flag"},
    {{"+p4", "a.param", "+dp"}, "whimrun +p4"},
    {{"--nSteps", "4", "a.param"}, "write nSteps=VALUE"},
    {{"-zzz", "4", "a.param"}, "unknown option -zzz"},
    {{"+balancer", "GreedyLB", "a.param"}, "leave it out"},
    {{"+setcpuaffinity", "+dp", "a.param"}, "whimrun +setcpuaffinity"},
};

START_TEST(bad_commands_are_explained)
{
    char *const *words = bad_commands[_i].words;
    char *argv[] = {"whimgrav", words[0], words[1], words[2]};
    CommandLine command;
    ck_assert(!command_line_parse(&command, LENGTH(argv), argv, params, &failure));
    ASSERT_HOLDS(failure.text, bad_commands[_i].message);
}

TCase *params_tests(void)
{
    TCase *tests = tcase_create("params");
    tcase_add_checked_fixture(tests, create_params, destroy_params);
    tcase_add_test(tests, names_and_options_are_unique);
    tcase_add_loop_test(tests, spellings_agree, 0, LENGTH(same_files));
    tcase_add_loop_test(tests, bad_files_are_explained, 0, LENGTH(bad_files));
    tcase_add_test(tests, only_near_misses_get_a_suggestion);
    tcase_add_test(tests, all_pinned_parameters_are_named_together);
    tcase_add_test(tests, the_command_line_overrides_the_file);
    tcase_add_loop_test(tests, bad_commands_are_explained, 0, LENGTH(bad_commands));
    return tests;
}
