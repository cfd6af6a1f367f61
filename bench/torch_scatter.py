"""Times tally::scatter_add beside PyTorch's deterministic index_add_, on the same tensors.

Usage: torch_scatter.py PATH_TO_libbench_torch_bridge.so
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

try:
    import torch
except ImportError:
    print("PyTorch benchmarks skipped: torch is not installed")
    sys.exit(0)

SIZE = 2**26
ROUNDS = 11
BAR = 1 / 3


def seconds(work: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def contest(bridge: ctypes.CDLL, power: int, name: str, values: torch.Tensor) -> bool:
    """Prints one row, and returns whether the two results agree."""
    targets = torch.randint(2**power, (SIZE,), device="cuda")
    ours = torch.zeros(2**power, dtype=torch.float64, device="cuda")
    theirs = torch.zeros_like(ours)

    def run_tally() -> None:
        arguments = values.data_ptr(), targets.data_ptr(), SIZE, ours.data_ptr(), len(ours)
        if not bridge.tally_scatter_add(*arguments):
            sys.exit(1)

    rounds = [
        (seconds(run_tally), seconds(lambda: theirs.index_add_(0, targets, values)))
        for _ in range(1 + ROUNDS)
    ]
    mine, peer = (statistics.median(times) for times in zip(*rounds[1:], strict=True))
    right = bool((ours - theirs).abs().max() <= 1e-9 * ours.abs().max())
    verdict = f"{BAR:.4g}, {'met' if mine / peer <= BAR else 'MISSED'}"
    print(
        f"| scatter of 2^26 double into 2^{power}, {name} | PyTorch index_add_ "
        f"| {mine * 1e3:.2f} ms | {peer * 1e3:.2f} ms | {SIZE / mine / 1e9:.4g} "
        f"| {mine / peer:.3f} | {verdict if right else 'WRONG RESULT'} |"
    )
    return right


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    if not torch.cuda.is_available():
        print("PyTorch benchmarks skipped: torch finds no GPU")
        return 0
    bridge = ctypes.CDLL(sys.argv[1])
    pointer, count = ctypes.c_void_p, ctypes.c_int64
    bridge.tally_scatter_add.argtypes = [pointer, pointer, count, pointer, count]
    bridge.tally_scatter_add.restype = ctypes.c_bool
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # which only slows the peer
    torch.manual_seed(1)

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| Work | Peer | tally's time | Peer's time | tally, G/s | Time ratio | Bar |")
    print("|---|---|--:|--:|--:|--:|---|")
    uniform = torch.rand(SIZE, dtype=torch.float64, device="cuda")
    data = {"normal": torch.randn_like(uniform), "Gaussian tail": torch.exp(-784 * uniform**2)}
    results = [contest(bridge, power, *kind) for power in (8, 16, 23) for kind in data.items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
