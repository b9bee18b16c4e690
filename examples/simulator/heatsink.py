"""A heat sink of straight aluminium fins in a fan's draught, for gpreg's --exec.

Each line of standard input is a design, and each line of standard output its reply.
"""

import json
import math
import sys

POWER = 60.0  # W
AIR = 25.0  # degrees C
WIDTH, DEPTH, BASE = 0.08, 0.08, 0.004  # of the plate, in m
CONDUCTIVITY, DENSITY = 200.0, 2700.0  # of aluminium, in SI units
FAN_PRESSURE = 15.0  # Pa


def simulate(fins: float, height: float, thickness: float) -> dict[str, float]:
    """Takes millimetres, and gives degrees C, grams and millimetres."""
    height, thickness = height / 1000, thickness / 1000
    gap = (WIDTH - fins * thickness) / (fins - 1)
    if gap <= 0:  # NaN ranks last
        return {"temperature": math.nan, "mass": math.nan, "gap": gap * 1000}

    # The fan's pressure goes on laminar friction and on the air's speed.
    friction = 12 * 1.8e-5 * DEPTH / gap**2
    speed = (math.sqrt(friction**2 + 2 * 1.2 * FAN_PRESSURE) - friction) / 1.2
    transfer = max(3.9 * math.sqrt(speed / DEPTH), 0.1 / gap)  # W/(m^2 K)

    # A tall, thin fin is cooler at its tip, and the air warms on its way through.
    reach = height * math.sqrt(2 * transfer / (CONDUCTIVITY * thickness))
    conductance = transfer * 2 * fins * height * DEPTH * math.tanh(reach) / reach
    flow = 1.2 * 1005 * speed * gap * height * (fins - 1)  # W/K
    return {
        "temperature": AIR + POWER / (flow * -math.expm1(-conductance / flow)),
        "mass": 1000 * DENSITY * DEPTH * (WIDTH * BASE + fins * height * thickness),
        "gap": gap * 1000,
    }


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(simulate(**json.loads(line))), flush=True)
