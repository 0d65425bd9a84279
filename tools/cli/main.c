/* The stillframe command. */
#include "tools/cli/commands/help.h"

#include <signal.h>

static const command *const commands[] = {
    &demo_command,    &import_command, &simulate_command, &info_command,
    &cast_command,    &sight_command,  &overlap_command,  &sweep_command,
    &nearest_command, &pick_command,   &render_command,   &viewshed_command,
    &diff_command,    &verify_command, &export_command,   NULL,
};

static const command *find_command(const char *name)
{
    for (const command *const *each = commands; *each; each++) {
        if (strcmp((*each)->name, name) == 0)
            return *each;
    }
    fail_usage("\"%s\" is no command; see stillframe --help", name);
}

int main(int argc, const char **argv)
{
    if (argc < 2) {
        print_overview(commands, stderr);
        return EXIT_USAGE;
    }
    tidy_up_when_interrupted();
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */

    const char *word = argv[1];
    bool wants_help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
    if (wants_help && argc > 2)
        run_command(find_command(argv[2]), 2, (const char *[]){argv[2], "--help", NULL});
    else if (wants_help)
        print_overview(commands, stdout);
    else if (strcmp(word, "--version") == 0)
        printf("stillframe %s (%s)\n", STILLFRAME_VERSION, still_isa());
    else if (strcmp(word, "--manual") == 0)
        print_manual(commands);
    else
        run_command(find_command(word), argc - 1, argv + 1);

    output standard = output_open("-", false);
    output_close(&standard);
    return 0;
}
