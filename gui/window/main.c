#include "application.h"

int main(int argc, char **argv)
{
    return wl_application_run(argc, argv);
}
