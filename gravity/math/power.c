#include "math/power.h"

void power_form_compute(PowerForm *form)
{
    enum { DIRECTIONS = 2584 };
    const double golden_angle = M_PI * (3 - sqrt(5));
    *form = (PowerForm){0};
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        double z = (2.0 * direction + 1) / DIRECTIONS - 1, ring = sqrt(1 - z * z);
        float unit[3] = {(float)(ring * cos(golden_angle * direction)),
                         (float)(ring * sin(golden_angle * direction)), (float)z};
        float field[TERMS];
        inverse_distance_derivatives(unit, field);
        for (int k = 0; k <= ORDER; k++) {
            for (int place = 0; place <= 2 * k; place++) {
                int index = k * k + place;
                for (int partner = 0; has_partner(k, place, partner); partner++) {
                    float share = (float)((partner ? 2 : 1) * (2 * k + 1)) / DIRECTIONS;
                    form->weight[index][partner] += share * field[index] * field[index + 2 * partner];
                }
            }
        }
    }
}
