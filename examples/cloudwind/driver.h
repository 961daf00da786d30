#ifndef CLOUDWIND_DRIVER_H
#define CLOUDWIND_DRIVER_H

int drive(int argc, char **argv);

#endif
