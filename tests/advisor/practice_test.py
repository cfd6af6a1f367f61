"""The practice programs of examples/serial: what they print, and their whole pattern tables.

Usage: practice_test.py PATH_TO_TALLY [TESTS...]
`Output` runs the programs that were built in the folder TALLY_TEST_EXAMPLES.
"""

import math
import os
import subprocess
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import support
from expectations import patterns

SOURCES = support.ROOT / "examples/serial"


def start(program, *arguments):
    path = Path(os.environ["TALLY_TEST_EXAMPLES"]) / f"serial_{program}"
    return subprocess.run(
        [path, *arguments], capture_output=True, text=True, timeout=600, check=False
    )


class Output(support.Case):
    def values(self, program, size):
        done = start(program, str(size))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}

    def assert_close(self, value, expected, tolerance):
        self.assertAlmostEqual(value, float(expected), delta=tolerance * abs(expected))

    def test_pi_has_the_error_of_the_midpoint_rule(self):
        self.assertEqual(self.values("pi", 1), {"steps": 1, "pi": 3.2})
        # By Euler and Maclaurin, the next term is of the order of steps^-6.
        for steps in (100, 1000):
            self.assert_close(self.values("pi", steps)["pi"], math.pi + 1 / (12 * steps**2), 1e-13)

    def test_pi_trials_match_exact_fractions(self):
        for steps in (1, 37):
            values = self.values("pi_trials", steps)
            self.assertEqual(list(values), ["steps", *(f"pi_{trial}" for trial in range(10))])
            for trial in range(10):
                points = ((i + Fraction(2 * trial + 1, 20)) / steps for i in range(steps))
                expected = sum(4 / (1 + x * x) for x in points) / steps
                self.assert_close(values[f"pi_{trial}"], expected, 1e-14)

    def test_heat_settles_to_the_solution_of_the_difference_equations(self):
        for n in (3, 12, 21):
            angle = math.pi / (n - 1)
            decay = math.acosh(2 - math.cos(angle))
            down = [math.sinh(decay * (n - 1 - i)) / math.sinh(decay * (n - 1)) for i in range(n)]
            across = [math.sin(angle * j) for j in range(n)]
            values = self.values("heat", n)
            self.assert_close(values["centre"], down[n // 2] * across[n // 2], 1e-5)
            self.assert_close(values["mean"], sum(down) * sum(across) / n**2, 1e-5)

    def test_heat_stops_at_the_first_small_change(self):
        # The one inner point of three by three changes by 0.24 * 0.04^(step - 1).
        self.assertEqual(
            self.values("heat", 3)["steps"], 1 + math.ceil(math.log(1e-8 / 0.24, 0.04))
        )

    def test_transposed_spmv_matches_a_dense_product(self):
        for n in (1, 23):
            matrix = [[Fraction(0)] * n for _ in range(n)]
            for i in range(n):
                weights = range(1, 25 - i % 17)
                for m, weight in enumerate(weights):
                    matrix[i][abs(i + (-1) ** i * m * m) % n] += Fraction(weight, sum(weights))
            columns = [[float(entry) for entry in column] for column in zip(*matrix, strict=True)]
            x = [1.0] * n
            for _ in range(200):
                x = [math.fsum(a * b for a, b in zip(column, x, strict=True)) for column in columns]
            values = self.values("transposed_spmv", n)
            self.assert_close(values["total"], n, 1e-12)
            self.assert_close(values["mean_node"], sum(i * x[i] for i in range(n)) / n, 1e-12)
            self.assert_close(values["largest"], max(x), 1e-12)

    def test_hydro_conserves_energy_and_symmetry(self):
        for side in (2, 7, 16):
            values = self.values("hydro", side)
            total = values["internal_energy"] + values["kinetic_energy"]
            self.assert_close(total, 0.25 + 1e-4, 1e-12)
            self.assert_close(values["momentum_x"], values["momentum_y"], 1e-10)

    def test_hydro_follows_sedovs_blast_wave(self):
        front, radius, kinetic = sedov_blast(energy=1, time=0.5)
        self.assertLess(front, 1, "the wave must not have reached the far walls")
        values = self.values("hydro", 32)
        self.assert_close(values["wave_radius"], radius, 0.03)
        self.assert_close(values["kinetic_energy"], kinetic / 4, 0.1)

    def test_bad_arguments_are_refused(self):
        wrong = [[""], ["0"], ["-5"], ["ten"], ["12x"], ["2.5"], ["9" * 30], ["10", "10"]]
        for program in ("pi", "heat", "transposed_spmv", "hydro", "pi_trials"):
            for arguments in wrong:
                with self.subTest(program=program, arguments=arguments):
                    done = start(program, *arguments)
                    self.assertEqual((done.returncode, done.stdout), (2, ""))
                    self.assertRegex(done.stderr, rf"\Ausage: {program} .* whole number .*\n\Z")


def sedov_blast(energy, time, gamma=1.4, steps=20000):
    """The self-similar cylindrical blast in cold gas of density 1, integrated in from its front.

    Returns the front's radius, the mean radius weighted by kinetic energy, and that energy.
    """
    # Speed, density and pressure behind a strong shock of radius 1 and speed 1.
    u, rho, p = 2 / (gamma + 1), (gamma + 1) / (gamma - 1), 2 / (gamma + 1)
    kinetic = internal = moment = 0
    dr = 1 / steps
    for k in range(steps, 0, -1):
        r = k * dr
        ring = 2 * math.pi * r * dr
        kinetic += rho * u * u / 2 * ring
        moment += r * rho * u * u / 2 * ring
        internal += p / (gamma - 1) * ring
        if r > 0.4:  # further in there is next to no gas, and the pressure is level
            lag = u - r
            du = (rho * u * lag - 2 * p + gamma * p * u / r) / (rho * lag * lag - gamma * p)
            u, rho, p = (
                u - du * dr,
                rho + rho * (du + u / r) / lag * dr,
                p - rho * (u - lag * du) * dr,
            )
    # The front is at R with speed R / 2t, so the energy is the integral times R^4 / 4t^2.
    front = (4 * energy * time**2 / (kinetic + internal)) ** 0.25
    return front, front * moment / kinetic, energy * kinetic / (kinetic + internal)


class Tables(support.Case):
    """Each function's loops in order, as `verdict | pattern: names | ...`, all model-labelled."""

    def check(self, files, table):
        found = defaultdict(list)
        for loop in self.advise(*(SOURCES / name for name in files))["loops"]:
            found[loop["function"]].append(loop)
        counts = {function: len(rows) for function, rows in table.items()}
        self.assertEqual({function: len(loops) for function, loops in found.items()}, counts)
        for function, rows in table.items():
            for number, (row, loop) in enumerate(zip(rows, found[function], strict=True)):
                verdict, *cells = row.split(" | ")
                expected = {
                    name: pattern
                    for pattern, names in (cell.split(": ") for cell in cells)
                    for name in names.split()
                }
                with self.subTest(function=function, loop=number):
                    self.assertEqual(loop["parallel"], verdict, loop["reasons"])
                    self.assertEqual(patterns(loop), expected, loop["reasons"])

    def test_pi(self):
        table = {"midpoint_rule": ["yes | scalar(+): sum | private: i x | read: steps width"]}
        self.check(["pi.c"], table)

    def test_pi_trials(self):
        table = {
            "run_trials": [
                "yes | forall: estimate | private: i shift sum trial x | read: steps width",
                "yes | scalar(+): sum | private: i x | read: shift steps width",
                "no | private: trial | read: estimate",
            ]
        }
        self.check(["pi_trials/main.c", "pi_trials/integrand.c"], table)

    def test_heat(self):
        table = {
            "initialize": [
                "yes | forall: grid | private: i j | read: n",
                "yes | forall: grid | private: j | read: i n",
                "yes | forall: grid | private: j | read: n",
            ],
            "diffuse": [
                "yes | forall: next | scalar(max): change | private: around difference i j"
                " | read: n old",
                "yes | forall: next | scalar(max): change | private: around difference j"
                " | read: i n old",
            ],
            "mean": ["yes | scalar(+): sum | private: k | read: grid n"],
            "main": [
                "no | recurrence: change grid next | scalar(+): steps | private: spare | read: n"
            ],
        }
        self.check(["heat.c"], table)

    def test_transposed_spmv(self):
        table = {
            "lay_out_rows": ["no | recurrence: a->row_start | private: i | read: a->rows"],
            # Its rows are apart only because row_start never decreases.
            "fill_rows": [
                "unknown | recurrence: a->column a->value | private: direction first i links m"
                " | read: a->row_start a->rows",
                "yes | forall: a->column a->value | private: m"
                " | read: a->rows direction first i links",
            ],
            "multiply_transposed": [
                "yes | forall: y | private: j | read: a->rows",
                "yes | sparse(+): y | private: i k"
                " | read: a->column a->row_start a->rows a->value x",
                "yes | sparse(+): y | private: k | read: a->column a->row_start a->value i x",
            ],
            "report": [
                "yes | scalar(+): moment total | scalar(max): largest | private: i | read: n x"
            ],
            "walk": [
                "yes | forall: x | private: i | read: a->rows",
                "no | recurrence: x y | private: i step"
                " | read: a->column a->row_start a->rows a->value",
                "yes | forall: x | private: i | read: a->rows y",
            ],
        }
        self.check(["transposed_spmv.c"], table)

    def test_hydro(self):
        table = {
            "build_mesh": [
                "yes | forall: mesh->x mesh->y | private: i j | read: side",
                "yes | forall: mesh->x mesh->y | private: j | read: i side",
                "yes | forall: mesh->corner_node | private: e first lower_left"
                " | read: mesh->elements side",
                "yes | sparse(+): mesh->node_mass | private: k"
                " | read: mesh->corner_node mesh->element_mass mesh->elements",
            ],
            "ignite": [
                "yes | forall: mesh->energy | scalar(+): total | private: e r row"
                " | read: mesh->element_mass mesh->elements side",
                "yes | forall: mesh->energy | private: e | read: mesh->elements total",
            ],
            "time_step": [
                "yes | scalar(min): step | private: e | read: mesh->elements mesh->stable_step"
            ],
            "apply_walls": [
                "yes | forall: mesh->fy | private: j | read: row side",
                "yes | forall: mesh->fx | private: first i | read: row side",
            ],
            "move_nodes": [
                "yes | forall: mesh->mean_vx mesh->mean_vy mesh->vx mesh->vy mesh->x mesh->y"
                " | private: dvx dvy n | read: dt mesh->fx mesh->fy mesh->node_mass mesh->nodes"
            ],
            "update_energy": [
                "yes | forall: mesh->energy | private: e k n power"
                " | read: dt mesh->corner_fx mesh->corner_fy mesh->corner_node mesh->element_mass"
                " mesh->elements mesh->mean_vx mesh->mean_vy",
                "yes | scalar(+): power | private: k n"
                " | read: e mesh->corner_fx mesh->corner_fy mesh->corner_node mesh->mean_vx"
                " mesh->mean_vy",
            ],
            "simulate": [
                "no | recurrence: mesh->corner_fx mesh->corner_fy mesh->energy mesh->fx mesh->fy"
                " mesh->mean_vx mesh->mean_vy mesh->stable_step mesh->vx mesh->vy mesh->x mesh->y"
                " remaining | scalar(+): steps | private: dt"
                " | read: corner_u corner_v gauss_point gauss_weight mesh->corner_node"
                " mesh->element_mass mesh->elements mesh->node_mass mesh->nodes side"
            ],
            "report": [
                "yes | scalar(+): internal | private: e"
                " | read: mesh->element_mass mesh->elements mesh->energy",
                "yes | scalar(+): kinetic moment momentum_x momentum_y | private: energy n speed"
                " | read: mesh->node_mass mesh->nodes mesh->vx mesh->vy mesh->x mesh->y",
            ],
            "gather": ["yes | forall: corners | private: c | read: field nodes"],
            "dot": ["yes | scalar(+): sum | private: c | read: a b"],
            "shape_gradients": [
                "yes | forall: ddu ddv | private: c | read: corner_u corner_v u v",
                "yes | forall: ddx ddy | private: c | read: ddu ddv jacobian xu xv yu yv",
            ],
            "element_forces": [
                "yes | forall: fx fy | private: c",
                "yes | sparse(+): fx fy | scalar(max): fastest_rate"
                " | private: c compression ddx ddy mass q rate strain_xx strain_xy strain_yy"
                " stress_xx stress_xy stress_yy viscosity width"
                " | read: corner_u corner_v gauss_point gauss_weight mesh->element_mass"
                " pressure_per_density sound_speed vx vy x y",
                "yes | forall: fx fy | private: c"
                " | read: ddx ddy mass stress_xx stress_xy stress_yy",
            ],
            "compute_forces": [
                "yes | forall: mesh->fx mesh->fy | private: n | read: mesh->nodes",
                "yes | sparse(+): mesh->fx mesh->fy"
                " | forall: mesh->corner_fx mesh->corner_fy mesh->stable_step"
                " | private: c e first fx fy n"
                " | read: corner_u corner_v gauss_point gauss_weight mesh->corner_node"
                " mesh->element_mass mesh->elements mesh->energy mesh->vx mesh->vy mesh->x mesh->y",
                "yes | sparse(+): mesh->fx mesh->fy | forall: mesh->corner_fx mesh->corner_fy"
                " | private: c n | read: first fx fy mesh->corner_node",
            ],
        }
        self.check(["hydro/main.c", "hydro/forces.c"], table)


if __name__ == "__main__":
    support.main()
