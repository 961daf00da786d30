#include "sim/precision.h"

/* These are calibrated on Ewald sums; doc/cosmology.md explains them. */
Outlook outlook_for(double period, double total_mass, uint64_t count)
{
    if (period == 0)
        return (Outlook){};
    double box_pull = total_mass / (period * period);
    double neighbour_pull = box_pull / cbrt((double)GREATER(count, 1));
    return (Outlook){.least_grade = least_grade_for(period),
                     .least_acceleration = (float)(0.01 * neighbour_pull),
                     .least_potential = (float)(total_mass / period),
                     .rounding = (float)fmax(1.25e-6 * box_pull, 1e-4 * neighbour_pull),
                     .leniency = 1.6F};
}

/* The margin keeps a run from swinging between the grades, which would repeat evaluations. */
void outlook_revise(Outlook *outlook, double period, const Kick *kick, const Tally *tally)
{
    uint64_t margin = is_raised(outlook) ? 2 : 1;
    if (tally->faint > tally->active / (margin * ACTIVE_PER_MISJUDGED))
        outlook->least_grade = GRADE_PRECISE;
    else if (kick->active_rung == 0)
        outlook->least_grade = least_grade_for(period);
}
