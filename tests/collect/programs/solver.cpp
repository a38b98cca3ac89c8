#include "burn.h"

namespace physics
{
template <typename Real> struct Solver {
    OUT_OF_LINE void relax(Real seconds);
};

template <typename Real> void Solver<Real>::relax(Real seconds)
{
    burn(seconds);
}
} // namespace physics

int main()
{
    physics::Solver<double>().relax(0.3);
    return 0;
}
