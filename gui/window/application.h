#pragma once

/* Runs the window for this command line, and returns the exit status. */
int wl_application_run(int argc, char **argv);
