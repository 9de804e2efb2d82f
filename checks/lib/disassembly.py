"""Scans an objdump listing of the taint harness: disassembly.py LISTING SCAN...

Each scan must find the fault planted in the harness, so it cannot pass by seeing nothing.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PLANTED = "taint::planted_leak"
OURS = re.compile(r"velo_(cpu|ring|kem|variants)::|^taint::")
# These work out constants from public sizes, before there is a secret.
PLANNING = re.compile(
    r"::planning::|::plan_\w+|::block_size::"
    r"|inversion::(Inversion|Chain)>::new|Tiling>::(cheapest|halved)"
    r"|FixedLine>::(floor|ceiling)|BikeFlip>::new"
)
# These never return, and are reached only through a failed check on public lengths.
ABORTS = re.compile(r"panic|_fail|handle_(alloc_)?error|capacity_overflow|_Unwind_Resume")
DIVISION_OR_FLOAT = re.compile(
    r"i?div[bwlq]?|[su]div.*|v?(div|mul|add|sub|sqrt)[sp][sd]|v?cvt.*|f(div|mul|add|sub|sqrt|cvt).*"
    r"|v(div|mul|add|sub|sqrt)\.f.*"
)
# Intel does not list this as having data-independent timing. Only a public key may meet it.
POPULATION_COUNT = re.compile(r"v?popcnt")
PUBLIC_WEIGHT = "Ring>::encoded_weight"
CALL = re.compile(r"(call|blr?) ")
DIVISION_ROUTINE = re.compile(r"__(aeabi_)?u?[il]?(div|mod)")

# For each back end's entry function, the instructions that each kernel's inner loop must contain.
PRODUCT, COUNTERS = "lanes::multiply_down_to", "BarrelCounters>::count"
SCATTER, TILES = "sparse::scatter", "Ring>::apply_tiling"
KECCAK, SCALAR_KECCAK = r"lanes::permute(?!.*Portable)", "lanes::permute.*Portable"
CHAIN_COUNTERS, CHAIN_PRODUCT = "ChainCounters>::count", "ChainKey>::add_syndrome"
BASES, NETWORK = r"by_bytes::\w+_polynomial_basis", "network::apply"
AVX2 = {
    SCATTER: ["vpshufb.*ymm"],
    BASES: ["vpshufb.*ymm"],
    NETWORK: ["vpsrlq.*ymm"],
    TILES: ["vpsrlvq.*ymm"],
    KECCAK: ["vpandn.*ymm"],
    SCALAR_KECCAK: ["rorx", "andn"],
}
AVX512 = {
    SCATTER: ["vpshufb.*zmm"],
    BASES: ["vpshufb.*zmm"],
    NETWORK: ["vpternlog.*zmm"],
    TILES: ["vpternlog.*zmm"],
    # One or two states take the narrow registers.
    KECCAK: ["vpternlog.*[xz]mm", "vprolq.*[xz]mm"],
    "hash::absorb_sha3_384": ["vpternlog.*xmm", "vprolq.*xmm"],
}
AVX2_COUNTERS = ["vpsrlvq.*ymm", "vperm(d|ps).*ymm"]
NEON = {PRODUCT: ["pmull2"], COUNTERS: ["ushl", "tbl"], SCATTER: ["tbl"], BASES: ["tbl"]}


def wide_rotations(shift: str) -> dict[str, list[str]]:
    loop = ["vpternlog.*zmm", "vperm(q|pd).*zmm", shift]
    return {COUNTERS: loop, CHAIN_COUNTERS: loop, CHAIN_PRODUCT: loop}


KERNELS = {
    "x86-kernels": {
        "enter_pclmul": {PRODUCT: ["pclmul"]}
        | {kernel: ["pshufb"] for kernel in (COUNTERS, SCATTER, BASES)},
        "enter_avx2": AVX2 | {PRODUCT: ["vpclmul.*xmm"], COUNTERS: [*AVX2_COUNTERS, "vblendvpd"]},
        "enter_avx2_vpclmul": AVX2
        | {PRODUCT: ["vpclmul.*ymm"], COUNTERS: [*AVX2_COUNTERS, "vpblendvb"]},
        "enter_avx512": AVX512 | {PRODUCT: ["vpclmul.*xmm"]} | wide_rotations("vprorvq"),
        "enter_avx512_vpclmul": AVX512 | {PRODUCT: ["vpclmul.*zmm"]} | wide_rotations("vpshrdvq"),
        "enter_avx512_gfni": {
            kernel: ["vgf2p8affineqb.*zmm"] for kernel in (SCATTER, BASES, NETWORK)
        },
    },
    "arm-kernels": {"enter_neon": NEON, "enter_neon_sha3": NEON | {KECCAK: ["eor3", "bcax"]}},
}


@dataclass
class Instruction:
    address: int
    text: str
    # Where it branches or calls to, if the listing says.
    target: int | None


@dataclass
class Function:
    name: str
    instructions: list[Instruction] = field(default_factory=list)
    callees: set[int] = field(default_factory=set)

    def inner_loop(self, address: int) -> list[Instruction]:
        """The shortest loop around an address, or the whole function."""
        start, end = self.instructions[0].address, self.instructions[-1].address
        for branch in self.instructions:
            target = branch.target
            if target is None or CALL.match(branch.text):
                continue
            encloses = self.instructions[0].address <= target <= address <= branch.address
            if encloses and branch.address - target < end - start:
                start, end = target, branch.address
        return [found for found in self.instructions if start <= found.address <= end]


def read_functions(listing: str) -> dict[int, Function]:
    functions: dict[int, Function] = {}
    relocations = re.findall(r"^(\w+) R_\w+_RELATIVE +\*ABS\*\+0x(\w+)$", listing, re.MULTILINE)
    pointers = {int(slot, 16): int(target, 16) for slot, target in relocations}
    current = Function("")
    for line in listing.splitlines():
        if header := re.fullmatch(r"(\w+) <(.*)>:", line):
            name = re.sub(r"\[\w{8,}\]", "", header[2])
            current = functions[int(header[1], 16)] = Function(name)
        elif parts := re.match(r" *(\w+):\t(.*)", line):
            text, target = parts[2].replace("\t", " "), None
            if named := re.search(r"\b([0-9a-f]+) <", text):
                target = pointers.get(int(named[1], 16), int(named[1], 16))
            current.instructions.append(Instruction(int(parts[1], 16), text.split("<")[0], target))
    aborts = {start for start, function in functions.items() if ABORTS.search(function.name)}
    for function in functions.values():
        function.instructions = [
            found for found in function.instructions if found.target not in aborts
        ]
        targets = (found.target for found in function.instructions)
        function.callees = {
            target for target in targets if target is not None and target in functions
        }
    return functions


def reachable(functions: dict[int, Function]) -> list[Function]:
    """Velo's functions, and all that they call."""
    planners = {start for start, function in functions.items() if PLANNING.search(function.name)}
    ours = {start for start, function in functions.items() if OURS.search(function.name)}
    pending = list(ours - planners)
    seen = set(pending)
    while pending:
        new = functions[pending.pop()].callees - seen - planners
        seen |= new
        pending += new
    return [functions[start] for start in sorted(seen)]


