/* whimgrav: gravitational N-body simulations on the Whimbrel runtime. */
#include "sim/driver.h"
#include "sim/param_file.h"
#include "tools/tools.h"

#include <signal.h>
#include <stdio.h>

static bool obey(const CommandLine *command, Params *params, Failure *failure)
{
    if (command->wants_help) {
        print_help();
        printf("\nTools, each with its own --help:\n");
        print_tools(tools);
        return true;
    }
    if (command->wants_parameters) {
        print_parameters();
        return true;
    }
    if (command->wants_version) {
        printf("whimgrav %s\n", PACKAGE_VERSION);
        return true;
    }
    return (!command->param_path || param_file_read(params, command->param_path, failure)) &&
           simulate(command, params, failure);
}

static bool dispatch(int argc, char **argv, Failure *failure)
{
    const Tool *tool = argc > 1 ? tool_named(tools, argv[1]) : nullptr;
    if (tool)
        return tool->main(argc - 1, argv + 1, failure);
    Params *params = params_create();
    CommandLine command;
    bool ok = command_line_parse(&command, argc, argv, params, failure) && obey(&command, params, failure);
    params_destroy(params);
    return ok;
}

static int drive(int argc, char **argv)
{
    Failure failure = {""};
    bool ok = dispatch(argc, argv, &failure);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = FAIL(&failure, "cannot write to the standard output");
    if (!ok)
        fprintf(stderr, "whimgrav: %s\n", failure.text);
    return ok ? 0 : 1;
}

int main(int argc, char **argv)
{
    /* Past a limit on file size, a write should fail with a message, not kill the process. */
    signal(SIGXFSZ, SIG_IGN);
    whim_take_gpu_options(&argc, argv);
    return whim_run(argc, argv, drive);
}
