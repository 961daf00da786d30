#define PRECISE
#include "math/power.h"

void power_form_compute(PowerForm *form)
{
    enum { DIRECTIONS = 2584 };
    const double golden_angle = M_PI * (3 - sqrt(5));
    double sums[TERMS][PARTNERS] = {0};
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        double z = (2.0 * direction + 1) / DIRECTIONS - 1, ring = sqrt(1 - z * z);
        double unit[3] = {ring * cos(golden_angle * direction), ring * sin(golden_angle * direction), z};
        double field[TERMS];
        inverse_distance_derivatives(unit, field);
        for (int k = 0; k <= ORDER; k++) {
            for (int place = 0; place <= 2 * k; place++) {
                int index = k * k + place;
                for (int partner = 0; has_partner(k, place, partner); partner++) {
                    double share = (double)((partner ? 2 : 1) * (2 * k + 1)) / DIRECTIONS;
                    sums[index][partner] += share * field[index] * field[index + 2 * partner];
                }
            }
        }
    }
    for (int index = 0; index < TERMS; index++)
        for (int partner = 0; partner < PARTNERS; partner++)
            form->weight[index][partner] = (float)sums[index][partner];
}
