"""The peers of bench/advisor/tuned.py. Usage: by_hand_test.py PATH_TO_TALLY [TESTS...]"""

import sys

import support

sys.path.insert(0, str(support.ROOT / "bench/advisor"))
import tuned

SIZES = {"pi": 10001, "pi_trials": 1001, "heat": 12, "transposed_spmv": 701, "hydro": 7}


class Patches(support.Case):
    def test_every_practice_program_has_one(self):
        self.assertCountEqual(tuned.PROGRAMS, [path.stem for path in tuned.PRACTICE.iterdir()])

    def test_each_applies_and_prints_the_serial_values(self):
        for program in tuned.PROGRAMS:
            with self.subTest(program):
                size = str(SIZES[program])
                files = tuned.sources(program, tuned.PRACTICE)
                expected = tuned.output_of(tuned.build("cc", files, self.folder / "serial"), size)
                files = tuned.hand_written(program, self.folder / program)
                self.assertTrue(any("#pragma omp parallel" in file.read_text() for file in files))
                parallel = tuned.build("cc", files, self.folder / "parallel")
                for threads in "1", "2", "5":
                    # Spinning at a barrier is slow on a machine that runs other tests.
                    printed = tuned.output_of(
                        parallel, size, OMP_NUM_THREADS=threads, OMP_WAIT_POLICY="passive"
                    )
                    self.assertTrue(tuned.agree(printed, expected), (threads, printed, expected))

    def test_other_values_do_not_agree(self):
        for printed in "", "a 1.000001", "a nan", "b 1", "a 1 a 1":
            self.assertFalse(tuned.agree(printed, "a 1"), printed)


if __name__ == "__main__":
    support.main()
