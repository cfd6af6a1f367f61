"""What OpenSHMEM programs build against. Usage: interface_test.py BUILD_DIRECTORY [TESTS...]"""

import itertools
import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import jobs

HERE = Path(__file__).resolve().parent
COMPAT = jobs.COMPAT

# The specification's tables of types, written apart from the header's.
AMO = "int,long,longlong,uint,ulong,ulonglong,int32,int64,uint32,uint64,size,ptrdiff"
RMA = f"{AMO},float,double,longdouble,char,schar,short,uchar,ushort,int8,int16,uint8,uint16"
BITWISE = "uint,ulong,ulonglong,int32,int64,uint32,uint64"
OLD = "short,int,long,longlong"
# <a,b> stands for each of its words.
CALLS = f"""
shmem_<init,init_thread,query_thread,finalize,global_exit,my_pe,n_pes,ptr,pcontrol>
shmem_<pe,addr>_accessible shmem_info_get_<version,name>
shmem_<malloc,malloc_with_hints,calloc,align,realloc,free>
shmem_team_<my_pe,n_pes,get_config,translate_pe,split_strided,split_2d,destroy,create_ctx,sync>
shmem_ctx_<create,destroy,get_team> shmem<,_ctx>_<fence,quiet>
shmem<,_ctx>_<{RMA}>_<p,g,put,get,iput,iget,put_nbi,get_nbi,put_signal,put_signal_nbi>
shmem<,_ctx>_<put,get><8,16,32,64,128,mem><,_nbi> shmem<,_ctx>_<iput,iget><8,16,32,64,128>
shmem<,_ctx>_put<8,16,32,64,128,mem>_signal<,_nbi> shmem_signal_<fetch,wait_until>
shmem<,_ctx>_<{AMO},float,double>_atomic_<set,fetch,swap,fetch_nbi,swap_nbi>
shmem<,_ctx>_<{AMO}>_atomic_<inc,add> shmem<,_ctx>_<{BITWISE}>_atomic_<and,or,xor>
shmem<,_ctx>_<{AMO}>_atomic_<compare_swap,fetch_inc,fetch_add><,_nbi>
shmem<,_ctx>_<{BITWISE}>_atomic_fetch_<and,or,xor><,_nbi>
shmem_<{AMO},short,ushort>_<wait_until,test>
shmem_<{AMO}>_<wait_until,test>_<all,any,some><,_vector>
shmem_<barrier,sync><,_all> shmem_<set,test,clear>_lock
shmem_<{RMA}>_<broadcast,collect,fcollect,alltoall,alltoalls>
shmem_<broadcast,collect,fcollect,alltoall,alltoalls><mem,32,64>
shmem_<{RMA}>_<max,min>_reduce shmem_<{RMA},complexf,complexd>_<sum,prod>_reduce
shmem_<{BITWISE},uchar,ushort,int8,int16,uint8,uint16,size>_<and,or,xor>_reduce
shmem_<{OLD}>_<and,or,xor>_to_all shmem_<{OLD},float,double,longdouble>_<max,min,sum,prod>_to_all
shmem_<complexf,complexd>_<sum,prod>_to_all
shmem_<int,long,longlong>_<cswap,inc,finc,add,fadd> shmem_<{OLD}>_wait shmem_wait<,_until>
shmem_<int,long,longlong,float,double>_<fetch,set,swap>
start_pes _my_pe _num_pes sh<malloc,memalign,realloc,free>
shmem_<set,clear>_cache<,_line>_inv shmem_udcflush<,_line>
"""


def expand(pattern):
    choices = [part.split(",") for part in re.split("[<>]", pattern)]
    return {"".join(parts) for parts in itertools.product(*choices)}


class Names(unittest.TestCase):
    def test_every_call_is_declared_and_defined_with_its_profiling_name(self):
        wanted = set().union(*map(expand, CALLS.split()))
        self.assertGreater(len(wanted), 1500)
        wanted |= {"p" + name for name in wanted}
        symbols = jobs.output_of(["nm", "-D", "--defined-only", COMPAT / "lib/libshmem.so"])
        self.assertEqual(wanted - set(symbols.split()), set())
        header = jobs.output_of(["cc", "-E", "-std=c99", COMPAT / "include/pshmem.h"])
        self.assertEqual(wanted - set(re.findall(r"\w+", header)), set())


class Commands(unittest.TestCase):
    STRICT = ("-Wall", "-Wextra", "-Werror")

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.program = self.folder / "program"

    def build(self, compiler, *arguments):
        jobs.output_of([COMPAT / "bin" / compiler, *self.STRICT, *arguments, "-o", self.program])

    def output(self, pes):
        return jobs.output_of([COMPAT / "bin/oshrun", "-n", pes, self.program])

    def test_what_scripts_for_other_libraries_pass(self):
        jobs.output_of([COMPAT / "bin/oshcc", "-v"])
        options = ["--allow-run-as-root", "--oversubscribe", "-np", 2]
        self.assertEqual(jobs.output_of([COMPAT / "bin/oshrun", *options, "echo"]), "\n\n")

    def test_c11_generic_calls(self):
        self.build("oshcc", "-std=c11", "-pedantic", HERE / "generics.c")
        self.assertEqual(self.output(3), "7 of 7\n" * 3)

    def test_an_old_program_in_c_and_in_cxx(self):
        for command in [
            ["oshcc", "-std=gnu89"],
            ["oshc++", "-std=c++98", "-x", "c++"],
            ["oshcc", "-no-pie"],
        ]:
            self.build(*command, HERE / "old_style.c")
            self.assertEqual(self.output(5), "10 1.25\n")

    def test_a_profiling_tool(self):
        self.build("oshcc", HERE / "profiled.c")
        self.assertEqual(self.output(1), "42\n")

    def test_a_build_line_for_another_library(self):
        library = COMPAT / "lib"
        flags = [f"-I{COMPAT}/include", f"-L{library}", "-loshmem", f"-Wl,-rpath,{library}"]
        jobs.output_of(["cc", HERE / "old_style.c", *flags, "-o", self.program])
        self.assertEqual(self.output(2), "1 0.5\n")

    def test_cxx_has_c_s_complex_functions(self):
        source = self.folder / "complex.cpp"
        source.write_text("#include <complex.h>\nint main() { return int(creal(0.0)); }\n")
        self.build("oshc++", source)
        self.assertEqual(self.output(1), "")

    def test_another_library_s_header_does_not_win(self):
        (self.folder / "mpp").mkdir()
        (self.folder / "mpp/shmem.h").write_text("#error\n")
        self.build("oshcc", f"-I{self.folder}", HERE / "old_style.c")
        self.assertEqual(self.output(2), "1 0.5\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