def divisions(functions: dict[int, Function]) -> Iterator[str]:
    for function in reachable(functions):
        if DIVISION_ROUTINE.match(function.name):
            continue
        for instruction in function.instructions:
            if DIVISION_OR_FLOAT.fullmatch(instruction.text.split(" ")[0]):
                yield f"{function.name}: {instruction.text}"
        for callee in function.callees:
            if DIVISION_ROUTINE.match(functions[callee].name):
                yield f"{function.name}: calls {functions[callee].name}"


def intrinsic_calls(functions: dict[int, Function]) -> Iterator[str]:
    """An intrinsic becomes a call when the function around it lacks the target feature."""
    for function in reachable(functions):
        for name in (functions[callee].name for callee in function.callees):
            if name.startswith("core::core_arch") and "xgetbv" not in name:
                yield f"{function.name}: calls {name}"


def population_counts(functions: dict[int, Function]) -> Iterator[str]:
    counting = [
        function.name
        for function in reachable(functions)
        if any(POPULATION_COUNT.match(found.text) for found in function.instructions)
    ]
    yield from (f"{name}: has popcnt" for name in counting if PUBLIC_WEIGHT not in name)
    if not any(PUBLIC_WEIGHT in name for name in counting):
        yield "the popcnt of a public key was missed"


def merged_barriers(functions: dict[int, Function]) -> Iterator[str]:
    """The harness calls this function if two barriers differ, which the optimiser must allow."""
    if not any(function.name == "taint::barriers_differ" for function in functions.values()):
        yield "two optimisation barriers were merged"


def kernel_faults(functions: dict[int, Function], scan: str) -> Iterator[str]:
    for entry, kernels in KERNELS[scan].items():
        for kernel, expected in kernels.items():
            pattern = re.compile(rf"::{entry}::<.*{kernel}\b")
            copies = [function for function in functions.values() if pattern.search(function.name)]
            if not copies:
                yield f"{entry}: {kernel} is missing"
            for function in copies:
                for wanted in expected:
                    uses = [
                        found for found in function.instructions if re.match(wanted, found.text)
                    ]
                    if not uses:
                        yield f"{function.name}: lacks {wanted}"
                        continue
                    loop = min((function.inner_loop(use.address) for use in uses[::8]), key=len)
                    if any(CALL.match(found.text) for found in loop):
                        yield f"{function.name}: the loop around {wanted} has a call"


def without_planted(faults: list[str]) -> list[str]:
    others = [fault for fault in faults if not fault.startswith(PLANTED)]
    return others if len(others) < len(faults) else [*others, "the planted fault was missed"]


def main() -> int:
    functions = read_functions(Path(sys.argv[1]).read_text())
    status = 0
    for scan in sys.argv[2:]:
        if scan == "divisions":
            faults = without_planted(list(divisions(functions))) + list(merged_barriers(functions))
        else:
            calls = list(intrinsic_calls(functions))
            faults = without_planted(calls) if scan == "x86-kernels" else calls
            faults += kernel_faults(functions, scan)
            faults += population_counts(functions) if scan == "x86-kernels" else []
        print(f"  {scan}: {len(faults)} faults in {len(reachable(functions))} functions")
        for fault in faults:
            print(f"    {fault}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
