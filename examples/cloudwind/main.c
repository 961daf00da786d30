/* A cloud in a wind: the Euler equations with passive scalars on a 3D array of blocks, which exchange their
 * faces on the CPU or between GPUs. See README.md: whimrun -n 2 ./cloudwind --cells 256x64x64 */
#include "driver.h"

#include <whimbrel.h>

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
